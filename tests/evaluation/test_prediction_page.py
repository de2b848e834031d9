"""The files and the page of `isnn predict`, as a user meets them."""

import shutil
from urllib.parse import unquote
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
from helpers import read_csv
from playwright.sync_api import expect
from user_helpers import MARKUP, needs_chromium, on_a_phone, paragraphs, run

import isnn
from isnn.io.files import write_csv
from isnn.runs.held_out import write_thresholds

# There are 66 cliques of four nodes. A subgraph has two nodes of its class's clique, and two of any.
GRAPH = nx.relabel_nodes(nx.caveman_graph(66, 4), "Gene_with_a_long_name_{}".format)
NODES = np.array(GRAPH)
CLASSES = np.array([f"Autosomal_recessive_syndrome_{number}" for number in range(66)])
HALLMARK = "HALLMARK_EPITHELIAL_MESENCHYMAL_TRANSITION_G2M_CHECKPOINT"

BROKEN_WORDS = r"""() => {
  const broken = [], walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\p{L}{2,}/gu)) {
    if (walker.currentNode.parentElement.closest("script, svg")) break;
    const range = document.createRange();
    range.setStart(walker.currentNode, word.index);
    range.setEnd(walker.currentNode, word.index + word[0].length);
    if (range.getClientRects().length > 1) broken.push(word[0]);
  }
  return broken;
}"""


def planted(kinds, seed):
    rng = np.random.default_rng(seed)
    return [NODES[[*(4 * kind + rng.choice(4, 2, replace=False)), *rng.choice(264, 2)]].tolist() for kind in kinds]


def predict(folder, subgraphs, labels, new):
    """Train with a third of the subgraphs held out, and classify the new ones."""
    splits = np.array(["train", "train", "val"])[np.arange(len(subgraphs)) * 3 // len(subgraphs)]
    dataset = isnn.make_dataset(GRAPH, subgraphs, labels, splits=splits)
    isnn.SubgraphClassifier("membership").fit(dataset, folder=folder / "model")
    write_csv(folder / "new.csv", ["subgraph", "nodes"], ((name, " ".join(nodes)) for name, nodes in new.items()))
    outputs = {"out": "out #1.csv", "explain": "more/parts.csv", "report": "page.html"}
    options = [f"--{option}={folder / name}" for option, name in outputs.items()]
    return run("predict", folder / "model", folder / "new.csv", "--unknown-nodes=drop", *options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("predicted")
    kinds = np.arange(2376) % 66
    new = {f"set{row}": nodes for row, nodes in enumerate(planted(kinds[:117], 1))}
    new |= {MARKUP: [*NODES[:3], "absent"], HALLMARK: NODES[[4, 5, 6, 8]], "=large": NODES[:260], "lost": ["absent"]}
    predict(folder, planted(kinds, 0), CLASSES[kinds], new)
    return folder


@pytest.fixture
def page(folder):
    with on_a_phone(folder / "page.html") as page:
        yield page


def table(page):
    return page.evaluate("[...document.querySelectorAll('tbody tr')].map(r => [...r.cells].map(c => c.textContent))")


def test_the_files_say_what_the_library_does(folder):
    model = isnn.load_model(folder / "model").set_params(unknown_nodes="drop")
    subgraphs = [row["nodes"].split() for row in read_csv(folder / "new.csv")[:-1]]
    rows = read_csv(folder / "out #1.csv")
    assert [row["predicted"] for row in rows] == model.predict(subgraphs)
    assert [row["unfamiliar"] == "true" for row in rows] == model.unfamiliar(subgraphs).tolist()
    assert [float(row["trust"] or "nan") for row in rows] == pytest.approx(
        model.trust(subgraphs), abs=0.006, nan_ok=True
    )
    assert (rows[-3]["coverage"], rows[-1]["unfamiliar"], rows[-1]["trust"]) == ("0.75", "true", "")
    assert "1 more subgraph could not be classified, for having no member in the graph: lost." in paragraphs(
        folder / "page.html"
    )
    parts = [row for row in read_csv(folder / "more/parts.csv") if row["subgraph"] == MARKUP]
    assert {row["subgraph"] for row in read_csv(folder / "more/parts.csv") if row["rough"] == "true"} == {"'=large"}
    assert [row["in_training"] == "true" for row in rows] == model.in_training(subgraphs).tolist()
    assert [row["unfamiliar_because"] for row in rows] == model.unfamiliar_because(subgraphs)
    found = {row["node"]: float(row["contribution"]) for row in parts}
    assert found == pytest.approx(model.explain([NODES[:3]])[0][CLASSES[0]], abs=1e-5)


@needs_chromium
def test_the_table_agrees_with_the_file_and_is_turned_sorted_filtered_and_saved_by_keyboard(page, folder):
    rows = read_csv(folder / "out #1.csv")
    for shown, row in zip(table(page), rows[:50], strict=True):
        trust = f"{float(row['trust']):.0%}" if row["trust"] else "unknown"
        assert shown[:3] == [row["subgraph"], row["predicted"], f"{float(row['p_' + row['predicted']]):.2f}"]
        assert shown[3].split()[0] == trust
    assert page.evaluate(BROKEN_WORDS) == []
    for _ in range(3):
        page.get_by_role("button", name="Next").press("Enter")
    assert len(table(page)) == page.locator("article").count() == 20
    assert page.evaluate(BROKEN_WORDS) == []

    page.get_by_role("button", name="Members").press("Enter")
    assert table(page)[0][0] == "'=large" and page.locator("[aria-sort=descending]").inner_text() == "Members"
    page.get_by_role("button", name="Trust").press("Enter")
    page.select_option("[name=trust]", "75")
    with page.expect_download() as saving:
        page.get_by_role("button", name="Save this list").press("Enter")
    saved = [(row["subgraph"], row["trust"]) for row in read_csv(saving.value.path())]
    trusted = [(row["subgraph"], row["trust"]) for row in rows if float(row["trust"] or 0) >= 0.75]
    assert saved == sorted(trusted, key=lambda pair: -float(pair[1])) and 0 < len(saved) < 120

    page.select_option("[name=trust]", "")
    # This class's name is the start of ten others.
    expected = {row["subgraph"] for row in rows if row["predicted"] == CLASSES[1]}
    page.select_option("[name=predicted]", label=f"{CLASSES[1]} ({len(expected)})")
    assert {row[0] for row in table(page)} == expected


@needs_chromium
def test_a_search_finds_words_and_members_survives_back_and_is_stated_in_print(folder):
    with on_a_phone(folder / "page.html", loads=2) as page:
        page.fill("[name=words]", "onerror")
        assert page.locator("article h3").inner_text() == MARKUP
        page.fill("[name=words]", NODES[258].upper())
        assert "'=large" in [row[0] for row in table(page)]
        page.fill("[name=words]", "G2M checkpoint")
        page.locator("tbody a").press("Enter")
        page.goto("about:blank")
        page.go_back()
        assert (page.input_value("[name=words]"), [row[0] for row in table(page)]) == ("G2M checkpoint", [HALLMARK])

        page.fill("[name=words]", "set")
        page.emulate_media(media="print")
        page.evaluate("dispatchEvent(new Event('beforeprint'))")
        assert len(table(page)) == 117 and not page.locator("form").is_visible()
        assert (
            page.locator("#status").inner_text()
            == "Only subgraphs that have “set” in their name or class are listed: 117 of 120."
        )
        assert page.locator("#cards-status").inner_text() == "These are subgraphs 1 to 50 of the table's 117."
        assert page.locator("button:visible").count() == 0 and page.locator("thead").inner_text().startswith("Subgraph")
        links = [link.get_attribute("href") for link in page.locator("#files a").all()]
    assert [unquote(link) for link in links] == ["out #1.csv", "more/parts.csv"] and "#" not in links[0]


@needs_chromium
def test_a_card_has_its_values_as_text_and_its_picture_is_saved_whole_also_in_dark_mode(page, folder):
    page.emulate_media(color_scheme="dark")
    page.fill("[name=words]", "hallmark")
    card = page.locator("article")
    parts = {row["node"]: row for row in read_csv(folder / "more/parts.csv") if row["subgraph"] == HALLMARK}
    against = -float(parts[NODES[8]]["contribution"])
    assert f"Against: {NODES[8]}\N{NO-BREAK SPACE}(−{against:.2f})" in card.inner_text()
    assert "of these 4 members, among its own" in card.inner_text() and "similarity" not in card.inner_text()
    assert card.locator("text").first.evaluate("text => getComputedStyle(text).fill") == "rgb(228, 231, 235)"

    saved = {}
    for kind in ("SVG", "PNG"):
        with page.expect_download() as saving:
            card.get_by_role("button", name=f"as {kind}").press("Enter")
        assert saving.value.suggested_filename == f"{HALLMARK}.{kind.lower()}"
        saved[kind] = saving.value.path().read_bytes()
    picture = ElementTree.fromstring(saved["SVG"])
    assert {HALLMARK, *parts} <= {text.text for text in picture.findall(".//{*}text")}
    assert picture.find("{*}rect").get("fill") == "#fff" and picture.find("{*}path").get("d").count("M") == 3
    assert saved["PNG"].startswith(b"\x89PNG") and int.from_bytes(saved["PNG"][16:20]) > 1400


@needs_chromium
def test_a_card_and_its_saved_picture_say_that_it_is_rough_and_unfamiliar(page):
    page.fill("[name=words]", "large")
    card = page.locator("article")
    assert "These values are rough" in card.inner_text() and "unfamiliar, as it is far larger" in card.inner_text()
    with page.expect_download() as saving:
        card.get_by_role("button", name="as SVG").press("Enter")
    text = "".join(text.text for text in ElementTree.parse(saving.value.path()).findall("{*}text"))
    assert "the trust is unknown.Some values are rough. This subgraph is unfamiliar, as it is far larger" in text


@needs_chromium
def test_members_are_found_whole_and_together_and_a_long_name_does_not_widen_a_picture(tmp_path):
    graph = nx.relabel_nodes(nx.path_graph(40), {0: "MET", 1: "TP53", 2: "MYC", 3: "HLA A"})
    subgraphs = [list(graph)[start : start + 2] for start in range(38)]
    isnn.SubgraphClassifier("membership", graph=graph).fit(subgraphs, np.repeat(["Metabolism", "other"], 19)).save(
        tmp_path / "model"
    )
    long = "pathway " * 60 + "x" * 200
    new = {"one": ["MET", "TP53"], "two": ["TP53", "MYC"], "metal": ["MYC", "HLA A"], long: [30, 31]}
    write_csv(tmp_path / "new.csv", ["subgraph", "node"], [(name, node) for name in new for node in new[name]])
    run(
        "predict",
        tmp_path / "model",
        tmp_path / "new.csv",
        "--out",
        tmp_path / "out.csv",
        "--report",
        tmp_path / "page.html",
    )
    with on_a_phone(tmp_path / "page.html") as page:
        searches = {
            "MET": ["one"],
            "TP53 MYC": ["two"],
            "myc, hla a": ["metal"],
            "meta MYC": ["two", "metal"],
            "pathw": [long],
        }
        for words, names in searches.items():
            page.fill("[name=words]", words)
            assert [row[0] for row in table(page)] == names
        with page.expect_download() as saving:
            page.get_by_role("button", name="as SVG").press("Enter")
        assert float(ElementTree.parse(saving.value.path()).getroot().get("width")) < 600


@needs_chromium
def test_a_link_opens_a_card_that_is_not_on_the_first_page_of_the_list(page, folder):
    page.fill("[name=words]", "hallmark")
    for number in (90, 110):
        page.evaluate(f"location.hash = '#subgraph{number}'")
        expect(page.locator(f"#subgraph{number} h3")).to_be_in_viewport()
    opened = page.context.browser.new_page()
    opened.goto(f"{(folder / 'page.html').as_uri()}#subgraph77")
    expect(opened.locator("#subgraph77 h3")).to_be_in_viewport()


def test_a_models_thresholds_decide_in_the_file_the_explanations_and_the_library(folder, tmp_path):
    model = shutil.copytree(folder / "model", tmp_path / "model")
    write_thresholds(model, np.where(np.arange(66) == 7, 0.001, 0.5), "macro_f1")
    (tmp_path / "new.txt").write_text("\n".join(NODES[:4]))
    run("predict", model, tmp_path / "new.txt", "--out", tmp_path / "out.csv", "--explain", tmp_path / "parts.csv")
    loaded = isnn.load_model(model)
    favoured = loaded.classes_[7]
    assert loaded.predict_proba([NODES[:4]]).argmax() == 0 and loaded.predict([NODES[:4]]) == [favoured]
    assert read_csv(tmp_path / "out.csv")[0]["predicted"] == read_csv(tmp_path / "parts.csv")[0]["class"] == favoured


def test_each_of_several_labels_has_its_reasons(tmp_path):
    kinds = np.arange(240) % 4
    subgraphs = [first + second for first, second in zip(planted(kinds, 0), planted(4 + kinds // 2, 1), strict=True)]
    labels = [[f"a{kind}", f"b{kind // 2}"] for kind in kinds]
    result = predict(tmp_path, subgraphs, labels, {"held out": subgraphs[-1], "learned": subgraphs[0]})
    row, learned = read_csv(tmp_path / "out #1.csv")
    assert (row["in_training"], learned["in_training"], learned["trust"]) == ("false", "true", "")
    assert "has learned from 1 subgraph" in result.stderr
    assert row["predicted"] == "a3|b1" and float(row["trust"]) > 0.8
    text = " ".join(paragraphs(tmp_path / "page.html"))
    assert "For “a3”" in text and "For “b1”" in text and "every class it gave" in text and "Don't rely" not in text
    assert "1 subgraph was in training." in text and "the model learned its label: a0, b0." in text


def test_the_page_says_when_the_labels_cannot_be_predicted_or_the_model_has_no_record(tmp_path):
    subgraphs = planted(np.arange(600) % 66, 0)
    result = predict(
        tmp_path, subgraphs, np.random.default_rng(0).integers(2, size=600), dict(enumerate(subgraphs[-40:]))
    )
    assert "Don't rely" in result.stderr and paragraphs(tmp_path / "page.html")[1].startswith("Don't rely")
    trust = [float(row["trust"]) for row in read_csv(tmp_path / "out #1.csv") if row["trust"]]
    assert len(trust) > 30 and trust == pytest.approx([0.5] * len(trust), abs=0.12)

    shutil.move(tmp_path / "model/held_out.safetensors", tmp_path)
    outputs = ("--out", tmp_path / "old.csv", "--report", tmp_path / "old.html")
    assert "`trust` is empty" in run("predict", tmp_path / "model", tmp_path / "new.csv", *outputs).stderr
    assert {row["trust"] for row in read_csv(tmp_path / "old.csv")} == {""}
    assert paragraphs(tmp_path / "old.html")[1].startswith("How far to trust these classes is unknown.")

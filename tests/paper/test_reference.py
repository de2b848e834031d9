"""The committed records, the report that they make, and that report in a browser."""

import re
import shlex
import shutil
import statistics

import pytest
import yaml
from helpers import ROOT, assert_latex_fits, plan_of, read_csv
from playwright.sync_api import sync_playwright
from workflow_helpers import planned, snakemake

from isnn.methods.registry import catalog
from isnn.study.archive import open_archives
from isnn.study.folder_results import FolderResults
from isnn.study.forecast import Forecast

COMMITTED = ROOT / "reports/reference"
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    directory = tmp_path_factory.mktemp("reference")
    snakemake(directory, {"seeds": 2, "method_settings": {"isnn": {"params": {"lr": 1}}}}, "reference")
    assert [path.name for path in (directory / "results").iterdir()] == ["logs"]
    return directory / "reports/reference"


def test_the_committed_report_is_what_the_records_give_whatever_the_config(folder):
    made, committed = ({path.relative_to(one) for path in one.rglob("*.*")} for one in (folder, COMMITTED))
    assert made == committed
    for name in (name for name in made if name.suffix in (".tex", ".html", ".yaml")):
        texts = (re.sub(r'base64,[^"]*', "", (one / name).read_text()) for one in (folder, COMMITTED))
        assert len(set(texts)) == 1, name


def test_the_records_are_whole_and_small_and_the_other_datasets_have_no_real_graph(folder):
    runs = read_csv(folder / "tables/runs.csv")
    assert {run["status"] for run in runs} == {"ok"}
    others = {run["dataset"] for run in runs if run["dataset"].startswith(("hpo", "em_user"))}
    assert all("_no_graph" in name or name.endswith("_rebuilt") for name in others)
    # records/README.md names the commit whose files made the runs on the H100.
    assert all(re.fullmatch("[0-9a-f]{40}", run["commit"]) for run in runs if run["archive"] != "h100_audit")
    for name in ("table2", "table3", "rivals", "cv", "cv_edges", "cv_gamma", "audit"):
        rows = read_csv(folder / f"tables/{name}.csv")
        assert {row["n"] for row in rows if (row["dataset"], row["shuffled"]) == ("ppi_bp", "False")} == {"10"}
    assert {run["epochs_run"] for run in runs if (run["experiment"], run["dataset"]) == ("audit", "ppi_bp")} == {"1500"}
    assert sum(path.stat().st_size for path in (ROOT / "records").rglob("*.*")) < 25e6


@pytest.mark.parametrize("preset", ["reference_run", "full_epochs", "rebuilt", "benchmark", "field"])
def test_the_preset_asks_for_exactly_the_committed_runs(tmp_path, monkeypatch, preset):
    monkeypatch.chdir(tmp_path)
    plan, results = plan_of(preset=preset), FolderResults(open_archives(["reference"]))
    assert {job.method.name for job in plan.jobs.values() if not results.is_archived(job)} == set()


@pytest.mark.parametrize("preset", ["reference_run", "field"])
def test_a_method_added_to_the_committed_runs_is_the_only_one_trained(tmp_path, preset):
    mine = {"mine": {"file": str(ROOT / "docs/examples/smoothed.py")}}
    output = snakemake(tmp_path, {"preset": preset, "reuse": "reference", "method_settings": mine}, "-n")
    assert {name.split()[1] for name in planned(output) if " " in name} == {"mine"}


def test_a_setting_that_defeats_reuse_is_named(tmp_path):
    config = {"preset": "benchmark", "reuse": "reference", "datasets": "density", "epochs": 5}
    output = snakemake(tmp_path, config, "--dry-run")
    assert re.search(r"The runs of .* of `reuse` can't be taken, as epochs was 1500 and is now 5", output)


def test_a_grid_that_an_archive_has_in_part_is_not_said_to_defeat_reuse(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wider = {"mlp": {"grid": {"lr": [0.001, 0.005, 0.02, 0.1]}}}
    plan = plan_of(preset="reference_run", methods="mlp", method_settings=wider)
    forecast = Forecast(plan, FolderResults(open_archives(["reference"])))
    (line,) = forecast.describe(["table2"])
    assert line.startswith("table2: 10 runs and 4 for tuning; 10 to train")


def cell(table, column="mean", **where):
    """Return one number of one of the committed tables, as the docs write it."""
    defaults = {"dataset": "ppi_bp", "metric": "micro_f1", "shuffled": "False"}
    rows = read_csv(COMMITTED / f"tables/{table}.csv")
    wanted = {key: value for key, value in (defaults | where).items() if key in rows[0]}
    (row,) = (row for row in rows if wanted.items() <= row.items())
    return f"{float(row[column]):.3f}"


def table_row(document, label, first_cell=""):
    pattern = rf"^\| {re.escape(label)} \|( {first_cell}.*)\|$"
    (line,) = re.findall(pattern, (ROOT / document).read_text(), re.MULTILINE)
    return [text.strip(" *") for text in line.split("|")]


def test_the_times_say_how_many_epochs_they_are_for(folder):
    epochs = {run["epochs_run"] for run in read_csv(folder / "tables/runs.csv") if run["experiment"] == "table5"}
    stated = re.findall(r"Seconds for (?:exactly )?([\d,]+) epochs", (folder / "report.html").read_text())
    assert {count.replace(",", "") for count in stated} == epochs


def test_the_docs_give_each_claim_its_own_verdict_and_figures():
    claims = [claim for claim in read_csv(COMMITTED / "tables/claims.csv") if claim["on_rebuilt_graph"] == "False"]
    for claim in claims:
        verdict, evidence = table_row("docs/findings.md", claim["text"].replace("ₛ", "_s"))
        assert verdict.lower() == claim["verdict"]
        assert [figure for figure in re.findall(r"[+−]?\d+\.\d+", evidence) if figure not in claim["evidence"]] == []
    verdicts = [claim["verdict"] for claim in claims if claim["whose"] == "paper"]
    count = f"support {verdicts.count('supported')} of the paper's {len(verdicts)} claims"
    assert all(count in (ROOT / document).read_text() for document in ("README.md", "docs/findings.md"))


def test_each_score_in_the_docs_is_that_of_its_own_cell():
    readme = (ROOT / "README.md").read_text()
    scores = [cell("audit", method=method) for method in ("isnn_released", "isnn_released_train_labels")]
    scores += [cell("table2", method=method) for method in ("isnn", "glass")]
    scores += [cell("tests_held_out_labels", "difference")]
    assert [score for score in scores if score not in readme] == []
    for row in read_csv(COMMITTED / "tables/audit.csv"):
        if (row["dataset"], row["metric"], row["shuffled"]) == ("ppi_bp", "micro_f1", "False"):
            aurocs = (cell("audit", method=row["method"], metric="auroc", shuffled=one) for one in ("False", "True"))
            found = table_row(
                "docs/findings.md", f"{row['setting'].capitalize()} | {row['supernode_edges'].capitalize()}"
            )
            assert found == [cell("audit", method=row["method"]), *aurocs]
    for method in {row["method"] for row in read_csv(COMMITTED / "tables/table2.csv")}:
        expected = [cell("table2", "published", method=method), *(cell(one, method=method) for one in ("table2", "cv"))]
        assert table_row("docs/findings.md", catalog()[method].label)[:3] == expected
    for dataset in ("hpo_metab", "hpo_neuro", "em_user"):
        methods = ["membership"] if dataset == "em_user" else ["membership", "mlp", "auto"]
        found = table_row("docs/findings.md", dataset.upper().replace("_", "-"))
        assert [text.split()[0] for text in found[: len(methods)]] == [
            cell("floor", dataset=dataset, method=method) for method in methods
        ]


@pytest.mark.parametrize("dataset", ["hpo_metab", "hpo_neuro"])
def test_the_docs_give_the_rebuilt_graphs_own_scores(dataset):
    columns = [("table2", method) for method in ("isnn", "ssnp", "glass")]
    columns += [("audit", method) for method in ("isnn_released_train_labels", "isnn_released")]
    expected = [cell("rebuilt", dataset=f"{dataset}_rebuilt", experiment=one, method=method) for one, method in columns]
    assert table_row("docs/findings.md", f"{dataset.upper().replace('_', '-')}, rebuilt") == expected


def test_the_docs_give_the_benchmarks_own_scores_and_ranks():
    rows = [row for row in read_csv(COMMITTED / "tables/benchmark.csv") if row["metric"] == "micro_f1"]
    for method in {row["method"] for row in rows}:
        real, synthetic = (
            [row for row in rows if (row["method"], row["kind"]) == (method, kind)] for kind in ("real", "synthetic")
        )
        ranks = [f"{float(own[0]['mean_rank']):.1f}" for own in (real, synthetic)]
        expected = [*(f"{float(row['mean']):.3f}" for row in real), *ranks]
        assert table_row("docs/benchmark.md", f"`{method}`", first_cell=r"\d\.") == expected


def test_the_docs_give_the_fields_own_scores():
    rows = [row for row in read_csv(COMMITTED / "tables/field.csv") if row["metric"] == "micro_f1" and row["mean"]]
    for method in {row["method"] for row in rows}:
        expected = [f"{float(row['mean']):.3f}" for row in rows if row["method"] == method]
        assert table_row("docs/benchmark.md", f"Our `{method}`") == expected


@pytest.mark.parametrize("kind", ["tables", "figures"])
def test_the_latex_fits_a_two_column_paper(folder, tmp_path, kind):
    assert_latex_fits(folder.glob(f"{kind}/*.tex"), tmp_path)
    assert "Float too large" not in (tmp_path / "all.log").read_text(errors="replace")
    assert "\\caption{Micro-F1 (the paper's Table 2). " in (folder / "tables/table2.tex").read_text()


def test_every_table_and_figure_links_to_its_files_and_every_link_leads_somewhere(folder):
    pages = {name: (folder / name).read_text() for name in ("report.html", "runs.html")}
    links = set(re.findall(r'<a href="([^"]*)', pages["report.html"]))
    # Table 9 would repeat Table 8, and the page gives the other sweeps as tables.
    unshown = {"tables/table9", *(f"figures/{name}" for name in ("table8", "table9", "audit_scales", "cv_gamma"))}
    names = {f"{path.parent.name}/{path.stem}" for path in folder.glob("*/*.tex")} - unshown
    assert {f"{name}.{kind}" for name in names for kind in ("csv", "tex", "pdf")} <= links
    links |= set(re.findall(r'<a href="(report.html[^"]*)', pages["runs.html"]))
    for file, _, anchor in (link.partition("#") for link in links if not link.startswith("https://")):
        assert (COMMITTED / (file or "report.html")).is_file()
        assert not anchor or f'id="{anchor}"' in pages[file or "report.html"]


def test_no_template_prints_a_missing_value_or_an_object(folder):
    page = re.sub(r'base64,[^"]*', "", (folder / "report.html").read_text())
    assert re.findall(r"\bnan\b|&lt;NA&gt;|&lt;built-in|&lt;bound|dtype:", page) == []


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def opened(browser, path, width=1366, height=768, **media):
    page = browser.new_page(viewport={"width": width, "height": height}, offline=True)
    seen = []
    page.on("console", lambda message: seen.append(message.text))
    page.on("request", lambda request: seen.append(request.url))
    page.emulate_media(**media)
    page.goto(path.as_uri())
    assert seen == [path.as_uri()]
    return page


@needs_chromium
def test_the_first_screen_has_the_answer(browser, folder):
    page = opened(browser, folder / "report.html")
    assert page.locator("#summary h2").last.bounding_box()["y"] < 768 and page.locator("#summary figure").count() == 1
    text = page.locator("#summary").inner_text()
    assert page.locator("#summary h2").count() == 4 and len(text.split()) < 600
    assert all(part in text for part in ("0.731", cell("table2", method="isnn"), "test labels", "EM-USER"))
    assert page.locator("header a").first.get_attribute("href").startswith("https://openreview.net/")


@needs_chromium
@pytest.mark.parametrize("name", ["report.html", "runs.html"])
@pytest.mark.parametrize(
    ("width", "media"), [(1366, "screen"), (900, "screen"), (768, "screen"), (390, "screen"), (700, "print")]
)
def test_nothing_is_cut_off(browser, folder, name, width, media):
    page = opened(browser, folder / name, width, media=media)
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    overflowing = "one => one.scrollWidth > one.clientWidth + 1"
    assert page.evaluate(f"[...document.querySelectorAll('section, figure, td')].filter({overflowing}).length") == 0
    assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")


@needs_chromium
def test_print_shows_the_folded_parts(browser, folder):
    for media, shown in (("screen", False), ("print", True)):
        page = opened(browser, folder / "report.html", media=media)
        assert page.evaluate("document.querySelector('#settings table').checkVisibility()") == shown


def luminance(colour):
    parts = (int(part) / 255 for part in re.findall(r"\d+", colour)[:3])
    linear = (part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4 for part in parts)
    return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@needs_chromium
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast_in_either_scheme(browser, folder, scheme):
    page = opened(browser, folder / "report.html", color_scheme=scheme)
    ground = luminance(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert (ground < 0.5) == (scheme == "dark")
    for colour in set(
        page.evaluate("[...document.querySelectorAll('main *')].map(one => getComputedStyle(one).color)")
    ):
        darker, lighter = sorted([ground, luminance(colour)])
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, colour


@needs_chromium
def test_the_keyboard_opens_a_folded_table_and_leads_from_a_score_to_its_seeds_and_its_command(browser, folder):
    page = opened(browser, folder / "report.html")
    page.keyboard.press("Tab")
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.locator("#cv summary").focus()
    # Past the table's three files lies its first score, which is MLP's.
    for key in ("Enter", "Tab", "Tab", "Tab", "Tab"):
        page.keyboard.press(key)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    setting = page.locator(":target")
    *scores, mean = (float(text) for text in setting.locator("td:nth-child(2)").all_inner_texts())
    assert mean == float(cell("cv", method="mlp"))
    assert len(scores) == 10 and statistics.mean(scores) == pytest.approx(float(cell("cv", method="mlp")), abs=1e-3)
    assert "weight_decay = 1e-05" in setting.inner_text()
    assert setting.locator(".back a").first.get_attribute("href") == "report.html#cv-rows"
    _, experiment, *_, config, _, methods, datasets = shlex.split(setting.locator("pre").inner_text())
    stored = yaml.safe_load((folder.parents[1] / config).read_text())
    repeated = plan_of(**stored | dict(part.split("=") for part in (methods, datasets))).only([experiment])
    (job,) = repeated.scored_jobs.values()
    assert job.key in plan_of(preset="reference_run").scored_jobs and job.method.name == "mlp"

"""Files as people save them give the same dataset as clean ones, and bad ones are refused by file, line and value."""

import gzip
import logging
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from reader_helpers import ADJACENCY, EDGES, FEATURES, SUBGRAPHS, assert_clean, write

from isnn import InputError, load_dataset
from isnn.data.parts import stratified_parts
from isnn.readers import frames, limits
from isnn.readers.ids import natural_order, numbered_in_order


@pytest.mark.parametrize("block", [1, 500])
@pytest.mark.parametrize(
    "text",
    [
        EDGES,
        *(EDGES.replace(" ", gap) for gap in ("\t", ",", ";", ", ", " ; ", "   ", " \t")),
        *(EDGES.replace("\n", end) for end in ("\r\n", "\r", " {}\n", " \n", "\t\n", "\n\n", " 1.0\n", "  # note\n")),
        "\ufeff" + EDGES,
        EDGES.rstrip(),
        "# a comment, with; marks\n% another\n" + EDGES,
        "source target\n" + EDGES,
        "sep=;\nFrom;To\n" + EDGES.replace(" ", ";"),
        "My network\n\nSource,Target\n" + EDGES.replace(" ", ",") + ",\n,\n",
        '"node 1","node 2"\n"1","2"\n"2","3"\n"3","10"\n"10","10"\n',
        "1,2,,,\n2,3,,,\n3,10,,,\n10,10,,,\n",
        ",target,source\n0,1,2\n1,2,3\n2,3,10\n3,10,10\n",
        "Source,Target,Type,Weight\n" + EDGES.replace(" ", ",").replace("\n", ",Undirected,1\n"),
        "10 10\n10 3\n3 10\n2 1\n3 2\n1 2\n1 2\n",
    ],
)
def test_edge_lists(tmp_path, monkeypatch, text, block):
    monkeypatch.setattr(frames, "SMALL_FRAME", block)
    assert_clean(load_dataset(write(tmp_path, {"edge_list.txt": text})))


def test_gzip(tmp_path):
    files = {"edges.tsv.gz": gzip.compress(EDGES.encode()), "subgraphs.pth.gz": gzip.compress(SUBGRAPHS.encode())}
    assert_clean(load_dataset(write(tmp_path, files)))


@pytest.mark.parametrize(
    "text",
    [
        "1 2 0.5\n2 1 0.5\n2 3\n3 10 2e1\n",
        "from;to;score\n1;2;0,5\n2;3;1\n3;10;20\n",
        "1 2 {'color': 'red', 'weight': 0.5}\n2 3 {}\n3 10 {'weight': np.float64(20.0)}\n",
        "weight,source,target\n.5,1,2\n,2,3\n20,3,10\n",
    ],
)
def test_weights(tmp_path, text):
    adjacency = load_dataset(write(tmp_path, {"edge_list.txt": text})).adjacency
    assert adjacency.toarray().tolist() == [[0, 0.5, 0, 0], [0.5, 0, 1, 0], [0, 1, 0, 20], [0, 0, 20, 0]]


@pytest.mark.parametrize(
    "files",
    [
        {"subgraphs.pth": "\ufeff# comment\n\n" + SUBGRAPHS.replace("\n", "\t\r\n")},
        *({"subgraphs.txt": SUBGRAPHS.replace("\t", gap)} for gap in (" ", ",", ";")),
        {"subgraphs.pth": "1-2-1\ta\tTraining\n3\tb\tTRAIN\n10-2\ta\tdev\n3-10\tb\t Test \n"},
        {"subgraphs.tsv": "nodes\tlabel\tsplit\n" + SUBGRAPHS},
        {"subgraphs.csv": 'Split,Class,Members\ntrain,a,1 2\ntrain,b,3\nvalid,a,"[2, 10]"\ntest,b,3|10\n'},
        {
            "memberships.csv": "subgraph,node\nw,1\nw,2\nx,3\ny,2\nz,3\ny,10\nz,10\n",
            "labels.tsv": "Subgraph ID\tLabel\tSplit\nz\tb\ttest\nw\ta\ttrain\nx\tb\ttrain\ny\ta\tvalidation\n",
        },
        {
            "subgraphs.csv": "subgraph;node;label;split\nw;1;a;train\nw;2;a;train\nx;3;b;train\n"
            "y;2;a;val\ny;10;;\nz;3;b;test\nz;10;b;test\n"
        },
        {
            "subgraphs.pth": "1-2\ta\n3\tb\n2-10\ta\n3-10\tb\n",
            "splits.csv": "subgraph,split\n0,train\n1,train\n2,val\n3,test",
        },
    ],
)
def test_subgraph_files(tmp_path, files):
    assert_clean(load_dataset(write(tmp_path, files)))


def test_ids_are_opaque_text(tmp_path):
    ids = ["NA", "null", "HLA-A", "007", "7", "1e5", "9" * 30, "New York", "C#", "é"]
    files = {
        "edges.tsv": "gene1\tgene2\n" + "".join(f"{u}\t{v}\n" for u, v in pairwise(ids)),
        "subgraphs.csv": "id,gene,label,split\n"
        + "".join(
            f"s{i},{node},{['non-coding', 'NA'][i % 2]},{'train' if i else 'val'}\n" for i, node in enumerate(ids)
        ),
    }
    dataset = load_dataset(write(tmp_path, files), format="na-text", column={"subgraph": "id"})
    assert [dataset.node_ids[node] for node in dataset.members.indices] == ids
    assert (dataset.classes, dataset.task, dataset.summary()["edges"]) == (("NA", "non-coding"), "binary", 9)


def test_several_labels_negative_labels_and_none(tmp_path):
    dataset = load_dataset(
        write(tmp_path, {"subgraphs.pth": "1\ta-b\ttrain\n2\t-1\ttrain\n3\ta\tval\n10\t\ttest\n1-3\n"}),
        format="split-labels",
    )
    assert (dataset.task, dataset.classes) == ("multilabel", ("-1", "a", "b"))
    assert dataset.labels.tolist() == [[0, 1, 1], [1, 0, 0], [0, 1, 0], [0, 0, 0], [0, 0, 0]]
    assert dataset.summary()["unlabelled"] == 2


def by_node_number():
    array = np.full((11, 2), np.nan)
    array[[1, 2, 3, 10]] = FEATURES
    return array


@pytest.mark.parametrize(
    "files",
    [
        {"features.npy": by_node_number()},
        {"gin_embeddings.pth": torch.nn.Parameter(torch.tensor(by_node_number()))},
        {"features.csv": "node,x,y\n10,3.5,4\n1,0.5,1\n99,0,0\n2,1.5,2\n3,2.5,3\n"},
        {"features.csv": "x,Node ID,y\n0.5,1,1\n1.5,2,2\n2.5,3,3\n3.5,10,4\n"},
        {"features.csv": "1;0,500;1\n2;1,500;2\n3;2,500;3\n10;3,500;4\n"},
        {"features.csv": ",0,1\n1,0.5,1\n2,1.5,2\n3,2.5,3\n10,3.5,4\n"},
        {"features.csv": "1;0,5;1\r\n2;1,5;2\r\n3;2,5;3\r\n10;3,5;4\r\n"},
        {"features.txt": "4 2\n1 0.5 1\n2 1.5 2\n3 2.5 3\n10 3.5 4\n"},
    ],
)
def test_features(tmp_path, files):
    np.testing.assert_array_equal(load_dataset(write(tmp_path, files)).features, FEATURES)


def test_features_of_nodes_numbered_from_1(tmp_path):
    files = {
        "edges.txt": EDGES.replace("10", "4"),
        "subgraphs.pth": SUBGRAPHS.replace("10", "4"),
        "features.npy": FEATURES,
    }
    np.testing.assert_array_equal(load_dataset(write(tmp_path, files)).features, FEATURES)


class RunsCode:
    def __reduce__(self):
        return pytest.fail, ("a pickle was run",)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"edge_list.txt": ""}, r"edge_list.txt is empty"),
        ({"edge_list.txt": "source,target\n"}, r"edge_list.txt has a header and no edges"),
        ({"edge_list.txt": "# x\n\n1 2\n2 3\n31"}, r"edge_list.txt, line 5: .*'31'.*cut off"),
        ({"edge_list.txt": "1 2\n2 3 4 5\n"}, r"(?s)edge_list.txt: .*2: '2', '3', '4', '5'"),
        ({"edge_list.txt": "1 2 3 4 5 6\n2 3\n"}, r"(?s)edge_list.txt: .*1: '1', '2', '3', '4', '5', '6'"),
        ({"edge_list.txt": "1,2\n,3\n"}, r"edge_list.txt, line 2: .*'', '3'"),
        ({"edge_list.txt": '1,2\n"2,3\n3,10\n'}, r"edge_list.txt, line 2: a quote"),
        ({"edge_list.txt": "\n<!DOCTYPE html>\n<html>"}, r"edge_list.txt is a web page"),
        ({"edge_list.txt": EDGES.encode("utf-16")}, r"edge_list.txt is not UTF-8"),
        ({"edges.txt.gz": gzip.compress(EDGES.encode())[:-9]}, r"edges.txt.gz is cut off"),
        ({"edge_list.txt": "1 2 1\n2 3 heavy\n"}, r"line 2: the weight 'heavy'"),
        *(({"edge_list.txt": f"1 2 1\n2 3 {w}\n"}, rf"line 2: the weight '{w}'") for w in ("-1", "nan", "inf")),
        ({"edge_list.txt": "1;2;1,234\n"}, r"line 1: .*'1,234'.*thousands"),
        ({"edge_list.txt": "1 2 1\n2 3 1\n2 1 3\n"}, r"line 3: the edge '1 2' has the weight 3 here and 1 on line 1"),
        ({"edge_list.txt": EDGES, "edges.csv": EDGES}, r"both edge_list.txt and edges.csv"),
        ({"subgraphs.pth": "\n \n"}, r"subgraphs.pth is empty"),
        ({"subgraphs.pth": "<html><body>"}, r"subgraphs.pth is a web page"),
        ({"subgraphs.pth": torch.ones(3)}, r"subgraphs.pth is a zip archive"),
        ({"subgraphs.pth": SUBGRAPHS + "1-2"}, r"subgraphs.pth, line 5: '1-2' .*cut off"),
        ({"subgraphs.pth": SUBGRAPHS + "1-2\ta\ttr"}, r"subgraphs.pth, line 5: unknown split 'tr'"),
        (
            {"subgraphs.pth": SUBGRAPHS + "1-77\ta\ttrain\n"},
            r"line 5: the node '77' is not in.*unknown_nodes=.isolate",
        ),
        ({"subgraphs.pth": SUBGRAPHS + "1\ta\n"}, r"line 5: this labelled subgraph has no split"),
        ({"subgraphs.pth": SUBGRAPHS.replace("train", "test")}, r"subgraphs.pth has no training rows"),
        ({"subgraphs.pth": SUBGRAPHS.replace("b", "a")}, r"subgraphs.pth has only one class.*'a'"),
        *(({"subgraphs.pth": f"{SUBGRAPHS}1\t{a}\ttrain\n"}, "line 5: the labels .* differ only") for a in ("a.", "A")),
        ({"memberships.csv": "1,2\n2,3\n"}, r"memberships.csv: Expected a header"),
        ({"memberships.csv": "subgraph,node\nw,1\nx"}, r"memberships.csv, line 3: 'x' has fewer cells"),
        (
            {"memberships.csv": "subgraph,node\nw,1\n", "labels.csv": "id,label\nq,a\n"},
            r"labels.csv, line 2: no members are given for 'q'.*no row for 'w'",
        ),
        (
            {"subgraphs.csv": "id,node,split\nw,1,train\nw,2,test\n"},
            r"line 3: .*'w' has the split 'test' here, and 'train' above",
        ),
        ({"features.npy": np.full((11, 2), np.nan)}, r"features.npy: the node '1' has nan"),
        ({"features.npy": np.full((11, 2), 1e60)}, r"features.npy: the node '1' has 1e\+60"),
        ({"features.npy": FEATURES}, r"features.npy has 4 rows, and needs 11"),
        ({"features.npy": np.zeros(11)}, r"features.npy must be a matrix"),
        ({"features.npy": np.array([RunsCode()])}, r"features.npy .* not a .npy array of numbers"),
        ({"features.npy": b"\x93NUMPY"}, r"features.npy is cut off"),
        ({"features.pth": RunsCode()}, r"features.pth .* more than plain weights"),
        ({"edges.csv": "1;2;0,5\n2;3;1.500\n"}, r"line 1: the weight is '0,5', .*thousands"),
        ({"features.csv": "1,0\n2,inf\n"}, r"features.csv, line 2: the value of 'column 2' 'inf' is infinite"),
        ({"features.csv": "1,0\n2,0\n3,0\n"}, r"features.csv has no row for the nodes '10'"),
    ],
)
def test_bad_input_is_refused_by_file_line_and_value(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_dataset(write(tmp_path, files))


def test_a_node_in_no_edge_is_accepted_on_request(tmp_path):
    dataset = load_dataset(write(tmp_path, {"subgraphs.pth": SUBGRAPHS + "1-77\ta\ttrain\n"}), unknown_nodes="isolate")
    assert dataset.node_ids[-1] == "77"
    assert dataset.adjacency.toarray().tolist() == np.pad(ADJACENCY, (0, 1)).tolist()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"subgraphs.pth": SUBGRAPHS + "2-1\ta\ttest\n"}, "line 5: this subgraph is in two splits"),
        ({"subgraphs.pth": SUBGRAPHS + "1\tc\ttest\n"}, "line 5: the class 'c' is absent from training"),
        ({"edge_list.txt": "1 3 2\n" + EDGES}, "line 2: this edge has no weight"),
    ],
)
def test_warnings(tmp_path, caplog, files, message):
    with caplog.at_level(logging.WARNING):
        load_dataset(write(tmp_path, files))
    assert message in caplog.text


def test_input_within_the_limits_is_refused_if_this_machine_cannot_hold_it(monkeypatch):
    monkeypatch.setenv("ISNN_MEMORY_MB", "4000")
    limits.check("edges", 50_000_000, "edges.csv")
    with pytest.raises(InputError, match=r"190,000,000 edges, which need about 8.\d GB .* this machine has 4.0 GB"):
        limits.check("edges", 190_000_000, "edges.csv")


def test_ids_are_numbered_as_sorting_by_their_natural_order_would():
    names = ["10", "b", "9", "007", "", "é", "10", "A", "٣", "1e5", "-1", "b", "100"]
    distinct, numbers = numbered_in_order(names)
    assert distinct == sorted(set(names), key=natural_order)
    assert distinct[:4] == ["9", "10", "007", "100"]
    assert [distinct[number] for number in numbers] == names


@pytest.mark.parametrize("what", list(limits.LIMITS))
def test_input_past_a_limit_is_refused_with_the_memory_it_would_need(tmp_path, monkeypatch, what):
    monkeypatch.setitem(limits.LIMITS, what, (1, 10**9))
    with pytest.raises(InputError, match=rf"{what}, and the limit is 1. It would need about \d+.0 GB"):
        load_dataset(write(tmp_path, {"features.npy": by_node_number()}))


def test_a_huge_file_is_refused_without_being_read(tmp_path):
    with (write(tmp_path, {}) / "edge_list.txt").open("ab") as file:
        file.truncate(5 * 10**9)
    with pytest.raises(InputError, match=r"holds at least 5,000,000,000 bytes"):
        load_dataset(tmp_path)


@given(st.lists(st.integers(1, 90), min_size=2, max_size=8), st.integers(0, 99))
def test_made_splits_are_stratified_and_train_on_every_class(sizes, seed):
    labels = np.eye(len(sizes), dtype=bool)[np.repeat(np.arange(len(sizes)), sizes)]
    parts = stratified_parts(labels, (0.8, 0.1, 0.1), seed)
    counts = np.array([labels[parts == part].sum(0) for part in range(3)])
    assert np.abs(counts - np.outer((0.8, 0.1, 0.1), sizes)).max() < 1.5
    assert counts[0].all()
    np.testing.assert_array_equal(parts, stratified_parts(labels, (0.8, 0.1, 0.1), seed))


def test_multi_label_splits_keep_each_labels_share():
    labels = np.random.default_rng(0).random((500, 5)) < [0.04, 0.1, 0.3, 0.5, 2]
    parts = stratified_parts(labels, (0.8, 0.1, 0.1))
    for part in (1, 2):
        np.testing.assert_allclose(labels[parts == part].sum(0), labels.sum(0) / 10, atol=2)


@pytest.mark.parametrize(("split", "expected"), [("", (32, 4, 4)), ("\ttrain", (36, 4, 0))])
def test_missing_splits_are_made(tmp_path, split, expected):
    dataset = load_dataset(write(tmp_path, {"subgraphs.pth": f"1\ta{split}\n2\tb{split}\n" * 20}), groups="none")
    assert tuple(dataset.summary()["splits"].values()) == expected


PIECES = st.sampled_from(
    [*' \t\n\r,;-|"#%{}[]\0\ufeff\x0c\x85\u2028', "1", "10", "a", "nan", "train", "node", "id", "source"]
)
SAMPLES = {
    "edge_list.txt": EDGES,
    "edges.csv": "source,target,weight\n1,2,1\n2,3,2\n3,10,1\n",
    "subgraphs.pth": SUBGRAPHS,
    "subgraphs.csv": "id,nodes,label,split\nw,1 2,a,train\nx,3,b,train\ny,2,a,val\n",
    "features.csv": "node,x\n1,0\n2,1\n3,0\n10,2\n",
}


@pytest.mark.parametrize("name", SAMPLES)
@given(
    st.lists(st.tuples(st.integers(0, 70), st.integers(0, 40), st.lists(PIECES, max_size=4)), min_size=1, max_size=4)
)
def test_a_mangled_file_gives_a_valid_dataset_or_a_message(tmp_path_factory, name, edits):
    text = SAMPLES[name]
    for place, cut, pieces in edits:
        text = text[:place] + "".join(pieces) + text[place + cut :]
    folder = write(tmp_path_factory.mktemp("mangled"), {name: text})
    try:
        dataset = load_dataset(folder)
    except InputError as error:
        assert str(folder) in str(error)
    else:
        assert (dataset.adjacency != dataset.adjacency.T).nnz == 0
        assert dataset.members.sum(axis=1).all()
        assert all(dataset.node_ids) and all(dataset.classes)


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [
        ("subgraphs.csv", "A title\nlabel,subgraph,nodes\n", '{label},"s, {row}",1 2\n'),
        ("subgraphs.csv", "subgraph,node,label\n", "s{row},1,{label}\ns{row},2,{label}\n"),
        ("subgraphs.csv", "nodes,label\n", "1 2,{label}\n,\n\n"),
        ("subgraphs.pth", "# a comment\n", "1-2\t{label}\n"),
    ],
)
def test_too_many_subgraphs_are_counted_before_any_is_made(tmp_path, monkeypatch, name, header, row):
    text = header + "".join(row.format(row=number, label="ab"[number % 2]) for number in range(12))
    (tmp_path / "edges.csv").write_text("1,2\n2,3\n")
    (tmp_path / name).write_text(text)
    monkeypatch.setitem(limits.LIMITS, "subgraphs", (12, 1))
    assert len(load_dataset(tmp_path).subgraph_ids) == 12
    monkeypatch.setitem(limits.LIMITS, "subgraphs", (5, 1))
    monkeypatch.setattr("isnn.readers.subgraph_files.Subgraph", pytest.fail)
    with pytest.raises(InputError, match="has at least 12 subgraphs, and the limit is 5"):
        load_dataset(tmp_path)

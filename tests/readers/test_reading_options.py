"""The user can say what a file is, and is told what was done with it."""

import json
import logging
import re
import subprocess
import sys

import numpy as np
import pytest
from helpers import plan_of
from hypothesis import given
from hypothesis import strategies as st
from reader_helpers import EDGES, FEATURES, SUBGRAPHS, assert_clean, write
from scipy.sparse import csr_array
from typer.testing import CliRunner

from isnn import InputError, load_dataset
from isnn.cli import app
from isnn.data.assemble import assemble
from isnn.data.dataset import read_prepared
from isnn.data.parts import held_out_parts, stratified_parts
from isnn.io.files import write_csv
from isnn.readers.contents import checked_contents
from isnn.readers.graph import Graph
from isnn.readers.options import ReadOptions
from isnn.readers.subgraph_files import read_new_subgraphs, read_subgraphs
from isnn.study.datasets import PlannedDataset
from isnn.study.prepare import prepare

PUBLISHED = {
    "network.tsv": "# from a database\nbait\tprey\tmethod\n" + EDGES.replace(" ", "\t").replace("\n", "\ty2h\n"),
    "sets.gmt": "w\tna\t1\t2\t77\nx\tna\t3\nlost\tna\t77\t78\ny\tna\t2\t10\nz\tna\t3\t10\n",
    "topics.csv": "pathway,topic,split\nw,a,train\nx,b,train\ny,a,val\nz,b,test\nlost,b,test\n",
    "vectors.txt": "4 2\n1 0.5 1\n2 1.5 2\n3 2.5 3\n10 3.5 4\n",
    "old.csv": "1,2\n",
    "README.txt": "Notes",
}
COLUMNS = ["source=bait", "target=prey", "subgraph=pathway", "label=topic"]
OPTIONS = {"edges": "network.tsv", "subgraphs": ["sets.gmt", "topics.csv"], "column": COLUMNS, "unknown_nodes": "drop"}
FLAGS = [
    *("--edges", "network.tsv", "--subgraphs", "sets.gmt", "--subgraphs", "topics.csv", "--features", "vectors.txt"),
    *(f"--column={column}" for column in COLUMNS),
]


@pytest.fixture
def published(tmp_path):
    for name, text in PUBLISHED.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def inspect(*arguments):
    return CliRunner().invoke(app, ["inspect", *map(str, arguments)])


def test_files_and_columns_keep_their_own_names(published, monkeypatch, caplog):
    dataset = load_dataset(published, features=published / "vectors.txt", **OPTIONS)
    assert_clean(dataset)
    np.testing.assert_array_equal(dataset.features, FEATURES)
    assert "lacks 2 of 6 distinct members: '77', '78'. Such members were left out of 2 subgraphs" in caplog.text
    assert "takes away 3 of the 10 members" in caplog.text
    assert "Dropped 1 subgraph with no member in the graph (1 labelled): 'lost'" in caplog.text
    monkeypatch.chdir(published)
    assert_clean(load_dataset(**OPTIONS))


def test_the_workflow_reads_a_dataset_by_its_settings(published, monkeypatch):
    monkeypatch.chdir(published)

    def planned(**changes):
        return plan_of(datasets=2024, dataset_settings={2024: OPTIONS | changes}).datasets["2024"]

    dataset = planned()
    prepare(PlannedDataset.model_validate_json(dataset.model_dump_json()), dataset.dataset_file)
    assert_clean(read_prepared(dataset.dataset_file))
    assert planned(path=".", edges=str(published / "network.tsv")).dataset_file == dataset.dataset_file
    changes = [{"unknown_nodes": "isolate"}, {"column": COLUMNS[:3]}, {"features": "vectors.txt"}]
    assert len({dataset.dataset_file, *(planned(**change).dataset_file for change in changes)}) == 4
    with pytest.raises(InputError, match="needs a `path`, or both"):
        planned(edges=None)


def test_a_folder_may_have_a_number_for_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "2024").mkdir()
    write(tmp_path / "2024", {})
    assert [list(plan_of(datasets=value).datasets) for value in (2024, [2024])] == [["2024"], ["2024"]]


def test_inspect_says_how_each_file_was_read(published):
    files = json.loads(inspect(published, *FLAGS, "--unknown-nodes=drop", "--json").stdout)
    assert files["unused_files"] == [str(published / "old.csv")]
    assert [file["format"].partition(",")[0] for file in files["files"]] == [
        *("edge table", "GMT", "subgraph table", "word2vec text")
    ]
    edges = files["files"][0]
    assert (edges["header"], edges["header_line"]) == (["bait", "prey", "method"], 2)
    assert edges["columns"] == {"source": "bait", "target": "prey"}
    assert edges["skipped"] == ["1 line of titles or comments, from line 1 on", "the columns 'method'"]

    text = inspect(published, *FLAGS, "--unknown-nodes=isolate", "--features=none").stdout
    for line in ("line 1: pathway, topic, split", "subgraph = pathway, label = topic", "old.csv", "nodes         6"):
        assert line in text
    refused = inspect(published, *FLAGS)
    assert refused.exit_code == 2
    assert "source = bait" in refused.stdout
    assert "sets.gmt, line 1: the node '77' is not in the graph" in refused.stderr


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"column": ["colour=x"]}, "unknown role 'colour'"),
        ({"column": ["label"]}, "expected ROLE=NAME"),
        ({"column": [*COLUMNS[:3], "label=topik"]}, "no column 'topik' in .*Did you mean 'topic'"),
        ({"column": [*COLUMNS, "weight=score"]}, "no column 'score' in .*network.tsv"),
        ({"column": [*COLUMNS, "node=gene"]}, "no column 'gene'"),
        ({"column": [*COLUMNS, "fold=topic"]}, "cannot be both the label and the fold"),
        ({"column": COLUMNS[1:]}, "name both ends"),
        ({"column": ["source=x", *COLUMNS[1:]]}, "network.tsv: The header does not show"),
        ({"edges": "absent.tsv"}, "There is no file .*absent.tsv"),
        ({"edges": None}, "has no edge list.*edges=.FILE.. It holds network.tsv"),
        ({"unknown_nodes": "skip"}, "unknown_nodes: .*'drop'"),
    ],
)
def test_bad_options(published, changes, message):
    with pytest.raises(InputError, match=message):
        load_dataset(published, **OPTIONS | changes)


def test_a_name_that_fits_two_files_is_refused(published, monkeypatch):
    (published / "here").mkdir()
    (published / "here" / "network.tsv").write_text(EDGES)
    monkeypatch.chdir(published / "here")
    with pytest.raises(InputError, match="Give the whole path"):
        load_dataset(published, **OPTIONS)


def test_a_text_table_outranks_a_workbook_and_features_can_be_declined(tmp_path):
    dataset = load_dataset(write(tmp_path, {"edges.txt": EDGES, "edges.xlsx": "", "features.csv": ""}), features="none")
    assert_clean(dataset)
    assert dataset.features is None


@pytest.mark.parametrize(
    ("nodes", "members", "cause"),
    [
        ("TP53 ATM", "Tp53 Atm", "letter case"),
        ("9606.ENSP00000001 9606.ENSP00000002", "ENSP00000001 ENSP00000002", "a prefix"),
        ("ENSG00000001 ENSG00000002", "ENSG00000001.4 ENSG00000002.12", "a version number"),
        ("007 008", "7 8", "leading zeros"),
        ("1 2", "0 1", "count nodes from 0"),
        ("7157 472", "TP53 ATM", "another kind of id.*The graph's nodes are '472', '7157'"),
    ],
)
@pytest.mark.parametrize("policy", ["error", "drop", "isolate"])
def test_the_likely_cause_of_unknown_members_is_named(tmp_path, caplog, nodes, members, cause, policy):
    first, second = members.split()
    files = {"edges.txt": nodes + "\n", "subgraphs.pth": f"{first}\ta\ttrain\n{second}\tb\ttrain\n{second}\ta\tval\n"}
    try:
        load_dataset(write(tmp_path, files), unknown_nodes=policy)
    except InputError as error:
        logging.getLogger("isnn").warning(error)
    assert re.search(f"The likely cause is .*{cause}", caplog.text)


def test_subgraphs_can_be_read_with_no_graph(tmp_path, caplog):
    subgraphs = read_subgraphs([write(tmp_path, {}) / "subgraphs.pth"], ())
    dataset = assemble(checked_contents(Graph((), csr_array((0, 0), dtype=np.float32)), subgraphs, "x", "isolate"))
    assert dataset.members.toarray().tolist() == load_dataset(tmp_path).members.toarray().tolist()
    assert (dataset.adjacency.shape, caplog.text) == ((4, 4), "")


def test_two_files_without_names_are_not_merged(tmp_path):
    lines = SUBGRAPHS.splitlines(keepends=True)
    write(tmp_path, {"train.txt": "".join(lines[:2]), "rest.txt": "".join(lines[2:])})
    assert_clean(load_dataset(tmp_path, subgraphs=["train.txt", "rest.txt"]))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A\nB\nHLA-C\nNKX2-1\n", {"new": "A B HLA-C NKX2-1"}),
        ("Gene\nA\nB\n", {"new": "A B"}),
        ("genes\nA\nB\n", {"new": "A B"}),
        ("# my hits\nA\nB\n", {"new": "A B"}),
        ("A, B, D, E\n", {"new": "A B D E"}),
        ("nodes\nA\nB\n", {"0": "A", "1": "B"}),
        ("genes\nA B\nD\n", {"0": "A B", "1": "D"}),
        ("A-B\nD\n", {"0": "A B", "1": "D"}),
        (",gene\n0,A\n1,B\n", {"new": "A B"}),
        ("name,nodes,label\n#1,A B,x\n#2,D,X\n", {"#1": "A B", "#2": "D"}),
    ],
)
def test_a_list_of_nodes_to_classify_is_one_subgraph(tmp_path, text, expected):
    (tmp_path / "new.txt").write_text(text)
    subgraphs = read_new_subgraphs(tmp_path / "new.txt", ["A", "B", "HLA-C", "D", "E"], ReadOptions())
    assert {subgraph.name: " ".join(subgraph.nodes) for subgraph in subgraphs} == expected


def test_the_splits_that_isnn_wrote_can_be_copied_back(tmp_path):
    names = ["@w", "=x", "#y", "-z"]
    members = "".join(
        f'"{name}",{line[: line.index(chr(9)) + 2]}\n' for name, line in zip(names, SUBGRAPHS.splitlines(), strict=True)
    )
    write(tmp_path, {"subgraphs.csv": "subgraph,nodes,label\n" + members.replace("\t", ",")})
    write_csv(
        tmp_path / "splits.csv", ["subgraph", "split"], zip(names, ["train", "train", "val", "test"], strict=True)
    )
    dataset = load_dataset(tmp_path)
    assert_clean(dataset)
    assert list(dataset.subgraph_ids) == names


def test_made_splits_are_announced_with_their_true_sizes(tmp_path, caplog):
    files = {
        "edges.txt": "".join(f"{node} {node + 1}\n" for node in range(12)),
        "subgraphs.pth": "".join(f"{node}\t{'abc'[node % 3]}\n" for node in range(12)),
    }
    with caplog.at_level(logging.INFO):
        assert load_dataset(write(tmp_path, files)).summary()["splits"] == {"train": 10, "val": 1, "test": 1}
    assert "10 for training, 1 for validation and 1 for testing" in caplog.text


def test_made_splits_keep_identical_subgraphs_together(tmp_path, caplog):
    files = {
        "edges.txt": "".join(f"{node} {node + 1}\n" for node in range(30)),
        "subgraphs.pth": "".join(f"{node}\t{node % 2}\n" for node in range(30)) * 3,
    }
    splits = load_dataset(write(tmp_path, files)).splits.reshape(3, 30)
    assert (splits == splits[0]).all()
    assert np.bincount(splits[0]).tolist() == [24, 3, 3]
    assert "two splits" not in caplog.text


@given(st.lists(st.integers(1, 30), min_size=2, max_size=5), st.integers(0, 999))
def test_made_splits_train_on_every_class_and_on_a_row_with_several_labels(sizes, row):
    labels = np.eye(len(sizes), dtype=bool)[np.repeat(np.arange(len(sizes)), sizes)]
    usual = stratified_parts(labels, (0.8, 0.1, 0.1))
    if len(set(usual)) == 3:
        np.testing.assert_array_equal(held_out_parts(labels, (0.8, 0.1, 0.1), np.arange(len(labels))), usual)
    labels[row % len(labels), :2] = True
    parts = held_out_parts(labels, (0.8, 0.1, 0.1), np.arange(len(labels)))
    assert parts[row % len(labels)] == 0
    assert labels[parts == 0].any(axis=0).all()
    assert len(labels) < 10 or set(parts) == {0, 1, 2}


def test_finding_a_datasets_files_needs_neither_pandas_nor_torch():
    code = "import sys, isnn.readers.layout; print({'pandas', 'torch'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"

"""Ids and labels of any printable characters come back as they were written, in small blocks and in large ones."""

import csv
import json
import random
import string
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isnn import InputError
from isnn.readers import frames, limits
from isnn.readers.dataset_files import InputFiles
from isnn.readers.graph_files import read_graph
from isnn.readers.ids import loose_spelling
from isnn.readers.input_file import InputFile
from isnn.readers.missing import USUAL_MISSING
from isnn.readers.options import ReadOptions

CHARACTERS = string.punctuation * 2 + string.digits + string.ascii_letters + " " * 9 + "éßΩ中🙂"
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "quoted.csv": lambda frame, path: frame.to_csv(path, quoting=csv.QUOTE_ALL),
    "semicolons.csv": lambda frame, path: frame.to_csv(path, sep=";", index=False, lineterminator="\r\n"),
    "tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "txt": lambda frame, path: frame.to_csv(path, sep=" ", index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


def words(rng, count):
    """Distinct words, even in a loose spelling, and no missing values. The spaces around a cell are no part of it."""
    found = {}
    while len(found) < count:
        word = "".join(rng.choices(CHARACTERS, k=rng.randint(1, 7))).strip()
        if word not in USUAL_MISSING:
            found[loose_spelling(word)] = word
    return list(found.values())


@pytest.mark.parametrize("seed", [*range(16), 21, 38, 104, 137])
@pytest.mark.parametrize("ending", WRITERS)
def test_any_printable_ids_and_labels_come_back(tmp_path, ending, seed):
    rng = random.Random(seed)
    graph = nx.cycle_graph(words(rng, 30))
    names = words(rng, 12)
    classes = words(rng, 4)
    members = [rng.sample(list(graph), 3) for _ in names]
    labels = [rng.choice(classes) for _ in names]
    edges = [(source, target) for source in graph for target in graph[source]]
    WRITERS[ending](pd.DataFrame(edges, columns=["source", "target"]), tmp_path / f"edges.{ending}")
    table = pd.DataFrame({"subgraph": names, "nodes": members, "label": labels})
    if seed % 2:
        # A label is taken whole on request, or in a list.
        table = table.explode("nodes").rename(columns={"nodes": "node"})
    else:
        table["nodes"] = list(map(json.dumps if seed % 4 else repr, members))
        table["label"] = [repr([label]) for label in labels]
    WRITERS[ending](table, tmp_path / f"sets.{ending}")
    options = ReadOptions(edges=f"edges.{ending}", subgraphs=f"sets.{ending}", format=["exact-labels"] * (seed % 2))
    contents = InputFiles(tmp_path, options).read_contents()
    assert sorted(contents.graph.node_ids) == sorted(graph)
    np.testing.assert_array_equal(contents.graph.adjacency.toarray(), nx.to_numpy_array(graph, contents.graph.node_ids))
    found = [(subgraph.name, list(subgraph.nodes), *subgraph.labels) for subgraph in contents.subgraphs]
    assert found == list(zip(names, members, labels, strict=True))


def outcome(path):
    try:
        read = read_graph(InputFile(path, "edges", ReadOptions()))
        ids, adjacency = read.node_ids, read.adjacency
    except InputError as error:
        return str(error)
    return ids, adjacency.toarray().tolist()


ODD_ROWS = ["", "# a note", "#a,b,1", "a , b,1", '"a","b c",1', 'a, "b",1', '"a,b', "source,target,weight", "a,b", ",,"]
ODD_ROWS += [
    "a,b,1,",
    "a,b,1,x",
    "\ufeffa,b,1",
    "a,NA,1",
    "a,b,0",
    "a,b,-1",
    'a,"b\nc",1',
    "a,b,#,x",
    " a,b,1",
    "%,a,1",
    " a,b",
    "a,b,",
    '\ufeff"a",b,1',
]


@given(st.lists(st.sampled_from(["a,b,1", "b,c,2", "c,d,0.5"] * 6 + ODD_ROWS), max_size=12), st.sampled_from(", \t"))
def test_regular_blocks_are_read_as_their_rows_would_be(tmp_path_factory, rows, separator):
    path = tmp_path_factory.getbasetemp() / "blocks.txt"
    path.write_text("\n".join(["source,target,weight", "e,a,1", *rows, "e,b,1\n"]).replace(",", separator))
    by_rows = outcome(path)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frames, "SMALL_FRAME", 1)
        patch.setattr(frames, "LARGE_FRAME", 7)
        by_blocks = outcome(path)
    if isinstance(by_rows, str) and len(set(rows).intersection(ODD_ROWS)) > 1:
        # Of two faults, either may be named.
        assert isinstance(by_blocks, str)
    else:
        assert by_blocks == by_rows


def test_a_file_is_never_held_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "LARGE_FRAME", 1 << 16)
    path = tmp_path / "edges.csv"
    path.write_text("source,target,note\n" + f"a,b,{'x' * 1000}\n" * 20_000)
    read_graph(InputFile(path, "edges", ReadOptions()))
    tracemalloc.start()
    read_graph(InputFile(path, "edges", ReadOptions()))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 3


@pytest.mark.parametrize(
    ("name", "text"),
    [("subgraphs.csv", "nodes,label\n" + "1 2 3,a\n" * 9), ("subgraphs.gmt", "s\tna\t1\t2\t3\n" * 9)],
)
def test_too_many_memberships_are_counted_before_any_subgraph_is_made(tmp_path, monkeypatch, name, text):
    (tmp_path / "edges.csv").write_text("1,2\n2,3\n")
    (tmp_path / name).write_text(text)
    monkeypatch.setitem(limits.LIMITS, "memberships", (20, 1))
    monkeypatch.setattr("isnn.readers.subgraph_files.Subgraph", pytest.fail)
    with pytest.raises(InputError, match=r"has at least 2[17] memberships, and the limit is 20"):
        InputFiles(tmp_path, ReadOptions()).read_contents()

"""Datasets by name, the three tasks that are made of published files, and the way to torch-geometric."""

import hashlib
import shutil

import networkx as nx
import numpy as np
import pytest
from helpers import plan_of, toy, write_folder

import isnn
from isnn.data import catalogue, published_tasks
from isnn.data.dataset import read_prepared
from isnn.data.download import blob_id
from isnn.io.files import read_arrays
from isnn.study.prepare import prepare, write_folds


def write_rows(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in files.items():
        (folder / name).write_text("".join(row.replace(" ", "\t") + "\n" for row in rows))
    return folder


def described(contents):
    return {one.name: ("".join(one.nodes), one.labels, one.group) for one in contents.subgraphs}


def test_a_tumour_is_its_genes_that_the_network_has_and_its_group_is_its_site(tmp_path):
    files = {f"{cohort}_sm_data.txt": [] for cohort in catalogue.TCGA_COHORTS} | {
        "HumanNet90_Symbol.txt": ["A B 2.5", "C B 3", "D D 4"],
        "BLCA_sm_data.txt": ["TCGA-2F-1 B", "TCGA-2F-1 A", "TCGA-2F-1 X", "TCGA-2F-2 A", "TCGA-2F-2 D"],
        "OV_sm_data.txt": ["TCGA-04-3 A", "TCGA-04-3 C"],
    }
    contents = published_tasks.read_tcga(write_rows(tmp_path, files))
    assert described(contents) == {"TCGA-2F-1": ("AB", {"BLCA"}, "2F"), "TCGA-04-3": ("AC", {"OV"}, "04")}
    assert contents.graph.adjacency.toarray().tolist() == [[0, 2.5, 0], [2.5, 0, 3], [0, 3, 0]]


def test_a_game_is_its_articles_without_the_target_whose_subjects_are_its_labels(tmp_path):
    files = {
        "links.tsv": ["# A comment", "", "a b", "b c", "c d", "d e", "e f", "f f"],
        "categories.tsv": ["f subject.Art.Painting", "f subject.People", "a subject.Art.Music"],
        "paths_unfinished.tsv": ["h 1 2 a;b;<;c;d;f f timeout", "h 1 2 a;b;<;c;d;e;f f timeout", "h 1 2 a;b;c;d;f e x"],
    }
    contents = published_tasks.read_wikispeedia(write_rows(tmp_path, files))
    assert described(contents) == {"g1": ("abcde", {"Art", "People"}, "f")}
    assert contents.graph.arrows.toarray().tolist() == np.eye(6, k=1).tolist()
    assert contents.features.tolist() == [[1, 0], *[[0, 0]] * 4, [1, 1]]


CIRRHOSIS = {
    "abundance.tsv": [f"k|g|x{' 0.5 0' * 6}", f"k|g|y{' 1 1' * 6}", f"l|z{' 0 0 0 2' * 3}"],
    "labels.txt": ["n", "cirrhosis"] * 6,
}


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Has small files under the names of two known datasets, whose pinned hashes are replaced."""
    monkeypatch.setenv("ISNN_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    for path in write_rows(tmp_path / "mirror/cirrhosis", CIRRHOSIS).iterdir():
        pinned = catalogue.BENCHMARK_DATASETS["cirrhosis"].sha256
        monkeypatch.setitem(pinned, path.name, hashlib.sha256(path.read_bytes()).hexdigest())
    folder = write_folder(toy(), tmp_path / "mirror/ppi_bp")
    # As in the real PPI-BP, validation has one subgraph fewer than the test.
    (folder / "subgraphs.pth").write_text((folder / "subgraphs.pth").read_text().replace("\tval", "\ttrain", 1))
    for name in catalogue.BLOB_IDS["ppi_bp"]:
        monkeypatch.setitem(catalogue.BLOB_IDS["ppi_bp"], name, blob_id(folder / name))
    return tmp_path / "mirror"


def test_a_sample_is_the_species_found_in_it_on_their_taxonomy(mirror):
    contents = published_tasks.read_cirrhosis(mirror / "cirrhosis")
    found = described(contents)
    assert (found["s0"], found["s3"]) == (("xy", {"healthy"}, None), ("yz", {"cirrhosis"}, None))
    names = contents.graph.node_ids
    edges = {frozenset((names[u], names[v])) for u, v in zip(*contents.graph.adjacency.nonzero(), strict=True)}
    assert edges == set(map(frozenset, [("root", "k"), ("root", "l"), "kg", "gx", "gy", "lz"]))


@pytest.mark.parametrize("name", ["ppi_bp", "cirrhosis"])
def test_a_name_gives_the_workflows_dataset_and_folds_and_is_fetched_once(tmp_path, mirror, name):
    loaded = isnn.load_dataset(name, data_mirror=mirror)
    planned = plan_of(datasets=[name]).datasets[name]
    shutil.copytree(mirror / name, planned.raw_folder, ignore=shutil.ignore_patterns("*.npy"))
    prepare(planned, planned.dataset_file)
    assert loaded.sha256 == read_prepared(planned.dataset_file).sha256
    write_folds(loaded, 10, planned.folds_file, tmp_path / "folds.csv")
    np.testing.assert_array_equal(loaded.to_pyg().fold, read_arrays(planned.folds_file)[0]["folds"])
    shutil.rmtree(mirror / name)
    assert isnn.load_dataset(name, data_mirror=mirror).sha256 == loaded.sha256


def test_a_wrong_file_or_a_reading_option_is_refused_and_a_folder_of_that_name_comes_first(tmp_path, mirror):
    (mirror / "cirrhosis/labels.txt").write_text("n\n")
    with pytest.raises(isnn.RunError, match="SHA-256"):
        isnn.load_dataset("cirrhosis", data_mirror=mirror)
    with pytest.raises(isnn.InputError, match="takes no `directed`"):
        isnn.load_dataset("cirrhosis", data_mirror=mirror, directed=True)
    write_folder(toy(), tmp_path / "cirrhosis")
    assert len(isnn.load_dataset("cirrhosis").subgraph_ids) == 60


def test_torch_geometric_gets_the_direction_the_weights_the_members_and_the_splits():
    graph = nx.DiGraph([(0, 1, {"weight": 2}), (2, 1, {"weight": 5})])
    splits = ["train", "train", "val", "test", None]
    subgraphs = [[0, 1], [2], [1], [0, 2], [0]]
    data = isnn.make_dataset(graph, subgraphs, ["b", "a", "a", "b", None], splits=splits, groups="none").to_pyg()
    assert data.validate() and data.x is None
    assert (data.edge_index.tolist(), data.edge_weight.tolist()) == ([[0, 2], [1, 1]], [2, 5])
    assert data.members.tolist() == [[0, 0, 1, 2, 3, 3, 4], [0, 1, 2, 1, 0, 2, 0]]
    assert data.y.tolist() == [1, 0, 0, 1, -1] and data.fold[4] == -1
    assert [data[f"{split}_mask"].nonzero().ravel().tolist() for split in ("train", "val", "test")] == [
        [0, 1],
        [2],
        [3],
    ]

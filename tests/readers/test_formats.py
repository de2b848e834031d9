"""Each format reads back what pandas, networkx, SciPy and gensim wrote, and a bad file of it is refused by name."""

import bz2
import gzip
import io
import lzma
import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy.sparse as sp
from gensim.models import KeyedVectors
from reader_helpers import ADJACENCY, FEATURES, assert_clean, write
from scipy.io import mmwrite

from isnn import InputError, load_dataset
from isnn.readers import limits

TABLES = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "indexed.csv": lambda frame, path: frame.to_csv(path),
    "tsv.gz": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "csv.zip": lambda frame, path: frame.to_csv(path, index=False),
    # With no label for the index, pandas writes what R's write.table does.
    "r.txt": lambda frame, path: frame.to_csv(path, sep=" ", index_label=False),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "indexed.xlsx": lambda frame, path: frame.to_excel(path, startrow=2, startcol=1),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "indexed.parquet": lambda frame, path: frame.set_index(frame.columns[0]).to_parquet(path),
}


def matrix(graph):
    return nx.to_scipy_sparse_array(graph, sorted(graph))


def write_sif(graph, path):
    path.write_text("".join(f"{u}\tbinds\t" + "\t".join(map(str, graph[u])) + "\n" for u in graph))


GRAPHS = {
    **{end: lambda graph, path, save=save: save(nx.to_pandas_edgelist(graph), path) for end, save in TABLES.items()},
    "edgelist": nx.write_edgelist,
    "graphml": nx.write_graphml,
    "graphml.gz": nx.write_graphml,
    "gml": nx.write_gml,
    "sif": write_sif,
    "mtx": lambda graph, path: mmwrite(path, matrix(graph)),
    "general.mtx": lambda graph, path: mmwrite(path, matrix(graph), symmetry="general"),
    "dense.mtx": lambda graph, path: mmwrite(path, matrix(graph).toarray()),
    "npz": lambda graph, path: sp.save_npz(path, matrix(graph)),
    "coo.npz": lambda graph, path: sp.save_npz(path, sp.coo_matrix(matrix(graph)), compressed=False),
}


def random_dataset(seed, ids, weighted):
    rng = np.random.default_rng(seed)
    names = [ids(number) for number in range(rng.integers(8, 20))]
    graph = nx.cycle_graph(rng.permutation(np.array(names, object)).tolist())
    graph.add_edges_from((names[u], names[v]) for u, v in rng.integers(len(names), size=(15, 2)))
    if weighted:
        nx.set_edge_attributes(graph, {edge: int(rng.integers(1, 99)) / 8 for edge in graph.edges}, "weight")
    table = pd.DataFrame(
        {
            "subgraph": [f"set {row}" for row in range(12)],
            "nodes": [[names[node] for node in rng.permutation(len(names))[: rng.integers(1, 6)]] for _ in range(12)],
            "label": ["é, x", "b", *rng.choice(["é, x", "b", "c-d"], 10)],
            "split": ["train", "train", "val", *rng.choice(["train", "val", "test"], 9)],
        }
    )
    return graph, table, pd.DataFrame(rng.normal(size=(len(names), 3)).astype(np.float32), index=names)


def assert_equal(dataset, graph, table, features=None):
    nodes = {str(node): node for node in graph}
    assert sorted(dataset.node_ids) == sorted(nodes)
    order = [nodes[name] for name in dataset.node_ids]
    np.testing.assert_array_equal(dataset.adjacency.toarray(), nx.to_numpy_array(graph, order))
    assert list(dataset.subgraph_ids) == list(table.subgraph)
    assert [{order[node] for node in row.nonzero()[0]} for row in dataset.members.toarray()] == list(
        map(set, table.nodes)
    )
    assert [dataset.classes[column] for column in dataset.labels.nonzero()[1]] == list(table.label)
    assert [("train", "val", "test")[split] for split in dataset.splits] == list(table.split)
    if features is not None:
        np.testing.assert_array_equal(dataset.features, features.loc[order])


def text_id(number):
    return ["none", "HLA-A", "é", "#tag", "007"][number] if number < 5 else f"g{number}"


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ending", GRAPHS)
def test_a_graph_reads_back_equal(tmp_path, ending, seed):
    ids = int if seed % 2 or ending.endswith("npz") else (lambda number: number + 1) if "mtx" in ending else text_id
    graph, table, _ = random_dataset(seed, ids, weighted=seed > 1 and ending != "sif")
    table.loc[0, "nodes"].append(ids(len(graph) - 1 if "mtx" in ending and not seed % 2 else 0))
    GRAPHS[ending](graph, tmp_path / f"graph.{ending}")
    table.to_csv(tmp_path / "subgraphs.csv", index=False)
    assert_equal(load_dataset(tmp_path, edges=f"graph.{ending}"), graph, table)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ending", TABLES)
def test_tables_of_subgraphs_and_features_read_back_equal(tmp_path, ending, seed):
    graph, table, features = random_dataset(seed, int if seed % 2 else text_id, weighted=False)
    nx.write_graphml(graph, tmp_path / "graph.graphml")
    long = table.explode("nodes", ignore_index=True).rename(columns={"nodes": "node"})
    TABLES[ending](long if seed > 1 else table, tmp_path / f"sets.{ending}")
    shuffled = features.sample(frac=1, random_state=seed).add_prefix("f")
    TABLES[ending](shuffled.reset_index(names="node"), tmp_path / f"x.{ending}")
    assert_equal(load_dataset(tmp_path, subgraphs=f"sets.{ending}", features=f"x.{ending}"), graph, table, features)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("ending", ["emb", "txt", "csv", "xlsx", "parquet"])
def test_gene_sets_and_features_keyed_by_their_index_read_back_equal(tmp_path, ending, seed):
    graph, table, features = random_dataset(seed, int if seed % 2 else text_id, weighted=False)
    nx.write_gml(graph, tmp_path / "graph.gml")
    lines = ["\t".join([row.subgraph, "about", *map(str, row.nodes)]) + "\n" for row in table.itertuples()]
    (tmp_path / "sets.gmt").write_text("".join(lines))
    table.drop(columns="nodes")[::-1].to_csv(tmp_path / "labels.csv")
    path = tmp_path / f"features.{ending}"
    if ending in ("emb", "txt"):
        vectors = KeyedVectors(3)
        vectors.add_vectors(list(map(str, features.index)), features.to_numpy())
        vectors.save_word2vec_format(str(path))
    else:
        getattr(features, {"xlsx": "to_excel"}.get(ending, f"to_{ending}"))(path)
    assert_equal(load_dataset(tmp_path), graph, table, features)


@pytest.mark.parametrize("ending", ["graphml", "gml", "mtx", "npz"])
def test_a_format_that_says_so_is_directed_unless_the_user_says_otherwise(tmp_path, ending):
    graph = nx.DiGraph([(0, 1, {"weight": 2}), (1, 0, {"weight": 5}), (1, 2, {"weight": 1})])
    (tmp_path / "subgraphs.pth").write_text("0\ta\ttrain\n1\tb\ttrain\n2\ta\tval\n")
    GRAPHS[ending](graph, tmp_path / f"graph.{ending}")
    dataset = load_dataset(tmp_path, edges=f"graph.{ending}")
    assert dataset.arrows.toarray().tolist() == [[0, 2, 0], [5, 0, 1], [0, 0, 0]]
    assert dataset.adjacency.toarray().tolist() == [[0, 5, 0], [5, 0, 1], [0, 1, 0]]
    undirected = load_dataset(tmp_path, edges=f"graph.{ending}", directed=False, repeats="max")
    assert undirected.arrows is None and undirected.sha256 == dataset.summary()["sha256_without_groups"]


GRAPH = nx.Graph([(1, 2), (2, 3), (3, 10), (10, 10)])


@pytest.mark.parametrize("ending", ["graphml", "gml", "csv"])
def test_parallel_edges_lose_a_weight_only_on_request(tmp_path, ending):
    graph = nx.MultiGraph()
    graph.add_edges_from(GRAPH.edges, weight=1.0)
    graph.add_edge(2, 1, weight=0.5)
    GRAPHS[ending](graph, write(tmp_path, {}) / f"graph.{ending}")
    with pytest.raises(InputError, match=r"the edge '1 2' has the weight 0.5 here and 1 .*repeats=.max."):
        load_dataset(tmp_path, edges=f"graph.{ending}")
    assert_clean(load_dataset(tmp_path, edges=f"graph.{ending}", repeats="max"))


@pytest.mark.parametrize("first_line", ["7", "7\tpp\t8"])
def test_a_sif_file_may_start_with_nodes_that_stand_nowhere_else(tmp_path, first_line):
    text = first_line + "\n" + "".join(f"{source}\tpp\t{target}\n" for source, target in GRAPH.edges)
    assert "7" in load_dataset(write(tmp_path, {"edges.sif": text})).node_ids


def renamed(attribute, names):
    graph = GRAPH.copy()
    nx.set_node_attributes(graph, {node: str(node) for node in graph}, attribute)
    return nx.relabel_nodes(graph, dict(zip(graph, names, strict=True)))


def test_nodes_are_named_by_the_attribute_that_the_subgraphs_use(tmp_path):
    nx.write_graphml(renamed("name", ["n0", "n1", "n2", "n3"]), write(tmp_path, {}) / "igraph.graphml")
    assert_clean(load_dataset(tmp_path, edges="igraph.graphml"))
    nx.write_gml(renamed("symbol", "abcd"), tmp_path / "other.gml")
    assert_clean(load_dataset(tmp_path, edges="other.gml", column={"node": "symbol"}))
    nx.write_graphml(renamed("label", [10, 3, 2, 1]), tmp_path / "both.graphml")
    with pytest.raises(InputError, match=r'"node": "id"\} or column=\{"node": "label"'):
        load_dataset(tmp_path, edges="both.graphml")
    assert_clean(load_dataset(tmp_path, edges="both.graphml", column={"node": "label"}))


def test_gml_with_no_labels_parallel_edges_and_an_exponent(tmp_path):
    nodes = "".join(f"node [ id {node} ]\n" for node in GRAPH)
    edges = "".join(f"edge [ source {u} target {v}\n value 1e-05\n]\n" for u, v in [*GRAPH.edges, (2, 1)])
    dataset = load_dataset(write(tmp_path, {"edges.txt": f'Creator "x"\ngraph\n[\n{nodes}{edges}]\n'}))
    np.testing.assert_allclose(dataset.adjacency.toarray(), np.multiply(ADJACENCY, 1e-5), rtol=1e-6)


def test_a_workbooks_sheet_is_named_or_is_the_only_table(tmp_path):
    edges = nx.to_pandas_edgelist(GRAPH)
    with pd.ExcelWriter(write(tmp_path, {}) / "book.xlsx") as book:
        edges[:1].to_excel(book, sheet_name="Old")
        edges.to_excel(book, sheet_name="New")
    with pytest.raises(InputError, match=r"several sheets: 'Old', 'New'.*book.xlsx#Old"):
        load_dataset(tmp_path, edges="book.xlsx")
    assert_clean(load_dataset(tmp_path, edges="book.xlsx#new"))
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="Notes", index=False)
        edges.to_excel(book, sheet_name="New")
    assert_clean(load_dataset(tmp_path, edges="book.xlsx"))


@pytest.mark.parametrize("share", [0, 0.1, 0.5, 0.9])
@pytest.mark.parametrize("ending", ["xlsx", "parquet", "csv.zip", "graphml", "graphml.gz", "gml", "mtx", "npz"])
def test_a_cut_off_graph_is_refused_by_name(tmp_path, ending, share):
    path = write(tmp_path, {}) / f"graph.{ending}"
    GRAPHS[ending](nx.complete_graph(11), path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match=f"graph.{ending}.*(cut off|starts with %%MatrixMarket)"):
        load_dataset(tmp_path, edges=path)


BANNER = "%%MatrixMarket matrix coordinate real general\n"
NODE = '<graph edgedefault="undirected"><node id="{}"/></graph>'
ENTITY = '<!DOCTYPE x [<!ENTITY e "1">]>'


def workbook_with_an_entity(path):
    clean = io.BytesIO()
    nx.to_pandas_edgelist(GRAPH).to_excel(clean, index=False)
    with zipfile.ZipFile(clean) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            content = old.read(name).decode()
            if name.endswith("sheet1.xml"):
                content = ENTITY + content[content.index("<worksheet") :].replace("<v>1</v>", "<v>&e;</v>")
            new.writestr(name, content)


def workbook_with(cell, value):
    def save(path):
        book = openpyxl.Workbook()
        for row in (["source", "target"], [1, 2], [2, 3]):
            book.active.append(row)
        book.active[cell] = value
        book.save(path)

    return save


def npz(**changes):
    arrays = {"format": "csr", "shape": (2, 2), "data": [1.0], "indices": [1], "indptr": [0, 1, 1]} | changes
    return lambda path: np.savez(path, **arrays)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("edges.graphml", f"{ENTITY}<graphml>{NODE.format('&e;')}</graphml>", "declares XML entities"),
        ("edges.xlsx", workbook_with_an_entity, "Excel workbook"),
        ("edges.xlsx", workbook_with("B3", "=1+2"), "B3 is a formula with no stored value"),
        ("edges.xlsx", workbook_with("B1048576", "x"), "row 1048576: .*lacks an end"),
        ("edges.graphml", f"<graphml>{NODE.format(1)}{NODE.format(2)}</graphml>", "2 graphs"),
        ("edges.graphml", f"<graphml>{NODE.format(1)}</graphml>", "no edges"),
        ("edges.txt", "<?xml version='1.0'?><gexf/>", "only GraphML is read"),
        ("edges.txt", '{"nodes": [], "links": []}', "is JSON"),
        ("edges.txt", bz2.compress(b"1 2\n"), "packed with bzip2"),
        ("edges.txt", lzma.compress(b"1 2\n"), "packed with xz"),
        ("edges.txt", gzip.compress(b"1 2\n", mtime=0), "packed with gzip"),
        ("edges.txt", "1 2\n".encode("utf-16"), "not UTF-8 text: it is UTF-16"),
        ("edges.txt", "1 2\n".encode("utf-16-le"), "not UTF-8 text: it is binary, or UTF-16"),
        ("edges.txt", "é 2\n".encode("latin-1"), "not UTF-8 text"),
        ("edges.gml", "graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "not valid GML .*undefined node"),
        ("edges.sif", "1\tpp\t2\n2\tpp", "line 2: a SIF line .*cut off"),
        ("edges.sif", "1\tpp\t2\n2", "line 2: a SIF line .*cut off"),
        ("edges.mtx", BANNER + "2 3 1\n1 2 1\n", "2 × 3"),
        ("edges.mtx", BANNER + "2 2 1\n1 3 1\n", "not valid Matrix Market .*Line 3"),
        ("edges.mtx", BANNER + "2 2 1\n1 2 0,5\n", "line 3: ',' is not part of a number"),
        ("edges.mtx", BANNER + "2 2 1\n1 2 -1\n", "weight -1 .*weight.: .none"),
        ("edges.mtx", BANNER + "90000000 90000000 1\n1 2 1\n", "90,000,000 nodes, and the limit"),
        ("edges.mtx", BANNER + "9 9 900000000\n1 2 1\n", "900,000,000 edges, and the limit"),
        ("edges.npz", lambda path: np.savez(path, np.eye(2)), "no sparse matrix"),
        ("edges.npz", npz(indices=[7]), "not valid"),
        ("edges.npz", npz(data=np.array([{}])), "not valid .*allow_pickle"),
        ("edges.npz", npz(shape=(10**9, 10**9)), "nodes, and the limit"),
        ("subgraphs.gmt", "w\tna\t1\t2\nx\tn", "line 2: a GMT line .*cut off"),
        ("subgraphs.gmt", "w,na,1,2\n", "line 1: a GMT line .*separated by tabs"),
        ("features.emb", "4 2\n1 0 1\n2 0 1\n", "declares 4 rows, and has 2"),
        ("features.emb", "2 2\n1 0 1\n2 0", "line 3: .*declares 2.*cut off"),
        ("features.emb", "2 2\n1 0 1\n2 0 1 1\n", "line 3: the node '2' has 3 features"),
        ("features.emb", "4000000 4000\n1 0 1\n", "feature values, and the limit"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_dataset(write(tmp_path, {name: content}))


@pytest.mark.parametrize("what", ["nodes", "edges"])
@pytest.mark.parametrize("ending", ["xlsx", "parquet", "graphml", "gml", "sif", "mtx", "npz"])
def test_the_limits_hold_in_each_format(tmp_path, monkeypatch, ending, what):
    GRAPHS[ending](nx.complete_graph(11), write(tmp_path, {}) / f"graph.{ending}")
    monkeypatch.setitem(limits.LIMITS, what, (10, 1))
    with pytest.raises(InputError, match=rf"graph.{ending} has at least \d+ {what}, and the limit is 10"):
        load_dataset(tmp_path, edges=f"graph.{ending}")


@pytest.mark.parametrize(
    ("ending", "save"),
    [
        *(
            (ending, lambda path, ending=ending: TABLES[ending](LONG, path))
            for ending in ("xlsx", "parquet", "csv.zip")
        ),
        ("npz", lambda path: sp.save_npz(path, sp.csr_array(np.ones((300, 300))))),
        ("txt.gz", lambda path: path.write_bytes(gzip.compress(b"1 2\n" * 10_000) * 3)),
        ("gml.gz", lambda path: path.write_bytes(gzip.compress(b"graph [" + b" " * 200_000))),
    ],
)
def test_a_small_file_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch, ending, save):
    save(path := write(tmp_path, {}) / f"graph.{ending}")
    monkeypatch.setattr(limits, "FILE_BYTES", 100_000)
    assert path.stat().st_size < 50_000
    with pytest.raises(InputError, match=rf"graph.{ending} holds at least .* and the limit is 100,000"):
        load_dataset(tmp_path, edges=path)


def test_an_endless_line_is_refused_before_it_is_held(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 1000)
    with pytest.raises(InputError, match="has a line of over 1,000 bytes"):
        load_dataset(write(tmp_path, {"edges.txt": "1 2 " * 1000}))


LONG = pd.DataFrame({"source": ["a" * 1000] * 200, "target": "b"})


def test_word2vec_with_one_feature(tmp_path):
    text = "4 1\n1 0.5\n2 1.5\n3 2.5\n10 3.5\n"
    np.testing.assert_array_equal(load_dataset(write(tmp_path, {"features.txt": text})).features, FEATURES[:, :1])

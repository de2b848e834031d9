"""Each small dataset of tests/cases is read rightly, or is refused with an option that gets it read rightly."""

import re
import shlex
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import triu
from typer.testing import CliRunner

from isnn import InputError, load_dataset
from isnn.cli import app
from isnn.readers.dataset_files import InputFiles
from isnn.readers.options import CommandOptions

CASES = Path(__file__).parents[1] / "cases"
# The graph of every case, whatever it calls the nodes.
GRAPH = nx.Graph([(1, 2), (1, 3), (2, 3), (3, 4), (4, 5), (5, 6), (5, 7), (6, 7), (7, 8), (8, 1), (2, 6), (4, 8)])
USUAL = {
    **{"nodes": 8, "edges": 12, "weighted": False, "subgraphs": 8, "unlabelled": 0, "size": 2},
    **{"multilabel": False, "classes": ("immune", "repair"), "features": None},
}
CASES_OF_THREE = (
    *("adjacency-table", "covariate-blames-members", "ends-are-times", "more-patients-than-mutations"),
    *("mutation-without-gene", "negated-members", "place-hits-labels", "samples-by-genes"),
    *("symbols-in-later-columns", "term-names-the-sets", "two-account-columns"),
)
# What differs from the usual in a case's right result.
DIFFERENCES = {
    **{case: {"size": 3} for case in CASES_OF_THREE},
    "feature-gap-na": {"size": 3, "features": 2},
    "feature-identifier": {"size": 3, "features": 1},
    "label-not-available": {"size": 3, "unlabelled": 2},
    "all-members-isolated": {"nodes": 15},
    "bare-features-ogb": {"features": 3},
    "class-with-comma": {"classes": ("cancer", "cancer, benign", "other", "other, benign")},
    "cut-label": {"subgraphs": 24, "classes": ("immune", "rep", "repair")},
    "enrich-symbols": {"size": 3},
    "features-emb-ignored": {"features": 2},
    "gml-exponent-inline": {"weighted": True},
    "gmt-short-entrez": {"size": 3},
    "header-names-as-nodes": {"nodes": 7, "edges": 6, "subgraphs": 4, "classes": ("x", "y")},
    "label-lists": {"multilabel": True},
    "label-r-na": {"unlabelled": 2},
    "r-write-table-features": {"features": 2},
    "repeated-name": {"subgraphs": 7, "multilabel": True, "size": 4},
    "size-column-clusters": {"size": 3},
    "string-web-export": {"weighted": True},
    "word2vec-count-line": {"features": 2},
}
OPTIONS = {
    "all-members-isolated": {"unknown_nodes": "isolate"},
    "bare-features-ogb": {"edges": "edge.csv.gz", "features": "node-feat.csv.gz"},
    "covariate-blames-members": {"covariates": "age"},
    "covariate-spaced-numbers": {"covariates": "income"},
    "cx-network": {"edges": "net.cx"},
    "enrich-symbols": {"column": ["nodes=core_enrichment"]},
    "graphml-names-id": {"column": ["node=id"]},
    "netfile-counted": {"edges": "graph.net"},
    "opaque-edge-index": {"edges": "edge_index.npy"},
    "place-hits-labels": {"column": ["subgraph=1", "node=2", "subgraph=patient", "label=outcome"]},
    "two-account-columns": {"column": ["source=3", "target=5"]},
}
WARNINGS = {
    "all-members-isolated": "lacks 7 of 8 distinct members.*letter case",
    "cut-label": "line 24: the file ends in 'rep'.*cut off",
    "ends-are-times": "without weights.*'start'",
    "feature-gap-na": "1 gap, in 'constraint'",
    "feature-identifier": "left out 'identifier'",
    "float-ids-one-column": "'7151.0' is read as 7151",
    "idcolumn-transactions": "without weights.*'txId'",
    "label-not-available": r"'\[Not Available\]' is read as no label",
    "more-patients-than-mutations": "labels.tsv, line 10: .*'p8'.* 8 of its 10 names match 8 of the 8 subgraphs",
    "mutation-without-gene": "line 14: the member is missing",
    "two-account-columns": "without weights.*'Paid'",
    "unmapped-vlookup": "line 14: .*missing .'#N/A'",
    "label-r-na": "'NA' is read as no label",
    "pvalue-column": "without weights.*'pvalue'",
    "rowid-destination": "without weights.*'Id'",
    "some-names-with-hash": "'#2', '#5', '#8' are read as names",
    "timestamps-as-weights": "without weights.*'unixts'",
}
# The message of each case that is refused, and any option in it that gives the right result.
REFUSALS = {
    "bare-features-ogb": ("has no ids.*--format no-feature-ids", {"format": ["no-feature-ids"]}),
    "fourth-decimals": ("--column source=NAME --column target=NAME", {"column": ["source=1", "target=3"]}),
    "gmt": ("--format gmt", {"format": ["gmt"]}),
    "gmt-short-entrez": ("is a description.*--format gmt-no-descriptions", {"format": ["gmt-no-descriptions"]}),
    "label-two-spellings": ("line 6: the labels 'RÉPARATION' and .* differ only in letter case", None),
    "matrix-from-zero": ("first row is the node 0 or the node 1.*--format rows-from-0", {"format": ["rows-from-0"]}),
    "netfile-counted": ("is a Pajek file", None),
    "opaque-edge-index": ("is a NumPy array", None),
    "repeated-name": ("line 5: 'p1' is listed again.*--format merge-rows", {"format": ["merge-rows"]}),
    "sif": ("For SIF, give --format sif", {"format": ["sif"]}),
    "size-column-clusters": ("'Nodes', 'Node IDs' .*--column nodes=", {"column": ["nodes=Node IDs"]}),
    "stacked-commons": ("line 15: .*second table", None),
    "covariate-blames-members": ("labels.csv, line 5: .*'age'.*--missing -inf", {"missing": "-inf"}),
    "covariate-spaced-numbers": ("line 2: the value of 'income' '1 200,5' is not a number", None),
    "cx-network": ("is JSON.*GraphML", None),
    "ends-are-times": ("--column source=caller --column target=callee", {"column": ["source=caller", "target=callee"]}),
    "negated-members": ("--where 'qualifier!=NOT'", {"where": "qualifier!=NOT"}),
    "rounded-accounts": ("rounded to a few digits", None),
    "symbols-in-later-columns": (
        "--column source=source_genesymbol --column target=target_genesymbol",
        {"column": ["source=source_genesymbol", "target=target_genesymbol"]},
    ),
}


def read(case, **options):
    return InputFiles(CASES / case, CommandOptions.parse(options, "Options")).read_contents()


@pytest.mark.parametrize("case", sorted(path.name for path in CASES.iterdir()))
def test_case(case, caplog):
    options = OPTIONS.get(case, {})
    if case in REFUSALS:
        message, advised = REFUSALS[case]
        with pytest.raises(InputError, match=message):
            read(case, **options)
        if advised is None:
            return
        options = options | advised
        caplog.clear()
    contents = read(case, **options)
    found = {
        "nodes": len(contents.graph.node_ids),
        "edges": triu(contents.graph.adjacency).nnz,
        "weighted": bool((contents.graph.adjacency.data != 1).any()),
        "subgraphs": len(contents.subgraphs),
        "unlabelled": int((~contents.labels.any(axis=1)).sum()),
        "size": contents.members.sum(axis=1).max(),
        "multilabel": contents.labels.sum(axis=1).max() > 1,
        "classes": contents.classes,
        "features": None if contents.features is None else contents.features.shape[1],
    }
    assert found == USUAL | DIFFERENCES.get(case, {})
    assert re.search(WARNINGS[case], caplog.text) if case in WARNINGS else not caplog.text
    if found["nodes"] == 8:
        assert nx.is_isomorphic(nx.from_scipy_sparse_array(contents.graph.adjacency), GRAPH)
    if found["features"] == 2 and case != "feature-gap-na":
        np.testing.assert_allclose(contents.features, [[node / 10, node + 0.5] for node in range(1, 9)], rtol=1e-6)


def test_a_matrix_that_scipy_wrote_keeps_each_subgraphs_edges():
    contents = read("matrix-from-zero", format=["rows-from-0"])
    found = nx.from_scipy_sparse_array(contents.graph.adjacency)
    assert contents.graph.node_ids == tuple("01234567")
    assert nx.utils.edges_equal(found.edges, [(source - 1, target - 1) for source, target in GRAPH.edges])


def test_a_gml_weight_keeps_its_exponent():
    np.testing.assert_allclose(
        np.unique(read("gml-exponent-inline").graph.adjacency.data), [1e-5, 1e-3, 1e-2], rtol=1e-6
    )


def test_advice_is_spelled_as_its_reader_would_type_it():
    folder = CASES / "negated-members"
    refused = CliRunner().invoke(app, ["inspect", str(folder)])
    flags = shlex.split(re.search(r"as with (.*?)\. To", refused.stderr)[1])
    assert "min 3, mean 3, max 3" in CliRunner().invoke(app, ["inspect", str(folder), *flags]).stdout
    with pytest.raises(InputError, match=re.escape('with where=["qualifier!=NOT"]')) as error:
        load_dataset(folder)
    assert " --" not in str(error.value)
    assert load_dataset(folder, where=["qualifier!=NOT"]).members.nnz == 24

"""Matrices of subgraphs by nodes, and adjacency tables, as pandas and R write them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from reader_helpers import GENES, LABELS, LISTS, PATIENTS, patients_of, read_patients

from isnn import InputError
from isnn.readers.options import ReadOptions
from isnn.readers.subgraph_files import read_new_subgraphs

PRESENCE = pd.DataFrame(
    {name: [int(gene in genes) for gene in GENES] for name, (genes, _) in PATIENTS.items()}, GENES
).T
WEIGHTS = nx.to_pandas_adjacency(nx.path_graph(GENES)) * 0.5
WRITERS = {
    "pandas": lambda frame: frame.to_csv(),
    "named": lambda frame: frame.to_csv(index_label="name", sep="\t"),
    "unknown name": lambda frame: "My matrix\n\n" + frame.to_csv(index_label="thing"),
    "comment": lambda frame: frame.to_csv(index_label="#OTU ID", sep="\t"),
    "write.table": lambda frame: frame.to_csv(index_label=False, sep=" ", quoting=2),
    "booleans": lambda frame: frame.astype(bool).to_csv(),
    "decimal commas": lambda frame: frame.astype(float).to_csv(sep=";", decimal=","),
    "exponents": lambda frame: frame.astype(float).to_csv(float_format="%.18e"),
    "blanks": lambda frame: frame.replace(0, np.nan).to_csv(),
}


@pytest.mark.parametrize("frame", [PRESENCE, PRESENCE.T], ids=["subgraphs by nodes", "nodes by subgraphs"])
@pytest.mark.parametrize("writer", WRITERS)
def test_a_matrix_is_read_either_way_round(tmp_path, caplog, frame, writer):
    contents = read_patients(tmp_path, {"subgraphs.txt": WRITERS[writer](frame), "labels.csv": LABELS})
    assert patients_of(contents) == PATIENTS
    assert not caplog.text


@pytest.mark.parametrize("turned", [False, True])
def test_labels_and_covariates_may_stand_in_the_matrix(tmp_path, turned):
    frame = PRESENCE.assign(outcome=list("abab"), age=[41, 7, 60, 1])
    text = (frame.T if turned else frame).to_csv()
    options = {"column": "label=outcome", "covariates": "age"} if not turned else {"covariates": "age"}
    contents = read_patients(
        tmp_path, {"subgraphs.csv": text.replace("outcome", "label") if turned else text}, **options
    )
    assert patients_of(contents) == PATIENTS
    assert contents.covariates.values[:, 0].tolist() == [41, 7, 60, 1]


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    ("no", "yes", "condition"),
    [(0, 3.5, "value>0"), (0, -2, "value!=0"), ("WT", "MUT", "value!=WT"), ("", "Missense", "value!=")],
)
def test_other_values_need_the_condition_that_the_message_gives(tmp_path, turned, no, yes, condition):
    frame = PRESENCE.map(lambda flag: yes if flag else no)
    files = {"subgraphs.csv": (frame.T if turned else frame).to_csv(), "labels.csv": LABELS}
    with pytest.raises(InputError, match=f"line 2: this matrix has .*--where '{condition}'"):
        read_patients(tmp_path, files)
    assert patients_of(read_patients(tmp_path, files, where=condition)) == PATIENTS


def test_a_row_of_totals_is_left_out_by_the_condition_that_the_message_gives(tmp_path):
    files = {"subgraphs.csv": PRESENCE.to_csv(index_label="sample") + "Total,2,1,1,1,2\n", "labels.csv": LABELS}
    with pytest.raises(InputError, match="--where 'sample!=Total'"):
        read_patients(tmp_path, files)
    assert patients_of(read_patients(tmp_path, files, where="sample!=Total")) == PATIENTS


def test_a_gene_that_the_graph_lacks_is_an_unknown_member_and_an_outcome_is_none(tmp_path, caplog):
    frame = PRESENCE.assign(died=[1, 0, 1, 0])
    frame.insert(2, "KRAS", 1)
    contents = read_patients(tmp_path, {"subgraphs.csv": frame.to_csv(), "labels.csv": LABELS}, unknown_nodes="isolate")
    assert set(contents.graph.node_ids) == {*GENES, "KRAS"}
    assert "'died' are not nodes of the graph" in caplog.text


def test_columns_that_describe_the_genes_are_no_subgraphs(tmp_path):
    frame = PRESENCE.T.rename_axis("Hugo_Symbol")
    frame.insert(0, "Entrez_Gene_Id", range(7, 12))
    frame.insert(1, "Description", [f"gene {number}" for number in range(5)])
    assert patients_of(read_patients(tmp_path, {"subgraphs.csv": frame.to_csv(), "labels.csv": LABELS})) == PATIENTS


def test_the_genes_of_a_clinical_table_are_no_members(tmp_path):
    clinical = (1 - PRESENCE[["TP53", "ATM"]]).assign(label=list("abab")).to_csv(index_label="sample")
    members = LISTS.replace(",label", ",note")
    assert patients_of(read_patients(tmp_path, {"subgraphs.csv": members, "labels.csv": clinical})) == PATIENTS
    for text in (members, PRESENCE.to_csv(), PRESENCE.T.to_csv()):
        contents = read_patients(tmp_path, {"subgraphs.csv": text}, subgraphs=["labels.csv", "subgraphs.csv"])
        assert patients_of(contents) == PATIENTS
    with pytest.raises(InputError, match="--column nodes=altered"):
        text = PRESENCE.assign(altered=[genes for genes, _ in PATIENTS.values()]).to_csv(index_label="sample")
        read_patients(tmp_path, {"subgraphs.csv": text, "labels.csv": LABELS})


def test_a_matrix_that_has_nodes_on_both_sides_or_on_neither_is_refused(tmp_path):
    numbered = pd.DataFrame(PRESENCE.to_numpy(), columns=range(1, 6)).assign(label=list("abab"))
    files = {"edges.txt": "1 2\n2 3\n3 4\n4 5\n", "subgraphs.csv": numbered.drop(columns="label").to_csv()}
    with pytest.raises(InputError, match=r"Both the rows and the columns.*--column subgraph=subgraphs.csv:1"):
        read_patients(tmp_path, files)
    contents = read_patients(tmp_path, files | {"subgraphs.csv": numbered.to_csv()}, column="subgraph=subgraphs.csv:1")
    assert contents.members.toarray().tolist() == PRESENCE.to_numpy().tolist()
    with pytest.raises(InputError, match="neither its columns nor its rows are named after the graph's nodes"):
        read_patients(tmp_path, files | {"subgraphs.csv": PRESENCE.to_csv()})


def test_a_matrix_of_new_subgraphs(tmp_path):
    PRESENCE.T.to_csv(tmp_path / "new.csv")
    new = read_new_subgraphs(tmp_path / "new.csv", GENES, ReadOptions())
    assert [" ".join(subgraph.nodes) for subgraph in new] == [genes for genes, _ in PATIENTS.values()]


def adjacency(tmp_path, text, **options):
    graph = read_patients(tmp_path, {"edges.txt": text, "subgraphs.csv": LISTS}, **options).graph
    matrix = graph.adjacency if graph.arrows is None else graph.arrows
    return pd.DataFrame(matrix.toarray(), graph.node_ids, graph.node_ids).loc[GENES, GENES].to_numpy()


@pytest.mark.parametrize(
    "text",
    [
        *(write(WEIGHTS) for name, write in WRITERS.items() if name != "booleans"),
        WEIGHTS.to_csv(index=False),
        WEIGHTS[::-1].to_csv(),
        WEIGHTS.where(np.triu(WEIGHTS) > 0).to_csv(na_rep="NA"),
        WEIGHTS.rename(columns={"B2M": "B2M."}).to_csv(),
    ],
)
def test_an_adjacency_table_keeps_its_weights(tmp_path, text):
    np.testing.assert_array_equal(adjacency(tmp_path, text), WEIGHTS)


def test_an_adjacency_table_that_is_not_symmetric_is_directed_from_row_to_column(tmp_path):
    arrows = WEIGHTS.copy()
    arrows.loc["B2M", "TP53"] = 3
    np.testing.assert_array_equal(adjacency(tmp_path, arrows.to_csv()), arrows)


def test_correlations_need_a_threshold_and_a_cut_off_table_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"the weight '-0.1' .*--where 'value>0'"):
        adjacency(tmp_path, WEIGHTS.replace(0, -0.1).to_csv())
    np.testing.assert_array_equal(adjacency(tmp_path, WEIGHTS.replace(0, -0.1).to_csv(), where="value>0.3"), WEIGHTS)
    with pytest.raises(InputError, match="4 rows and 5 columns, and 'B2M' is not both a row and a column"):
        adjacency(tmp_path, WEIGHTS[:4].to_csv())

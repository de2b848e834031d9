"""Columns of the subgraphs' table that are covariates."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from user_helpers import run

from isnn import InputError, load_dataset, make_dataset
from isnn.data.dataset import read_prepared, write_prepared
from isnn.readers.covariates import Covariate, Covariates
from isnn.readers.members import Subgraph

CLEAN = "subgraph,nodes,label,split,age,sex\na,1 2,x,train,41.5,F\nb,2 3,y,train,,M\nc,3,x,train,7,\nd,1,y,val,60,F\n"
VALUES = [[41.5, 0], [np.nan, 1], [7, np.nan], [60, 0]]


def folder_of(folder, text):
    (folder / "edges.csv").write_text("source,target\n1,2\n2,3\n")
    (folder / "subgraphs.csv").write_text(text)
    return folder


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "Subgraph;Nodes;Label;Split;Age;SEX\na;1 2;x;train;41,5;f\nb;2 3;y;train;NA;M\n"
        "c;3;x;train;7;n/a\nd;1;y;val;60; F\n",
        "subgraph,node,label,split,age,sex\na,1,x,train,41.5,F\na,2,x,train,,\nb,2,y,train,,M\nb,3,y,train,,M\n"
        "c,3,x,train,7,?\nd,1,y,val,60,F\n",
    ],
)
def test_numbers_categories_and_gaps_as_users_write_them(tmp_path, text):
    covariates = load_dataset(folder_of(tmp_path, text), covariates="age, sex").covariates
    np.testing.assert_array_equal(covariates.values, VALUES)
    assert [column.categories for column in covariates.columns] == [None, ("f", "m")]


def test_python_objects_give_the_dataset_that_the_files_give_and_it_is_stored_whole(tmp_path):
    expected = load_dataset(folder_of(tmp_path, CLEAN), covariates=["age", "sex"])
    table = pd.read_csv(tmp_path / "subgraphs.csv", index_col="subgraph")
    table["nodes"] = table["nodes"].str.split()
    graph, rest = nx.path_graph(["1", "2", "3"]), {"labels": table["label"], "splits": table["split"]}
    by_name = make_dataset(graph, table["nodes"], covariates=table[["age", "sex"]].iloc[::-1], **rest)
    in_one_table = make_dataset(graph, table, covariates=["age", "sex"], **rest)
    write_prepared(tmp_path / "stored", expected)
    stored = read_prepared(tmp_path / "stored")
    del vars(stored)["sha256"]
    assert by_name.sha256 == in_one_table.sha256 == stored.sha256 == expected.sha256 != load_dataset(tmp_path).sha256


def test_pandas_can_mark_numbers_as_categories():
    table = pd.DataFrame({"site": pd.Categorical([3, 1, 3]), "dose": [3, 1, 3]})
    dataset = make_dataset(
        nx.path_graph(3), [[0], [1], [2]], list("xyx"), splits=["train"] * 2 + ["val"], covariates=table
    )
    assert dataset.covariates.is_category == (True, False)


def test_inspect_describes_them_and_names_the_option_for_unused_columns(tmp_path):
    folder_of(tmp_path, CLEAN)
    assert "'age', 'sex', which are not used; to use one, give --covariates NAME" in run("inspect", tmp_path).stdout
    output = run("inspect", tmp_path, "--covariates", "age,sex").stdout
    assert "age (numbers, 1 gap), sex (2 categories, 1 gap)" in output and "no role" not in output


MANY = "subgraph,nodes,label,age\n" + "".join(f"s{row},{1 + row % 3},{'xy'[row % 2]},{row}\n" for row in range(30))


@pytest.mark.parametrize(
    ("text", "names", "message"),
    [
        (CLEAN, "agee", "no column 'agee', to take as a covariate. Did you mean 'age'"),
        (CLEAN, "age,Label", "the column 'label' is read as the label, so it can't be a covariate"),
        (CLEAN, "split", "is read as the split"),
        (CLEAN.replace("41.5", "inf"), "age", "line 2: the value of 'age' 'inf' is infinite"),
        (MANY + "last,1,x,>89\n", "age", "line 32: the value of 'age' '>89' is not a number"),
        (CLEAN.replace("60", "about 60"), "age", "line 5: the value of 'age' 'about 60' is not a number"),
        ("subgraph,nodes,label,age\na,1,x,\nb,2,y,NA\n", "age", "has only gaps"),
        ("subgraph,node,label,vaf\na,1,x,0.1\na,2,x,0.4\nb,2,y,1\n", "vaf", "takes no values of single members"),
    ],
)
def test_refusals(tmp_path, text, names, message):
    assert message in run("inspect", folder_of(tmp_path, text), "--covariates", names, status=2).stderr


def test_values_of_members_are_refused_in_python_and_can_be_left_out_of_a_file(tmp_path):
    with pytest.raises(InputError, match="takes no values of single members"):
        make_dataset(nx.path_graph(3), [[0, 1], [2]], "xy", covariates={"vaf": [[0.1, 0.2], [0.3]]})
    folder_of(tmp_path, "subgraph,node,label,split,count\na,1,x,train,1\na,2,x,train,4\nb,2,y,train,1\nc,3,y,val,2\n")
    assert "--column ignore=count" in run("inspect", tmp_path, status=2).stderr
    assert load_dataset(tmp_path, column={"ignore": "count"}).members.nnz == 4
    assert load_dataset(tmp_path, format="no-member-values").members.nnz == 4


def with_ages(folder, ages):
    rows = (
        f'{row},{1 + row % 3},{"xy"[row % 2]},"{age}",{"val" if row == 3 else "train"}\n'
        for row, age in enumerate(ages)
    )
    return folder_of(folder, "subgraph,nodes,label,age,split\n" + "".join(rows))


@pytest.mark.parametrize(
    "ages",
    ["$12|$13|$14|", "12%|3%|4%|5%", "45 kg|50 kg|61 kg|--", "1'200|900|80|70", "1.2k|3.4k|5k|900", "41|50|60|old"],
)
def test_a_number_that_cannot_be_read_never_becomes_a_category(tmp_path, ages):
    with pytest.raises(InputError, match=r"the value of 'age' .* is not a number"):
        load_dataset(with_ages(tmp_path, ages.split("|")), covariates="age")


@pytest.mark.parametrize("ages", ["1|2|3|3a", "18-25|26-35|36-45|46+", "3G|4G|5G|2G", "101|102|103|A07"])
def test_stages_ranges_and_codes_are_categories(tmp_path, ages):
    covariates = load_dataset(with_ages(tmp_path, ages.split("|")), covariates="age").covariates
    assert len(covariates.columns[0].categories) == 4


def test_the_users_word_for_a_gap_is_stored_and_holds_for_new_subgraphs(tmp_path):
    dataset = load_dataset(with_ages(tmp_path, [41, "-999.0", "[Not Available]", 7]), covariates="age", missing=[-999])
    np.testing.assert_array_equal(dataset.covariates.values[:, 0], [41, np.nan, np.nan, 7])
    write_prepared(tmp_path / "stored", dataset)
    new = [Subgraph(age, "new", other_columns={"age": age}) for age in ("-999", "5")]
    np.testing.assert_array_equal(read_prepared(tmp_path / "stored").covariates.of_new(new, "")[:, 0], [np.nan, 5])


def test_a_category_that_a_model_knows_is_no_gap():
    covariates = Covariates((Covariate(name="race", categories=("asian", "unknown")),), np.zeros((0, 1)))
    new = [Subgraph(race, "new", other_columns={"race": race}) for race in ("Unknown", "NA")]
    np.testing.assert_array_equal(covariates.of_new(new, "")[:, 0], [1, np.nan])

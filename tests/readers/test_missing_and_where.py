"""A missing value means the same in every part of a dataset, and `where` keeps rows."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from helpers import plan_of
from reader_helpers import GENE_EDGES, GENES, LABELS, LISTS, PATIENTS, mutations, patients_of, read_patients

from isnn import InputError, load_dataset, make_dataset
from isnn.data.dataset import read_prepared
from isnn.readers import frames
from isnn.study.prepare import prepare

NEVER_NAMES = [
    "[Not Available]",
    "not reported",
    "NOT_APPLICABLE",
    "N.A.",
    "n/a",
    "#N/A",
    "NULL",
    "--",
    "'--",
    "\u2014",
]


@pytest.mark.parametrize(("word", "options"), [*((word, {}) for word in NEVER_NAMES), ("-999.0", {"missing": "-999"})])
def test_a_word_is_missing_in_every_part(tmp_path, word, options):
    files = {
        "edges.csv": f"{GENE_EDGES}TP53,{word}\n",
        "memberships.csv": mutations("{},{}", "sample,gene\n") + f"p1,{word}\np4,ATM\n{word},SET\n",
        "labels.csv": f"sample,label,age,group\np0,a,1,g\np1,b,{word},{word}\np2,a,3,g\np3,b,4,h\np4,{word},5,h\n",
        "features.csv": f"gene,x\nTP53,1\nMDM2,{word}\nATM,2\nSET,3\nB2M,6\n",
    }
    contents = read_patients(tmp_path, files, covariates="age", **options)
    assert patients_of(contents) == PATIENTS | {"p4": ("ATM", "")}
    assert dict(zip(contents.graph.node_ids, contents.features[:, 0], strict=True)) == dict(
        zip(GENES, [1, 3, 2, 3, 6], strict=True)
    )
    np.testing.assert_array_equal(contents.covariates.values[:, 0], [1, np.nan, 3, 4, 5])
    assert contents.subgraphs[1].group is None


@pytest.mark.parametrize("word", ["Unknown", "[Discrepancy]", "-", "?", "NA", "null", "Not available."])
def test_a_new_spelling_of_unknown_is_no_class_and_no_member(tmp_path, word):
    contents = read_patients(tmp_path, {"subgraphs.csv": f"{LISTS}p4,ATM,{word}\np5,{word},a\n"})
    assert (patients_of(contents), contents.emptied) == (PATIENTS | {"p4": ("ATM", "")}, 1)


def test_unk_is_a_gene_as_an_id_and_no_class(tmp_path):
    files = {"edges.csv": GENE_EDGES + "ATM,UNK\n", "subgraphs.csv": LISTS + "p4,ATM,UNK\n"}
    contents = read_patients(tmp_path, files)
    assert ("UNK" in contents.graph.node_ids, contents.classes) == (True, ("a", "b"))


def test_a_word_that_is_a_node_is_a_member(tmp_path):
    files = {"edges.csv": GENE_EDGES + "ATM,unknown\n", "subgraphs.csv": LISTS + "p4,unknown ATM,a\n"}
    assert patients_of(read_patients(tmp_path, files))["p4"] == ("unknown ATM", "a")
    assert patients_of(read_patients(tmp_path, files, missing="unknown"))["p4"] == ("ATM", "a")


@pytest.mark.parametrize("options", [{"missing": "None"}, {"format": "na-missing"}])
def test_none_can_be_declared_missing(tmp_path, options):
    assert read_patients(tmp_path, {"subgraphs.csv": LISTS + "p4,ATM,None\n"}, **options).classes == ("a", "b")


def test_gaps_in_python_objects():
    features = pd.DataFrame({"x": [1, None, 5]}, index=["a", "b", "c"])
    splits = ["train", "train", "val", None]
    dataset = make_dataset(
        nx.path_graph("abc"),
        [["a"], ["b"], ["c"], ["a", "b"]],
        [0, 1, 0, -1],
        splits=splits,
        features=features,
        missing=[-1],
    )
    assert (dataset.classes, dataset.features[:, 0].tolist()) == (("0", "1"), [1, 3, 5])


FEATURES = "gene,entrez,chr,x,y\n" + "".join(
    f"{gene},{100 + n},{'1X2Y3'[n]},{n},{2 * n}\n" for n, gene in enumerate(GENES)
)


@pytest.mark.parametrize("column", [["feature=x", "feature=y"], ["ignore=chr", "ignore=features:2"]])
def test_features_are_named_or_left_out(tmp_path, column):
    files = {"subgraphs.csv": LISTS, "features.csv": FEATURES}
    with pytest.raises(InputError, match=r"line 3: the value of 'chr' 'X' is not a number.*--column ignore="):
        read_patients(tmp_path, files)
    contents = read_patients(tmp_path, files, column=column)
    assert contents.features.tolist() == [
        [GENES.index(gene), 2 * GENES.index(gene)] for gene in contents.graph.node_ids
    ]


def test_a_node_with_no_features_gets_their_means_on_request(tmp_path):
    files = {"subgraphs.csv": LISTS, "features.csv": FEATURES.replace("B2M", "KRAS")}
    with pytest.raises(
        InputError, match=r"'B2M'. 4 of its 5 rows match 4 of the graph's 5 nodes.*--unknown-nodes drop"
    ):
        read_patients(tmp_path, files, column="feature=x")
    contents = read_patients(tmp_path, files, column="feature=x", unknown_nodes="drop")
    assert contents.features[contents.graph.node_ids.index("B2M")].tolist() == [1.5]


@pytest.mark.parametrize(
    "where",
    [
        *(["kind=pp", "kind=pd"], ["kind!=genetic", "kind!="], ["score>=700"], ["score>100", "score<950"]),
        *(["edges:4==700.0", "edges.csv:score=900"], {"Kind": ["PP", "pd"]}),
    ],
)
@pytest.mark.parametrize("block", [1, 500])
def test_where_keeps_the_rows_that_pandas_keeps(tmp_path, monkeypatch, where, block):
    monkeypatch.setattr(frames, "SMALL_FRAME", block)
    text = "source,target,kind,score\nTP53,MDM2,pp,900\nTP53,KRAS,genetic,100\nMDM2,ATM,pd,700\n"
    text += "ATM,B2M,NA,\nATM,SET,pp,900\nSET,B2M,pp,700\n"
    graph = read_patients(tmp_path, {"edges.csv": text, "subgraphs.csv": LISTS}, where=where).graph
    kept = nx.from_pandas_edgelist(pd.read_csv(tmp_path / "edges.csv").query("score >= 700"), edge_attr="score")
    np.testing.assert_array_equal(graph.adjacency.toarray(), nx.to_numpy_array(kept, graph.node_ids, weight="score"))


def test_a_subgraph_goes_with_all_its_rows_in_either_file(tmp_path, caplog):
    members = mutations("{},{},missense", "sample,gene,effect\n") + "p1,TP53,silent\np4,ATM,silent\np5,SET,missense\n"
    labels = LABELS.replace("\n", ",primary\n").replace("label,primary", "label,type") + "p4,a,primary\np5,b,relapse\n"
    contents = read_patients(
        tmp_path, {"memberships.csv": members, "labels.csv": labels}, where=["effect!=silent", "type=primary"]
    )
    assert (patients_of(contents), caplog.text) == (PATIENTS, "")


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("label", "expected COLUMN=VALUE"),
        ("label>a", "compares numbers"),
        ("label>1", "line 2: the value of 'label' 'a' is not a number"),
        ("lable=a", "no column 'lable' .* Did you mean 'label'"),
        ("label=z", "no row meets --where label=z. It has values such as 'a', 'b'"),
        ("3=a", "needs its file's name before it"),
    ],
)
def test_a_bad_condition(tmp_path, where, message):
    with pytest.raises(InputError, match=message):
        read_patients(tmp_path, {"subgraphs.csv": LISTS}, where=where)


@pytest.mark.parametrize(
    ("name", "yes", "no", "condition"),
    [
        ("mutated", "1", "0", "mutated>0"),
        ("tpm", "3.5", "0.0", "tpm>0"),
        ("status", "present", "absent", "status!=absent"),
        ("excluded", "False", "True", "excluded!=True"),
        ("excluded", "", "x", "excluded!=x"),
        ("seen", "Y", "N", "seen!=N"),
        ("relation", "enables", "NOT|enables", "relation!=NOT|enables"),
    ],
)
def test_a_column_that_may_mark_a_member_as_absent_is_refused_until_it_is_explained(tmp_path, name, yes, no, condition):
    files = {"subgraphs.csv": mutations("{},{},{}," + yes, f"sample,gene,label,{name}\n") + f"p1,TP53,b,{no}\n"}
    with pytest.raises(InputError) as error:
        read_patients(tmp_path, files)
    assert f"--where '{condition}'" in str(error.value)
    assert patients_of(read_patients(tmp_path, files, where=condition)) == PATIENTS
    assert patients_of(read_patients(tmp_path, files, column=f"ignore={name}"))["p1"] == ("ATM TP53", "b")


def test_a_flag_of_the_whole_subgraph_marks_nothing_and_one_of_an_edge_may(tmp_path):
    text = mutations("{0},{1},{2},{2}", "sample,gene,label,smoker\n").replace("a,a", "a,0").replace("b,b", "b,1")
    assert patients_of(read_patients(tmp_path, {"subgraphs.csv": text})) == PATIENTS
    edges = GENE_EDGES.replace("\n", ",false\n").replace("target,false", "target,negative") + "TP53,SET,true\n"
    with pytest.raises(InputError, match="--where 'negative!=true'"):
        read_patients(tmp_path, {"edges.csv": edges, "subgraphs.csv": text})


def test_the_workflows_config_takes_both_options(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (
        "subgraph,nodes,label,split\np0,TP53,a,train\np1,ATM,b,train\np2,SET,a,val\np3,B2M,c,train\np4,MDM2,9,train\n"
    )
    read_patients(tmp_path, {"subgraphs.csv": text})
    options = {"missing": 9, "where": {"label": ["a", "b", 9]}}
    planned = plan_of(datasets="own", dataset_settings={"own": {"path": ".", **options}}).datasets["own"]
    prepare(type(planned).model_validate_json(planned.model_dump_json()), planned.dataset_file)
    dataset = read_prepared(planned.dataset_file)
    assert (dataset.classes, len(dataset.subgraph_ids)) == (("a", "b"), 4)
    assert dataset.sha256 == load_dataset(tmp_path, **options).sha256

"""Files as R, pandas, spreadsheets and databases write them are read rightly, or the doubt is named."""

import logging
import re

import numpy as np
import pytest
from reader_helpers import EDGES, FEATURES, SUBGRAPHS, assert_clean, write

from isnn import InputError, load_dataset
from isnn.readers.dataset_files import InputFiles
from isnn.readers.options import ReadOptions


@pytest.fixture
def warnings(caplog):
    caplog.set_level(logging.WARNING)
    return caplog


def assert_warned(warnings, pattern):
    assert re.search(pattern, warnings.text) if pattern else not warnings.text


def numbered(form, header=""):
    """The clean edges, each line written by a format of its row number, its source and its target."""
    return header + "".join(form.format(row, *line.split()) + "\n" for row, line in enumerate(EDGES.splitlines(), 1))


@pytest.mark.parametrize(
    ("text", "column"),
    [
        (numbered('"{}",{},{}', '"","a","b"\n'), None),
        (numbered("{},{},{}", ",0,1\n"), None),
        (numbered("{0},{0},{1},{2}", ",Unnamed: 0,a,b\n"), None),
        (numbered('"{}" {} {}', '"V1" "V2"\n'), None),
        (numbered("{}\t{}\t{}", "from\tto\n"), None),
        (numbered('"{}" {} {}'), None),
        (numbered('"{0}7" {1} {2}'), None),
        (numbered("{},{},{}", "#,source,target\n"), None),
        (numbered("{1}\t{2}", "# Nodes: 4\n# FromNodeId\tToNodeId\n"), None),
        (numbered("{1}.0,{2}"), None),
        (numbered(",{1},{2}"), None),
        (numbered("{1},{2}", "X1,X2\n"), None),
        (numbered("{1},{2}", "left,right\n"), None),
        (numbered("{1},{2},1", "left,right,weight\n"), None),
        (numbered("{1},x,{2}", "Account,Bank,Account\n"), {"source": "Account", "target": "Account.1"}),
        (numbered("{1},x,{2}", "Export\nAccount,Bank,Account\n"), {"source": 1, "target": 3}),
        pytest.param("%\n \n" * 2000 + EDGES, None, id="long comments"),
        (numbered("{1}|{2}", "source|target\n"), None),
        (numbered("{0},{1},{2}", "Id,Source,Destination\n"), None),
        (numbered("{1},{2},0.0{0}", "gene_x,gene_y,pvalue\n"), None),
        ("source,target,weight\n" + numbered("{1},{2},1") + "1,3,0\n", None),
        (numbered("{1}\t{2}\t0.{0}\t1", "My export\n\n#node1\tnode2\tfusion\tcombined_score\n#\n"), None),
        ("source,target\n1,2\n2,3\nsource,target\n3,10\n10,10\n", None),
        ("u,v,w\n1,2,1\n2,3,1\nu,v,w\n3,10,1\n10,10,1\n", None),
        (numbered('{1},{2},"two\nlines"', "source,target,note\n"), None),
        (numbered("x,{2},{1},-{0}", "kind,Bait,Prey,score\n"), ["source=bait", "target=prey", "weight=none"]),
        (numbered("{0} {0} {1} {2}"), {"source": 3, "target": 4}),
        (numbered("{1},{2}", "source,target\n"), {"source": 1, "target": 2}),
        (numbered("{1} {2} binds"), {"weight": None}),
        (numbered("{1},{2}", "0,1\n"), {"source": 0, "target": 1}),
    ],
)
def test_edge_tables_with_more_than_edges(tmp_path, text, column):
    assert_clean(load_dataset(write(tmp_path, {"edges.txt": text}), column=column))


NODE_SETS = "subgraph,node,label,split\nw,{0},a,train\nx,{1},b,train\ny,{0},b,val\n"


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("a b\nb c\nu v\nx y\n", "a b|b c|u v|x y"),
        ("0 1\n1 2\n", "0 1|1 2"),
        ("0,1\n5,6\n", "0 1|5 6"),
        ("#a,#b\n#b,#c\n", "#a #b|#b #c"),
        ("source,target\n#a,b\n#c,b\n", "#a b|#c b"),
        ('x,y\ny,z\n"#a",y\n', "x y|y z|#a y"),
        ("b c\n%C3%81ed b\n", "b c|%C3%81ed b"),
        ("%a b\nb c\nc d\n", "%a b|b c|c d"),
        ("1e+05 7\n100000 8\n", "100000 7|100000 8"),
        ("1.0 2.0\n2.0 3.0\n", "1.0 2.0|2.0 3.0"),
        ("1.1 1.10\n1.10 007\n007 7\n", "1.1 1.10|1.10 007|007 7"),
        ("é b\ne\u0301 c\n", "é b|é c"),
        ("2 3\n3 02\n", "2 3|3 02"),
        ('"V1","V2"\n"a","b"\n"b","c"\n', "a b|b c"),
    ],
)
def test_rows_that_look_like_headers_or_comments(tmp_path, text, edges):
    pairs = [edge.split() for edge in edges.split("|")]
    dataset = load_dataset(write(tmp_path, {"edges.txt": text, "subgraphs.csv": NODE_SETS.format(*pairs[0])}))
    found = {
        frozenset(dataset.node_ids[end] for end in ends) for ends in zip(*dataset.adjacency.nonzero(), strict=True)
    }
    assert found == set(map(frozenset, pairs))


BIOGRID = (
    "#BioGRID Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B\tOfficial Symbol Interactor A\t"
    'Official Symbol Interactor B\tScore\tQualifications\n7\t1\t2\tA\tB\t-\t"a stray quote\n8\t2\t-\tB\tC\t0.5\t-\n'
)


@pytest.mark.parametrize(("members", "node_ids"), [("12", ("1", "2")), ("AC", ("A", "B", "C"))])
def test_biogrid_is_read_with_the_kind_of_id_that_the_subgraphs_use(tmp_path, members, node_ids):
    dataset = load_dataset(write(tmp_path, {"edges.txt": BIOGRID, "subgraphs.csv": NODE_SETS.format(*members)}))
    assert (dataset.node_ids, dataset.summary()["weighted"]) == (node_ids, False)


def test_strings_download(tmp_path):
    text = "protein1 protein2 fusion combined_score\n9606.A 9606.B 0 155\n9606.B 9606.A 0 155\n"
    dataset = load_dataset(write(tmp_path, {"edges.txt": text, "subgraphs.csv": NODE_SETS.format("9606.A", "9606.B")}))
    assert dataset.adjacency.toarray().tolist() == [[0, 155], [155, 0]]


ROWS = [("w", "1 2", "a", "train"), ("x", "3", "b", "train"), ("y", "2 10", "a", "val"), ("z", "3 10", "b", "test")]


def rows(header, form):
    return header + "".join(form.format(*row, n=n, half=(n + 1) // 2) + "\n" for n, row in enumerate(ROWS, 1))


BY_PLACE = ["subgraph=1", "nodes=2", "label=3", "split=4"]
MEMBERS = rows("subgraph,nodes\n", "{},{}")


@pytest.mark.parametrize(
    ("files", "column"),
    [
        ({"subgraphs.txt": rows('"name" "nodes" "label" "split"\n', '"{n}" "{}" "{}" "{}" "{}"')}, None),
        ({"subgraphs.txt": rows('"nodes" "label" "split"\n', '"{}" "{}" "{}" "{}"')}, None),
        ({"subgraphs.csv": rows(",nodes,label,split\n", "{},{},{},{}")}, None),
        ({"subgraphs.csv": rows("name,nodes,label,split\n", "{n},{},{},{},{}")}, None),
        ({"subgraphs.csv": rows("#subgraph,nodes,label,split\n", "{},{},{},{}")}, None),
        ({"subgraphs.csv": rows("sample,id,nodes,label,split\n", "s{half},{},{},{},{}")}, None),
        ({"subgraphs.csv": MEMBERS, "labels.csv": rows(",label,split\n", "{0},{2},{3}")}, None),
        ({"subgraphs.csv": MEMBERS, "labels.csv": rows("group,name,label,split\n", "g{n},{0},{2},{3}")}, None),
        (
            {"subgraphs.csv": MEMBERS, "labels.csv": rows("", "{0},{2},{3}")},
            ["subgraph=1", "label=2", "split=3"],
        ),
        (
            {
                "subgraphs.csv": rows("Set,Gene IDs,category\n", "{},{},c{n}"),
                "labels.csv": rows("pathway,topic,part,cv\n", "{0},{2},{3},{half}"),
            },
            {"subgraph": ["Set", "pathway"], "nodes": "gene ids", "label": "topic", "split": "part", "fold": "cv"},
        ),
        (
            {
                "subgraphs.gmt": "w\t\t1\t2\t\t\nx\tna\t3\ny\ta, b\t2,1.0\t10,0.5\nz\tna\t3.0\t1e+01\n",
                "labels.csv": rows("id,label,split\n", "{0},{2},{3}"),
            },
            None,
        ),
    ],
)
def test_subgraph_tables_keep_their_names(tmp_path, files, column):
    dataset = load_dataset(write(tmp_path, files), column=column)
    assert_clean(dataset)
    assert dataset.subgraph_ids == tuple("wxyz")


def test_tables_that_r_numbered_are_joined_on_their_row_names(tmp_path):
    files = {
        "subgraphs.csv": rows('"","nodes"\n', '"{n}","{1}"'),
        "labels.csv": rows('"","y","split"\n', '"{n}",{2},{3}'),
    }
    assert_clean(load_dataset(write(tmp_path, files)))


@pytest.mark.parametrize(
    "cell", ["['1', '2']", '[""1"", ""2""]', "c(1, 2)", "{1, 2}", "[1 2]", "[np.int64(1), 2]", "1;2;"]
)
def test_lists_of_nodes(tmp_path, cell):
    text = rows("id,nodes,label,split\n", "{},{},{},{}").replace("1 2", f'"{cell}"').replace(",3,", ",['3'],")
    assert_clean(load_dataset(write(tmp_path, {"subgraphs.csv": text})))


@pytest.mark.parametrize(
    ("cells", "labels", "warning"),
    [
        (["a", "b", 'c("a", "b")'], "a/b/a+b", None),
        (["['a' 'c d']", "['a']", "[]"], "a+c d/a/", None),
        (["[1, 0, 0]", "[0, 1, 1]", "[0, 1, 0]"], "0/1+2/1", None),
        (["[2]", "[3, 4]", "[2, 3]"], "2/3+4/2+3", None),
        (["[0,10]", "(10,20]", "(20,30]"], "[0,10]/(10,20]/(20,30]", None),
        (["flu", "diabetes, type 2", "flu"], "flu/diabetes, type 2/flu", None),
        (["a", "b", "c;d"], "a/b/c;d", None),
        (["é a", "b", "e\u0301\xa0a"], "é a/b/é a", "two ways"),
        (["a", "b", "\uff41"], "a/b/a", "two ways"),
        (["0", "1", "1.0"], "0/1/1", "two ways"),
        (["0.0", "1.0", "NaN"], "0.0/1.0/", "'NaN' is read as no label"),
        (["a", "b", "none"], "a/b/none", None),
    ],
)
def test_label_cells(tmp_path, warnings, cells, labels, warning):
    lines = [f"{node}\t{cell}\ttrain\n" for node, cell in zip("123", cells, strict=True)]
    if labels.endswith("/"):
        lines[2] = lines[2].replace("train", "NA")
    text = f"nodes\tlabel\tsplit\n{''.join(lines)}10\t{cells[0]}\tval\n"
    dataset = load_dataset(write(tmp_path, {"subgraphs.tsv": text}))
    assert "/".join("+".join(np.array(dataset.classes)[row]) for row in dataset.labels[:3]) == labels
    assert_warned(warnings, warning)


def test_a_quoted_na_is_a_class(tmp_path):
    text = 'nodes,label,split\n1,"EU",train\n2,"NA",train\n3,"AS",train\n10,"EU",val\n'
    assert load_dataset(write(tmp_path, {"subgraphs.csv": text})).classes == ("AS", "EU", "NA")


def test_a_class_may_be_called_like_a_column(tmp_path):
    dataset = load_dataset(write(tmp_path, {"subgraphs.pth": SUBGRAPHS.replace("b", "genes")}))
    assert (dataset.classes, len(dataset.subgraph_ids)) == (("a", "genes"), 4)


def feature_rows(header, form):
    pairs = zip(("1", "2", "3", "10"), FEATURES.tolist(), strict=True)
    return header + "".join(form.format(node, *values, n=n) + "\n" for n, (node, values) in enumerate(pairs, 1))


@pytest.mark.parametrize(
    ("text", "column"),
    [
        (feature_rows('"","node","a","b"\n', '"{n}",{},{},{}'), None),
        (feature_rows('"a" "b"\n', '"{}" {} {}'), None),
        (feature_rows("node,symbol,x,y\n", "{},G{n},{},{}"), None),
        (feature_rows(",name,x,y\n", "{},G{n},{},{}"), None),
        (feature_rows("0,1,2\n", "{},{},{}"), None),
        (feature_rows("#x,node,y\n", "{1},{0},{2}"), None),
        (feature_rows("", "{}.0 {} {}"), None),
        (feature_rows("x,y,Entrez\n", "{1},{2},{0}"), ["node=entrez"]),
        (feature_rows("", "{1},{2},{0}"), ["node=3"]),
    ],
)
def test_feature_tables_with_row_names(tmp_path, text, column):
    dataset = load_dataset(write(tmp_path, {"features.txt": text}), column=column)
    np.testing.assert_array_equal(dataset.features, FEATURES)


@pytest.mark.parametrize(
    ("files", "message", "advised"),
    [
        ({"edges.txt": numbered("{},{},{},1")}, '"source": "NAME"', {"column": {"source": 2, "target": 3}}),
        ({"edges.txt": numbered("{1},{2}", "0,1\n")}, None, {"column": {"source": "0", "target": "1"}}),
        ({"edges.txt": numbered("{1} {2} binds")}, '"source": "NAME"', {"column": ["source=1", "target=2", "weight="]}),
        ({"edges.txt": numbered("{1} binds {2}")}, None, {"format": "sif"}),
        ({"edges.txt": numbered("{1} {2} 108204096{0}")}, None, {"column": {"weight": "none"}}),
        ({"edges.txt": numbered("{} {} {}") + "5 2 1\n"}, None, {"column": {"source": 2, "target": 3}}),
        ({"edges.txt": "#my graph\n" + EDGES + "#1 3\n"}, None, {"format": "hash-comments"}),
        ({"edges.csv": numbered("{},{},{}", "id,from,to\n") + "#5,1,3\n"}, None, {"format": "hash-comments"}),
        ({"edges.csv": numbered("#{},{},{}", "rank,from,to\n")}, None, {"format": "hash-ids"}),
        ({"subgraphs.csv": rows("y,nodes,set\n", "{2},{1},{3}") + "#a,1,val\n"}, None, {"format": "hash-comments"}),
        ({"edges.txt": numbered("{1} {2} 1") + "2 1 0.5\n"}, None, {"repeats": "max"}),
        ({"edges.csv": numbered("e{},{},{}", "from,to\n")}, None, {"format": "row-names"}),
        ({"edges.csv": numbered("{1},{2}") + ",3\n"}, None, {"format": "na-missing"}),
        ({"edges.txt": numbered("{1} {2} 1") + "1 3 NaN\n"}, None, {"where": ["edges.txt:3!="]}),
        ({"edges.txt": EDGES + "4 4\nTotal 4\n"}, "edges.txt:1!=Total", {"where": ["edges:1!=Total", "edges:1!=4"]}),
        ({"edges.txt": EDGES + "1 NA\nNaN 2\n"}, None, {"missing": ["NA"]}),
        (
            {"edges.txt": "Version 2\nsource target\n" + EDGES},
            None,
            {"column": {"source": "source", "target": "target"}},
        ),
        ({"subgraphs.txt": rows("", "{0}\t{1}\t{2}\t{3}")}, "numbers from 1", {"column": BY_PLACE}),
        ({"subgraphs.csv": rows("nodes,list,y,set\n", "1,{1},{2},{3}")}, None, {"column": {"nodes": "list"}}),
        ({"subgraphs.csv": rows("nodes,class,y,set\n", "{1},{2},c,{3}")}, '"label"', {"column": {"label": "class"}}),
    ],
)
def test_the_option_in_a_refusal_gives_the_right_data(tmp_path, files, message, advised):
    with pytest.raises(InputError, match=message or re.escape(ReadOptions().spell(**advised))):
        load_dataset(write(tmp_path, files))
    assert_clean(load_dataset(tmp_path, **advised))


@pytest.mark.parametrize(
    ("cells", "word", "labels"),
    [
        (["a", "b", "a;b"], "split-labels", "a/b/a+b"),
        (["a;c", "b;c", "a;b"], "split-labels", "a+c/b+c/a+b"),
        (["a", "b", "a, b"], "exact-labels", "a/b/a, b"),
        (["C", "c", "d"], "exact-labels", "C/c/d"),
        (["EU", "AS", "NA"], "na-text", "EU/AS/NA"),
        (["eu", "as", "NA"], "na-text", "eu/as/NA"),
        (["+", "++", "-"], "na-text", "+/++/-"),
        (["Mild", "Severe", "None"], "na-text", "Mild/Severe/None"),
    ],
)
def test_labels_with_two_readings_need_a_word(tmp_path, cells, word, labels):
    lines = "".join(f"{node}\t{cell}\ttrain\n" for node, cell in zip("123", cells, strict=True))
    write(tmp_path, {"subgraphs.tsv": f"nodes\tlabel\tsplit\n{lines}10\t{cells[0]}\tval\n"})
    with pytest.raises(InputError, match=f'format="{word}"'):
        load_dataset(tmp_path)
    dataset = load_dataset(tmp_path, format=word)
    assert "/".join("+".join(np.array(dataset.classes)[row]) for row in dataset.labels[:3]) == labels


@pytest.mark.parametrize(
    ("text", "advised", "members"),
    [
        ("id,node,label\n1,1,a\n2,2,a\n3,3,b\n", {"column": {"subgraph": "id"}}, "1/2/3"),
        ("name,gene,label\nr1,1,a\nr2,2,a\n", {"column": {"subgraph": "none"}}, "1 2"),
        ("nodes,label\n1,2,a\n3,10,b\n", {"format": "row-names"}, "2/10"),
        ("id,nodes,label\n1,1,2,a\n2,3,10,b\n", {"format": "row-names"}, "2/10"),
    ],
)
def test_numbers_that_may_count_the_rows_need_an_option(tmp_path, text, advised, members):
    write(tmp_path, {"subgraphs.csv": text})
    with pytest.raises(InputError, match=re.escape(ReadOptions().spell(**advised))):
        load_dataset(tmp_path)
    subgraphs = InputFiles(tmp_path, ReadOptions(**advised)).read_contents().subgraphs
    assert "/".join(" ".join(subgraph.nodes) for subgraph in subgraphs) == members


def test_an_unknown_id_with_a_hyphen_is_no_list(tmp_path):
    write(tmp_path, {"subgraphs.csv": "id,genes,label\nw,2,a\nw,NKX2-1,a\nx,3,b\n"})
    subgraphs = InputFiles(tmp_path, ReadOptions(unknown_nodes="drop")).read_contents().subgraphs
    assert [list(row.nodes) for row in subgraphs] == [["2"], ["3"]]


def test_each_row_keeps_its_fold_its_group_and_its_other_cells(tmp_path):
    text = "id,node,label,fold,group,age,score\nw,1,a,0,g,31,1\nw,2,a,0,g,31,2\nx,3,b,1,,,5\n"
    subgraphs = InputFiles(write(tmp_path, {"subgraphs.csv": text}), ReadOptions()).read_contents().subgraphs
    assert [(row.fold, row.group, row.other_columns) for row in subgraphs] == [
        ("0", "g", {"age": "31", "score": None}),
        ("1", None, {"age": "", "score": "5"}),
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"edges.txt": "1 2\n2 3\nsource target\n3 10\n"}, "line 2: '2 3' looks like data, but it is above the header"),
        ({"edges.txt": "u v\nv w\n"}, "The header's 'v' is also among the nodes"),
        ({"edges.txt": "10 10 4\n" + EDGES}, "numbers of nodes and edges"),
        ({"edges.txt": numbered("{1} {2} {0}") + "1 3 5\n"}, "looks like times or row numbers"),
        (
            {"edges.csv": "source,target\na,b\nb,c\n\nId,Label\na,A\n"},
            "line 5: 'Id', 'Label' looks like a second header",
        ),
        ({"edges.csv": "source,target\na,b\nFrom,To\nb,c\n"}, "line 3: 'From', 'To' looks like a second header"),
        ({"edges.csv": "source,target\na,b\nb,UNKNOWN\n"}, "line 3: 'UNKNOWN' may be an id, or a missing value"),
        ({"edges.csv": "source,source,target\n1,a,b\n2,b,c\n"}, "ends of an edge"),
        ({"subgraphs.csv": rows("id,pathway,node\n", "{n},p{half},1")}, "may only number the rows"),
        ({"edges.txt": EDGES + "4 5\nTotal 6\n"}, "line 6: 'Total', '6' looks like .* a footer"),
        ({"edges.csv": 'u,v,size\n1,2,"5\n2,3,6\n3,10,7"\n'}, "line 2: a quote opens"),
        ({"edges.csv": "a,b,c,d\n1,2,3,4\n"}, "first rows were read as:\n  1: 'a', 'b', 'c', 'd'\n  2: '1'"),
        ({"edges.txt": "protein1 protein2 combined_score\n1 2 5\n2 3"}, "line 3: .*cut off"),
        ({"edges.sif": "a\tpp\tb\t0.5\nb\tpp\tc\t0.7\n"}, "looks like a weight, and SIF has none"),
        ({"subgraphs.csv": "sample,id,node\ng,w,1\ng,x,2\n"}, "'sample', 'id' could each be the subgraph"),
        ({"subgraphs.csv": "w,1,a\nsubgraph,node,label\nx,2,b\n"}, "line 1: .*looks like data"),
        ({"subgraphs.csv": "Set,Gene IDs,Topic\nw,1 2,a\nx,3,b\n"}, "Expected a header"),
        ({"subgraphs.csv": "sample,node,label\nw,1,a\n,2,\n"}, "line 3: ',2,' names no subgraph"),
        ({"subgraphs.csv": MEMBERS, "labels.csv": "w,a\nx,b\n"}, "labels.csv: Expected a header"),
        ({"subgraphs.csv": 'nodes,label\n"[1 2 ... 10]",a\n'}, "line 2: the list .* has lost its middle"),
        ({"subgraphs.csv": "sample,node,label\n4.00012E+15,1,a\n"}, "rounded to a few digits"),
        ({"subgraphs.csv": "id,node,label\nw,1,a\nw,2,b\n"}, "members of 'w' have different labels"),
        ({"subgraphs.pth": "".join(f"1\t{value / 7}\n" for value in range(50))}, "regression target"),
        ({"subgraphs.pth": "".join(f"1\t{20 + value % 60}\n" for value in range(300))}, "regression target"),
        ({"subgraphs.pth": "".join(f"1\t{value % 40 / 10}\n" for value in range(300))}, "regression target"),
        (
            {"subgraphs.csv": "subgraph,node,Abundance,label\na,1,0.5,x\na,2,0,x\nb,3,1,y\n"},
            "Abundance>0",
        ),
        ({"subgraphs.pth": SUBGRAPHS.replace("b", "non-coding")}, "line 2: 'non-coding' may be one class"),
        ({"labels.csv": "subgraph,label\n0,b\n"}, "'0' has other labels in an earlier file"),
        (
            {"features.csv": feature_rows("node,x,y\n", "{},{},1 20{n}")},
            "line 2: the value of 'y' '1 201' is not a number",
        ),
        ({"features.csv": feature_rows('"","V1","V2"\n', '"{n}",{},{}')}, "Column 1 may number the rows"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_cause(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        load_dataset(write(tmp_path, files))


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        ({"edges.txt": EDGES + "1 TP53\n1 TP5"}, "line 6: the file ends in 'TP5'"),
        ({"edges.txt": EDGES + "1 TP53\n2 Tp53\n"}, "'TP53' and 'Tp53' look alike, but are read as two nodes"),
        ({"edges.sif": numbered("{1}\tpp\t{2}", "Gene\tKind\tPartner\n")}, "line 1: .*no title or header"),
        ({"edges.txt": EDGES + "".join(f"1 40001200000000{n}0\n" for n in range(5))}, "only zeros after their 15th"),
        ({"edges.txt": EDGES + "1 2-Sep\n"}, "dates among its ids"),
        ({"subgraphs.pth": "".join(f"1\t{value // 2}\ttrain\n" for value in range(100)) + "2\t0\tval"}, "measurements"),
    ],
)
def test_a_doubt_that_changes_nothing_is_named_in_a_warning(tmp_path, warnings, files, warning):
    load_dataset(write(tmp_path, files))
    assert_warned(warnings, warning)


def test_no_advice_makes_a_label_of_an_unused_column_or_a_prefix_of_another_letter(tmp_path, warnings):
    load_dataset(write(tmp_path, {"subgraphs.csv": rows("id,nodes,label,split,age\n", "{},{},{},{},3{n}")}))
    assert not warnings.text
    with pytest.raises(InputError, match="'n0' is not in the graph") as error:
        load_dataset(write(tmp_path, {"edge_list.txt": "b0 b1\nb1 b2\n", "subgraphs.csv": "nodes,y\nb1 b2 n0,a\n"}))
    assert "likely cause" not in str(error.value)

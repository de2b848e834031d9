"""Several files are joined and say what matched, places stay in their files, and well-known tables need no option."""

import pytest
from reader_helpers import GENE_EDGES, LABELS, LISTS, PATIENTS, mutations, patients_of, read_patients

from isnn import InputError, load_dataset

MEMBERS = mutations("{},{}", "sample,gene\n")
BARE_LABELS = LABELS.partition("\n")[2]


def test_names_that_are_left_over_on_both_sides_are_refused_with_the_option_that_goes_on(tmp_path):
    files = {"memberships.csv": MEMBERS, "labels.csv": LABELS.replace("p3", "P3")}
    message = (
        "labels.csv, line 5: .*'P3'.* 3 of its 4 names match 3 of the 4 subgraphs.*letter case.*--unknown-nodes drop"
    )
    with pytest.raises(InputError, match=message):
        read_patients(tmp_path, files)
    assert patients_of(read_patients(tmp_path, files, unknown_nodes="drop")) == PATIENTS | {"p3": ("TP53 B2M", "")}


def test_a_join_that_matches_nothing_names_the_column_that_would(tmp_path):
    files = {"subgraphs.csv": LISTS.replace("subgraph,", "Pathway,").replace("label", "note"), "labels.csv": LABELS}
    with pytest.raises(InputError, match="--column subgraph=Pathway"):
        read_patients(tmp_path, files, unknown_nodes="drop")
    assert patients_of(read_patients(tmp_path, files, column="subgraph=Pathway")) == PATIENTS


def test_one_message_has_all_that_a_first_try_lacks(tmp_path):
    files = {"memberships.csv": MEMBERS + "p0,KRAS\n", "labels.csv": LABELS.replace("sample,label", "model,tissue")}
    with pytest.raises(InputError, match=r"--column label=tissue.*lacks 1 of the 6 .*--unknown-nodes drop"):
        read_patients(tmp_path, files)
    assert patients_of(read_patients(tmp_path, files, column="label=tissue", unknown_nodes="drop")) == PATIENTS


@pytest.mark.parametrize(
    ("header", "labels", "label"),
    [
        ("", BARE_LABELS, "label=2"),
        ("who,what\n", "who,outcome\n" + BARE_LABELS, "label=2"),
        ("", "outcome,who\na,p0\nb,p1\na,p2\nb,p3\n", "label=outcome"),
        ("", "note,sample,outcome\nx,p0,a\nx,p1,b\nx,p2,a\nx,p3,b\n", "label=3"),
    ],
)
def test_a_place_stays_in_its_file_with_or_without_a_header(tmp_path, header, labels, label):
    files = {
        "memberships.csv": mutations("{},{}", header),
        "labels.csv": labels,
        "features.csv": "TP53,1\nMDM2,1\nATM,1\nSET,1\nB2M,2\n",
    }
    assert patients_of(read_patients(tmp_path, files, column=["subgraph=1", "node=2", label])) == PATIENTS


def test_a_place_that_fits_two_files_needs_the_files_name(tmp_path):
    files = {
        "memberships.csv": MEMBERS,
        "labels.csv": BARE_LABELS,
        "splits.csv": "p0,train\np1,train\np2,val\np3,test\n",
    }
    with pytest.raises(InputError, match=r"--column label=labels.csv:2"):
        read_patients(tmp_path, files, column=["subgraph=1", "label=2", "split=2"])
    contents = read_patients(tmp_path, files, column=["subgraph=1", "label=labels.csv:2", "split=splits.csv:2"])
    assert (patients_of(contents), contents.subgraphs[2].split) == (PATIENTS, "val")


def test_several_files_of_members_share_their_places(tmp_path):
    rows = mutations("{},{},{}").splitlines(keepends=True)
    files = {"a.csv": "".join(rows[:3]), "b.csv": "".join(rows[3:])}
    contents = read_patients(tmp_path, files, subgraphs=list(files), column=["subgraph=1", "node=2", "label=3"])
    assert patients_of(contents) == PATIENTS


MAF = mutations(
    '{1}\t0\t{0}\t"5 UTR\t0', "#version 2.4\nHugo_Symbol\tEntrez_Gene_Id\tTumor_Sample_Barcode\tnote\tn_alt_count\n"
)
HPOA = "#description: test\ndatabase_id\tqualifier\thpo_id\tfrequency\n"
GAF = "!gaf-version: 2.2\n!\n"
GAF_ROW = "UniProtKB\tQ1\t{1}\t{3}\t{0}\tPMID:1\tIEA\t\tF\t5' \"end\t\tprotein\ttaxon:9606\t20211010\tUniProt\t\t"
RESULTS = [(name, genes.replace(" ", "/")) for name, (genes, _) in PATIENTS.items()]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tumours.maf", MAF + "Unknown\t0\tp1\tIGR\t3\n"),
        ("data_mutations.txt", MAF),
        ("subgraphs.csv", mutations('{1},"a, b",{0}', "Hugo_Symbol,note,Tumor_Sample_Barcode\n")),
        ("phenotype.hpoa", mutations("{}\t\t{}\t1/2", HPOA) + "p1\tNOT\tTP53\t\np1\t\tSET\t0/12\n"),
        (
            "goa.gaf",
            mutations(GAF_ROW.replace("{3}", "enables"), GAF) + GAF_ROW.format("p1", "SET", "", "NOT|enables") + "\n",
        ),
        (
            "goa.gaf",
            mutations(
                GAF_ROW.replace("{3}", "enables").replace("{1}\t", "{9}\t").replace("{0}", "{1}").replace("{9}", "{0}"),
                GAF,
            ),
        ),
        (
            "subgraphs.txt",
            mutations(
                "1\t{1}\t{0}\tx\t-\tOMIM:1", "ncbi_gene_id\tgene_symbol\thpo_id\thpo_name\tfrequency\tdisease_id\n"
            ),
        ),
        (
            "subgraphs.csv",
            ",category,ID,GeneRatio,geneID,Count\n" + "".join(f"{n},x,{n},2/9,{g},2\n" for n, g in RESULTS),
        ),
        ("subgraphs.csv", "ID,Description,core_enrichment\n" + "".join(f"GO:{n},{n},{g}\n" for n, g in RESULTS)),
    ],
)
def test_a_well_known_table_needs_no_option(tmp_path, name, text):
    assert patients_of(read_patients(tmp_path, {name: text, "labels.csv": LABELS})) == PATIENTS


def test_a_well_known_table_with_two_readings_names_both(tmp_path):
    text = mutations("{1}\tHP:{0}\tx\t{0}\t{2}", "gene_symbol\thpo_id\thpo_name\tdisease_id\tlabel\n")
    with pytest.raises(
        InputError, match=r"--column subgraph=hpo_id --column node=gene_symbol or --column subgraph=disease_id"
    ):
        read_patients(tmp_path, {"subgraphs.txt": text})
    assert patients_of(read_patients(tmp_path, {"subgraphs.txt": text}, column="subgraph=disease_id")) == PATIENTS


def test_a_cbioportal_study_is_joined_through_its_samples_and_a_patient_is_held_out_whole(tmp_path):
    files = {
        "data_mutations.txt": MAF,
        "data_clinical_sample.txt": "#STRING\tSTRING\nPATIENT_ID\tSAMPLE_ID\nx\tp0\ny\tp1\nx\tp2\nz\tp3\n",
        "data_clinical_patient.txt": "#Patient\tType\n#STRING\tSTRING\nPATIENT_ID\tSUBTYPE\nx\ta\ny\tb\nz\tb\nw\ta\n",
    }
    contents = read_patients(tmp_path, files, column="label=SUBTYPE")
    assert patients_of(contents) == PATIENTS
    assert [subgraph.group for subgraph in contents.subgraphs] == list("xyxz")


def test_a_tcga_barcode_is_joined_with_its_patient(tmp_path):
    rows = [(f"TCGA-AB-{patient:04}", f"{sample:02}A-11D") for patient in range(12) for sample in (1, 6)]
    (tmp_path / "edges.csv").write_text("".join(f"g{number},g{number + 1}\n" for number in range(24)))
    maf = "".join(f"g{number}\t{patient}-{sample}\n" for number, (patient, sample) in enumerate(rows))
    (tmp_path / "gdc.maf").write_text("Hugo_Symbol\tTumor_Sample_Barcode\n" + maf)
    clinical = "".join(f"u{patient}\tTCGA-AB-{patient:04}\t{'ab'[patient % 2]}\n" for patient in range(12))
    (tmp_path / "clinical.tsv").write_text("case_id\tcase_submitter_id\tstage\n" + clinical)
    dataset = load_dataset(tmp_path, column="label=stage")
    assert dataset.labels.argmax(axis=1).tolist() == [0, 0, 1, 1] * 6
    assert dataset.splits[::2].tolist() == dataset.splits[1::2].tolist()
    assert dataset.grouping.column == "case_submitter_id"


def test_an_isolated_first_edge_and_a_tree_with_whole_weights_are_valid(tmp_path):
    edges = GENE_EDGES.replace("source,target", "KRAS,BRAF")
    assert len(read_patients(tmp_path, {"edges.csv": edges, "subgraphs.csv": LISTS}).graph.node_ids) == 7
    tree = "".join(f"{node} {node // 2} {node * 7 % 5 + 1}\n" for node in range(2, 16))
    graph = read_patients(tmp_path, {"edges.csv": tree, "subgraphs.csv": "nodes,label\n1 2 9,a\n3 14,b\n"}).graph
    assert (graph.adjacency.nnz, graph.adjacency[1, 0]) == (28, 5)


def test_ends_that_the_user_named_are_read_and_better_ones_are_only_mentioned(tmp_path, caplog):
    edges = "a,b,c,d\nQ1,Q2,TP53,MDM2\nQ2,Q3,ATM,SET\n"
    read_patients(
        tmp_path, {"edges.csv": edges, "subgraphs.csv": LISTS}, column=["source=a", "target=b"], unknown_nodes="isolate"
    )
    assert "--column source=c --column target=d" in caplog.text

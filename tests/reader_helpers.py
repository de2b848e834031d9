"""A tiny dataset, and the means to write it again with some of its files replaced."""

import numpy as np

from isnn.readers.dataset_files import InputFiles
from isnn.readers.options import CommandOptions

EDGES = "1 2\n2 3\n3 10\n10 10\n"
SUBGRAPHS = "1-2\ta\ttrain\n3\tb\ttrain\n2-10\ta\tval\n3-10\tb\ttest\n"
ADJACENCY = [[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 1]]
MEMBERS = [[1, 1, 0, 0], [0, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 1]]
FEATURES = np.array([[0.5, 1], [1.5, 2], [2.5, 3], [3.5, 4]], np.float32)


def write(folder, files):
    """The files, beside a clean edge list and subgraphs where they give none."""
    files = dict(files)
    if not any(name.startswith("edge") for name in files):
        files["edge_list.txt"] = EDGES
    if not any(name.startswith(("subgraphs", "member")) for name in files):
        files["subgraphs.pth"] = SUBGRAPHS
    for name, content in files.items():
        if isinstance(content, np.ndarray):
            np.save(folder / name, content)
        elif isinstance(content, str | bytes):
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        elif callable(content):
            content(folder / name)
        else:
            import torch

            torch.save(content, folder / name)
    return folder


def assert_clean(dataset):
    assert dataset.node_ids == ("1", "2", "3", "10")
    assert dataset.adjacency.toarray().tolist() == ADJACENCY
    assert dataset.members.toarray().tolist() == MEMBERS
    assert (dataset.classes, dataset.labels.argmax(1).tolist()) == (("a", "b"), [0, 1, 0, 1])
    assert dataset.splits.tolist() == [0, 0, 1, 2]


GENES = ["TP53", "MDM2", "ATM", "SET", "B2M"]
GENE_EDGES = "source,target\nTP53,MDM2\nMDM2,ATM\nATM,SET\nSET,B2M\n"
PATIENTS = {"p0": ("TP53 MDM2", "a"), "p1": ("ATM", "b"), "p2": ("SET B2M", "a"), "p3": ("TP53 B2M", "b")}
LISTS = "subgraph,nodes,label\n" + "".join(f"{name},{genes},{label}\n" for name, (genes, label) in PATIENTS.items())
LABELS = "sample,label\n" + "".join(f"{name},{label}\n" for name, (_, label) in PATIENTS.items())


def mutations(form, header=""):
    """A row for each gene of each patient, written by a format of the name, the gene and the label."""
    rows = ((name, gene, label) for name, (genes, label) in PATIENTS.items() for gene in genes.split())
    return header + "".join(form.format(*row) + "\n" for row in rows)


def read_patients(folder, files, **options):
    """The contents of these files, beside the path of five genes where they give no edges."""
    edges = {} if any(name.startswith("edges") for name in files) else {"edges.csv": GENE_EDGES}
    for name, text in (edges | files).items():
        (folder / name).write_text(text)
    return InputFiles(folder, CommandOptions.parse(options, "Options")).read_contents()


def patients_of(contents):
    return {one.name: (" ".join(one.nodes), "|".join(sorted(one.labels))) for one in contents.subgraphs}

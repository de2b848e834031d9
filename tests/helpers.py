"""Small datasets and runs that many tests share."""

import csv
import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse as sp

import isnn
from isnn.methods.registry import catalog, lineage, load, resolve
from isnn.nn.optimiser import Adam
from isnn.runs import fitting
from isnn.runs.run import Resources, Run
from isnn.study.config import load_config
from isnn.study.plan import make_plan

ROOT = Path(__file__).parents[1]
METHODS = list(catalog())
HONEST_METHODS = [name for name in METHODS if not load(lineage(name, {})[0]).reads_held_out_labels]
FITTED_ONCE = [name for name in METHODS if load(lineage(name, {})[0]).is_fitted_once]
NETWORKS = [name for name in METHODS if name not in FITTED_ONCE]
TASKS = ["binary", "multiclass", "multilabel"]
QUIET = Resources(progress=False)

# Each method takes those of these that it has.
SMALL = {
    "width": 8,
    "pairs_per_class": 4,
    "batch_size": 16,
    "structure_patches": 3,
    "patch_length": 8,
    "walk_length": 3,
    "walks": 2,
    "position_internal": 3,
    "position_border": 5,
    "neighborhood_internal": 3,
    "neighborhood_border": 4,
    "dimensions": 8,
    "trees": 12,
}


def small_params(method, **changes):
    known = resolve(method, {})[2]
    return {key: value for key, value in SMALL.items() if key in known} | changes


def graph_of(edges, size):
    """An unweighted, undirected matrix."""
    dense = np.zeros((size, size), np.float32)
    for u, v in edges:
        dense[u, v] = dense[v, u] = 1
    return sp.csr_array(dense)


def members_of(node_sets, size):
    return sp.csr_array(np.array([np.isin(np.arange(size), list(nodes)) for nodes in node_sets], np.float32))


def toy(task="multiclass", count=60, seed=0):
    """Communities of 20 nodes, with noisy features that show the community. A class is a community."""
    rng = np.random.default_rng(seed)
    classes = 2 if task == "binary" else 3
    community = np.arange(20 * classes) // 20
    links = np.triu(rng.random((len(community),) * 2) < np.where(community[:, None] == community, 0.2, 0.01))
    labels = [[row % classes] for row in range(count)]
    if task == "multilabel":
        labels = [sorted({*label, int(rng.integers(classes))}) for label in labels]
    subgraphs = [[20 * c + v for c in label for v in rng.choice(20, 5, replace=False).tolist()] for label in labels]
    features = np.eye(6)[community] + 0.3 * rng.normal(size=(len(community), 6))
    splits = np.resize(["train", "train", "train", "val", "test"], count)
    return isnn.make_dataset(
        sp.csr_array(links * 1.0), subgraphs, labels, splits=splits, groups="none", features=features
    )


def with_labels_permuted(dataset, split):
    rows, labels = dataset.rows(split), dataset.labels.copy()
    labels[rows] = labels[np.random.default_rng(1).permutation(rows)]
    assert (labels != dataset.labels).any()
    return replace(dataset, labels=labels)


def method_of(method, **changes):
    return resolve(method, small_params(method, **changes))


def run_of(dataset, folder, method="isnn", epochs=6, seed=0, resources=QUIET, **changes):
    resolved = method_of(method, **changes)
    return Run(fitting.identity_of(dataset, resolved, seed, epochs), load(resolved.source), folder, resources)


def fit(dataset, folder, method="isnn", epochs=6, seed=0, resources=QUIET, **changes):
    """Return the record as run.json has it."""
    options = fitting.FitOptions(seed=seed, epochs=epochs)
    fitting.fit(dataset, method_of(method, **changes), options, folder, resources)
    return json.loads((folder / "run.json").read_text())


def plan_of(**overrides):
    return make_plan(load_config(ROOT / "config.yaml", ROOT / "workflow/presets", overrides)).selected()


def learner_of(method, problem, **changes):
    _, source, values = resolve(method, small_params(method, **changes))
    implementation = load(source)
    params = implementation.params(**values)
    if implementation.precompute:
        problem = replace(problem, precomputed=implementation.precompute(problem, params, np.random.default_rng(0), 5))
    learner = implementation.build(problem, params)
    learner.optimiser = Adam(learner.parameters(), params.lr, params.weight_decay)
    return learner


def fits_of(method, problem, **changes):
    """Return all that a method yields which is fitted once."""
    _, source, values = method_of(method, **changes)
    implementation = load(source)
    return list(implementation.fit(problem, implementation.params(**values), np.random.default_rng(0)))


def node_lists(dataset, rows):
    return [[dataset.node_ids[node] for node in dataset.members[[row]].indices] for row in rows]


def write_folder(dataset, folder):
    folder.mkdir(parents=True)
    edges = sp.triu(dataset.adjacency + sp.eye_array(len(dataset.node_ids))).tocoo()
    (folder / "edge_list.txt").write_text("".join(f"{u} {v}\n" for u, v in zip(edges.row, edges.col, strict=True)))
    lines = []
    for row, nodes in enumerate(node_lists(dataset, range(len(dataset.splits)))):
        label = "-".join(np.array(dataset.classes)[dataset.labels[row]])
        lines.append(f"{'-'.join(nodes)}\t{label}\t{('train', 'val', 'test')[dataset.splits[row]]}\n")
    (folder / "subgraphs.pth").write_text("".join(lines))
    np.save(folder / "features.npy", dataset.features)
    return folder


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def assert_latex_fits(paths, scratch):
    """Set each float on ICML's page: 6.75 by 9 inches, in two columns of 3.25."""
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    paths = sorted(paths)
    assert all(rf":{path.stem}}}" in path.read_text().partition(r"\label{")[2] for path in paths)
    packages = "booktabs,graphicx" if paths[0].parent.name == "figures" else "booktabs"
    (scratch / "all.ltx").write_text(
        rf"\documentclass[twocolumn]{{article}}\usepackage{{{packages}}}"
        r"\setlength\textwidth{6.75in}\setlength\textheight{9in}\setlength\columnsep{0.25in}\begin{document}"
        + "".join(rf"x\input{{{path.name}}}\clearpage " for path in paths)
        + r"\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", f"-output-directory={scratch}", scratch / "all.ltx"]
    output = subprocess.run(command, cwd=paths[0].parent, capture_output=True, input=b"").stdout.decode(
        errors="replace"
    )
    assert "Output written" in output and "Overfull" not in output, output[-4000:]


def python(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)

"""Times one epoch of each method, with the paper's settings, on random graphs of the real datasets' sizes."""

import argparse
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from stand_ins import stand_in, with_random_features

from isnn.data.catalogue import BLOB_IDS
from isnn.data.dataset import Dataset
from isnn.io.processes import own_process
from isnn.methods.registry import ResolvedMethod, catalog, load
from isnn.runs.fitting import identity_of
from isnn.runs.problems import precomputed_problem
from isnn.runs.run import Run
from isnn.runs.torch_state import compute_device
from isnn.runs.trainee import Trainee
from isnn.study.config import load_config
from isnn.study.datasets import known_datasets
from isnn.study.methods import known_methods
from isnn.workflow_files import WORKFLOW_ROOT

# Of a method that trains in batches, so many are timed, and the time is scaled up to a whole epoch.
_BATCHES = 2


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", action="append", help="by default, every built-in network that is no variant")
    parser.add_argument("--dataset", action="append", help="by default, the paper's four")
    options = parser.parse_args(arguments)

    config = load_config(WORKFLOW_ROOT / "config.yaml", WORKFLOW_ROOT / "workflow/presets", {})
    methods = known_methods(config, known_datasets(config))
    datasets = {name: stand_in(name) for name in options.dataset or BLOB_IDS}
    print("Processor seconds of one epoch with its validation, on one thread.")
    print(f"{'':16}" + "".join(f"{name:>12}" for name in datasets))
    networks = [name for name, entry in catalog().items() if not entry.base and not load(name).is_fitted_once]
    for method in options.method or networks:
        print(f"{method:16}", end="")
        for name, dataset in datasets.items():
            resolved = ResolvedMethod(method, methods[method].source, methods[method].params(name, {}))
            print(f"{epoch_seconds(resolved, dataset):12.3f}", end="", flush=True)
        print()


def epoch_seconds(method: ResolvedMethod, dataset: Dataset) -> float:
    train_count = len(dataset.rows("train"))
    timed_count = min(train_count, _BATCHES * method.params.get("batch_size", train_count))
    inputs = with_random_features(with_fewer_training_rows(dataset, timed_count))
    identity = identity_of(inputs.dataset, method, seed=0, epochs=1500)
    with tempfile.TemporaryDirectory() as folder:
        run = Run(identity, load(method.source), Path(folder))
        with compute_device(run.resources) as device:
            trainee = Trainee(run, precomputed_problem(run, inputs), inputs.dataset, device)
            trainee.epoch()  # The first epoch has work that is done only once.
            start = time.process_time()
            figures = trainee.learner.train_epoch()
            trained = time.process_time()
            trainee.validate(figures)
            validated = time.process_time()
    return (trained - start) * train_count / timed_count + (validated - trained)


def with_fewer_training_rows(dataset: Dataset, count: int) -> Dataset:
    rows = np.setdiff1d(np.arange(len(dataset.splits)), dataset.rows("train")[count:])
    return replace(
        dataset,
        subgraph_ids=tuple(map(str, rows)),
        members=dataset.members[rows],
        labels=dataset.labels[rows],
        splits=dataset.splits[rows],
    )


if __name__ == "__main__":
    own_process()
    main()

"""Prints each method's peak of memory after 2 epochs, after its tenth seed and after 50 epochs, on the CPU.

Each method has the paper's settings for the dataset, and runs in a process of its own: once set up as a job of the
workflow is, and once as a user's program that only imports the library. The last column is the estimate
that a job's request to SLURM is made from.
"""

import argparse
import json
import logging
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from stand_ins import with_random_features

import isnn
from isnn.data.dataset import read_prepared, write_prepared
from isnn.io.processes import own_process
from isnn.methods.registry import ResolvedMethod, load
from isnn.runs.driver import drive
from isnn.runs.fitting import FitOptions, fit, identity_of
from isnn.runs.memory import Sizes, peak_bytes
from isnn.runs.provenance import peak_memory
from isnn.runs.run import Inputs, Resources, Run
from isnn.study.config import load_config
from isnn.study.datasets import known_datasets
from isnn.study.methods import known_methods
from isnn.workflow_files import WORKFLOW_ROOT

_FEW_EPOCHS = 2
_CHILD = "import sys, check_growth_of_memory as check; check.print_peaks(*sys.argv[1:])"


def main(arguments: Sequence[str] | None = None) -> None:
    config = load_config(WORKFLOW_ROOT / "config.yaml", WORKFLOW_ROOT / "workflow/presets", {})
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a dataset's folder, such as one of a rehearsal's mirror")
    parser.add_argument("--settings", help="the dataset whose settings are used; by default, the folder's name")
    parser.add_argument("--method", action="append", help="by default, those of Table 2")
    parser.add_argument("--process", action="append", choices=["job", "library"], help="by default, both")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--epochs", type=int, default=50)
    options = parser.parse_args(arguments)

    methods = known_methods(config, known_datasets(config))
    dataset = isnn.load_dataset(options.data, groups="none")
    sizes = Sizes.of(dataset.summary())
    columns = [f"{_FEW_EPOCHS} epochs", f"{options.seeds} seeds", f"{options.epochs} epochs", "growth", "estimate"]
    print(f"{'Peak in MB':24}" + "".join(f"{column:>11}" for column in columns))
    with tempfile.TemporaryDirectory() as scratch:
        dataset_file = Path(scratch, "dataset.safetensors")
        write_prepared(dataset_file, replace(dataset, features=with_random_features(dataset).features))
        for name in options.method or config.experiment_settings["table2"].methods:
            params = methods[name].params(options.settings or options.data.name, {})
            method = ResolvedMethod(name, methods[name].source, params | {"patience": None})
            estimate = peak_bytes(method.source, sizes)
            for process in options.process or ["job", "library"]:
                peaks = peaks_in_new_process(dataset_file, method, process, options.seeds, options.epochs)
                figures = "".join(f"{peak / 1e6:11,.0f}" for peak in peaks)
                print(f"{name:16}{process:8}{figures}{max(peaks) / peaks[0]:10.2f}×{estimate / 1e6:11,.0f}", flush=True)


def peaks_in_new_process(
    dataset_file: Path, method: ResolvedMethod, process: str, seeds: int, epochs: int
) -> list[int]:
    words = [str(dataset_file), json.dumps(method), process, str(seeds), str(epochs)]
    command = [sys.executable, "-c", _CHILD, *words]
    done = subprocess.run(command, cwd=Path(__file__).parent, stdout=subprocess.PIPE, text=True, check=True)
    return [int(word) for word in done.stdout.split()]


def print_peaks(dataset_file: str, method: str, process: str, seeds: str, epochs: str) -> None:
    """Train in this process, and print its peak at each of the three points."""
    if process == "job":
        own_process()
    logging.disable(logging.WARNING)
    dataset = read_prepared(Path(dataset_file))

    resolved = ResolvedMethod(*json.loads(method))
    resources = Resources(progress=False)

    def train(seed: int, epochs: int) -> None:
        """The library also writes the dataset into the run's folder, which a job has no need to."""
        with tempfile.TemporaryDirectory() as folder:
            if process == "job":
                run = Run(identity_of(dataset, resolved, seed, epochs), load(resolved.source), Path(folder), resources)
                drive(run, lambda: Inputs(dataset, dataset.features))
            else:
                fit(dataset, resolved, FitOptions(seed=seed, epochs=epochs), Path(folder), resources)

    train(0, _FEW_EPOCHS)
    print(peak_memory())
    for seed in range(1, int(seeds)):
        train(seed, _FEW_EPOCHS)
    print(peak_memory())
    train(0, int(epochs))
    print(peak_memory())


if __name__ == "__main__":
    main()

"""A run whose folder holds everything: what `isnn fit` and `SubgraphClassifier.fit` do."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from threadpoolctl import threadpool_limits

from isnn.csv_output import write_csv
from isnn.data.dataset import Dataset, write_prepared
from isnn.errors import InputError, RunError
from isnn.problem import SPLITS
from isnn.scoring import score
from isnn.settings import FeatureSettings
from isnn.storage import read_arrays, read_json, write_json
from isnn.training.features import write_features
from isnn.training.run import Inputs, Resources, Run, RunFiles, RunSpec, read_if_whole


def fit(dataset: Dataset, spec: RunSpec, folder: Path, resources: Resources) -> dict[str, Any]:
    """Start the run, resume it, or find it finished. Return its record."""
    files = RunFiles(folder)
    run = Run(spec, Inputs(files.dataset, files.features), folder, resources)
    if resources.device not in ("auto", "cpu"):
        from isnn.training.devices import usable_cards

        usable_cards(resources.device)
    _refuse_foreign_folder(files)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(files.lock, blocking=False), threadpool_limits(resources.threads, user_api="blas"):
            _claim(files, spec, dataset)
            _prepare(run, dataset)
            # A record may outlive its model, and a model can be made again.
            if not run.finished() or not _has_model(run):
                from isnn.training.stages import train

                train([run])
                return score(run)
            record = read_if_whole(files.record, read_json)
            return record if record and (folder / "predictions.csv").exists() else score(run)
    except Timeout:
        raise RunError(
            f"Another isnn fit is working in {folder}. Wait for it, or choose another folder."
        ) from None


def _refuse_foreign_folder(files: RunFiles) -> None:
    folder = files.folder
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. A run needs a folder.")
    taken = [path.name for path in (*vars(files).values(), *map(folder.joinpath, _TABLES)) if path.is_file()]
    if not files.settings.exists() and (taken := [name for name in taken if name != files.lock.name]):
        raise InputError(f"{folder} has {taken[0]}, but is not the folder of a run. Choose another folder.")


_TABLES = ("splits.csv", "predictions.csv", "history.csv")


def _claim(files: RunFiles, spec: RunSpec, dataset: Dataset) -> None:
    wanted = {key: value for key, value in asdict(spec).items() if key not in ("params", "source")}
    wanted |= {"dataset_sha256": dataset.sha256, "params": spec.params}
    if not files.settings.exists():
        write_json(files.settings, wanted)
        return
    found = read_json(files.settings)
    # A parameter that a later version added is not in an older folder, and its default is the older behaviour.
    defaults = (
        Run(spec, Inputs(files.dataset, files.features), files.folder).method.params().model_dump(mode="json")
    )
    before, now = defaults | found | found["params"], wanted | spec.params
    changes = [
        f"{key} is {before.get(key)} there and {now[key]} now"
        for key in now
        if key != "params" and before.get(key) != now[key]
    ]
    if changes:
        raise InputError(
            f"{files.folder} holds a run with other settings: {'; '.join(changes[:3])}. "
            "Choose another folder, or delete that one."
        )


def _prepare(run: Run, dataset: Dataset) -> None:
    files = run.files
    if read_if_whole(files.dataset, read_arrays) is None:
        splits = zip(dataset.subgraph_ids, (SPLITS[split] for split in dataset.splits), strict=True)
        write_csv(run.folder / "splits.csv", ["subgraph", "split"], splits)
        write_prepared(files.dataset, dataset)
    # The copy in memory is the one just written, so it need not be read back.
    vars(run.inputs)["dataset"] = dataset
    if read_if_whole(files.features, read_arrays) is None:
        settings = FeatureSettings().within(run.spec.epochs)
        write_features(files.features, dataset.adjacency, dataset.features, settings, run.resources)


def _has_model(run: Run) -> bool:
    if read_arrays(run.files.outcome)[1]["status"] != "ok":
        return True
    return bool(read_if_whole(run.files.weights, read_arrays) and read_if_whole(run.files.model, read_json))

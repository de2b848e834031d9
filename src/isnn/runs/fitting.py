"""A run whose folder holds everything: what `isnn fit` and `SubgraphClassifier.fit` do."""

import logging
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field
from threadpoolctl import threadpool_limits

from isnn.data.dataset import Dataset, write_prepared
from isnn.errors import InputError, RunError
from isnn.graph.problem import SPLITS
from isnn.io import migrations
from isnn.io.files import read_arrays, read_if_intact, read_json, write_csv
from isnn.io.machine import usable_cores
from isnn.io.settings import Epochs, Settings
from isnn.methods import registry
from isnn.readers.layout import find_files
from isnn.runs.devices import usable_gpus
from isnn.runs.driver import drive, stored_identity
from isnn.runs.held_out import keep_held_out
from isnn.runs.identity import FeatureSettings, Pretraining, RunIdentity
from isnn.runs.memory import refuse_if_too_large
from isnn.runs.record import Record
from isnn.runs.run import Inputs, Resources, Run, RunFiles
from isnn.runs.scoring import score
from isnn.stats.metrics import Metric, default_metric

log = logging.getLogger(__name__)

MetricName = Annotated[Metric, BeforeValidator(lambda name: str(name).lower().replace("-", "_"))]


class FitOptions(Settings):
    seed: Annotated[int, Field(ge=0, lt=2**63)] = 0
    epochs: Epochs = 1500
    threads: Annotated[int, Field(gt=0, le=1024)] | None = None
    metric: MetricName | None = None
    """This chooses the epoch and the decision thresholds. By default it follows the data."""

    def thread_count(self, nodes: int) -> int:
        """By default there is one for each 5,000 nodes, and at most 8. More would mostly wait for each other."""
        return self.threads or min(usable_cores(), 8, 1 + nodes // 5000)


def identity_of(dataset: Dataset, method: registry.ResolvedMethod, seed: int, epochs: int) -> RunIdentity:
    """Return the identity of a run on the dataset's own splits, with the default settings for node features."""
    implementation = registry.load(method.source)
    pretrains = dataset.features is None and implementation.uses_features
    return RunIdentity(
        method=method.name,
        implementation=implementation.name,
        method_version=implementation.version,
        params=method.params,
        seed=seed,
        epochs=epochs,
        dataset_sha256=dataset.sha256,
        pretraining=Pretraining(settings=FeatureSettings().within(epochs)) if pretrains else None,
    )


def fit(
    dataset: Dataset, method: registry.ResolvedMethod, options: FitOptions, folder: Path, resources: Resources
) -> Record:
    """Start the run, resume it, or find it finished. Return its record."""
    dataset = migrations.dataset_as_begun(dataset, RunFiles(folder).settings)
    identity = identity_of(dataset, method, options.seed, options.epochs)
    run = _as_finished(Run(identity, registry.load(method.source), folder, resources))
    if dataset.covariates is not None and not run.method.uses_covariates:
        raise InputError(f"The method {method.name} can't use covariates. The method auto can.")
    metric = options.metric or default_metric(dataset.known_labels)
    if not len(dataset.rows("val")):
        run = replace(run, identity=run.identity.replace(kept_epoch=run.epochs))
    elif run.selects_epoch:
        run = replace(run, identity=run.identity.replace(selected_on=metric))
    if resources.device not in ("auto", "cpu"):
        usable_gpus(resources.device)
    _refuse_foreign_folder(run.files)
    if not run.files.outcome.exists():
        refuse_if_too_large(run, dataset)
    load_inputs = cache(lambda: _prepare(run, dataset))
    with threadpool_limits(resources.threads, user_api="blas"):
        drive(run, load_inputs, waits=False)
        # A run that was scored without thresholds keeps the decisions that it made then.
        may_choose = run.files.thresholds.exists() or not run.files.record.exists()
        if may_choose and (trained := run.unscored_record()) and trained.status == "ok":
            keep_held_out(run, dataset, metric)
        # Scoring writes the record anew. This only tells the user if the old one was damaged.
        read_if_intact(run.files.record, read_json)
        return score(run, load_inputs())


def needs_validation_rows(method: registry.ResolvedMethod, folder: Path) -> bool:
    """`auto` chooses its thresholds on its inner folds. A run that was begun with validation rows keeps them."""
    if "inner_folds" not in method.params or registry.load(method.source).name == registry.PLUG_IN:
        return True
    begun = read_if_intact(RunFiles(folder).dataset, read_arrays)
    return begun is not None and bool((begun[0]["splits"] == SPLITS.index("val")).any())


def refuse_if_diverged(record: Record) -> None:
    if record.status == "ok":
        return
    if record.params["max_epochs"] == 1:
        raise RunError(f"Fitting {record.method} diverged: some of its scores are not finite numbers.")
    raise RunError(
        f"Training diverged at epoch {record.epochs_run}. Try a lower value of the parameter lr or feature_scale."
    )


def _as_finished(run: Run) -> Run:
    """Return the run with an earlier version of a built-in method, if that has finished the folder's run."""
    files, identity = run.files, run.identity
    parts = (files.settings, files.outcome, files.weights, files.model)
    if identity.implementation == registry.PLUG_IN or not all(path.is_file() for path in parts):
        return run
    stored = stored_identity(run)
    if stored.method != identity.method or stored.method_version == identity.method_version:
        return run
    log.warning(
        f"An earlier version of {identity.method} trained {files.folder}, and that run is used. "
        "To train the present version, give a new folder."
    )
    return replace(run, identity=identity.replace(method_version=stored.method_version))


def _refuse_foreign_folder(files: RunFiles) -> None:
    if files.folder.exists() and not files.folder.is_dir():
        raise InputError(f"{files.folder} is a file. A run needs a folder.")
    if files.folder.is_dir() and _holds_dataset(files.folder):
        raise InputError(
            f"{files.folder} is a dataset's folder, in which the run's splits.csv would later be taken for your own. "
            f"Give a folder such as {files.folder / 'run'}."
        )
    taken = files.present()
    if taken and not files.settings.exists():
        raise InputError(f"{files.folder} has {taken[0].name}, but is not the folder of a run. Choose another folder.")


def _holds_dataset(folder: Path) -> bool:
    try:
        find_files(folder)
    except InputError:
        return False
    return True


def _prepare(run: Run, dataset: Dataset) -> Inputs:
    files = run.files
    if read_if_intact(files.dataset, read_arrays) is None:
        splits = zip(dataset.subgraph_ids, (SPLITS[split] for split in dataset.splits), strict=True)
        write_csv(files.splits, ["subgraph", "split"], splits)
        write_prepared(files.dataset, dataset)
    if not run.method.uses_features:
        return Inputs.read({"dataset": files.dataset}, dataset)
    if read_if_intact(files.features, read_arrays) is None:
        from isnn.runs.features import write_features

        write_features(files.features, dataset, FeatureSettings().within(run.identity.epochs), run.resources)
    return Inputs.read({"dataset": files.dataset, "features": files.features}, dataset)

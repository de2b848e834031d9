"""Brings what an earlier release stored to today's layout. No other module knows an earlier layout.

Format version 1 has two layouts. That of release d7af78b differs from version 2 in its configs and in the arrays of two
methods. That of 60eb5c4 also lacks the versions of the code, the hashes of a user's files, and a few keys that are
named below.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from isnn.errors import InputError

FORMAT_VERSION = 2
UNKNOWN_VERSION = "unknown"
"""This is the version of a user's method in a run of 60eb5c4, which stored no hash of the method's file."""

Array = TypeVar("Array")

_SWEEPS_OF_VERSION_1 = {"gammas": "gamma", "feature_scales": "feature_scale"}
# These keys of an experiment used to follow from its name.
_KEYS_THAT_NAMES_IMPLIED = {
    "floor": "on_floor_datasets",
    "benchmark": "prefers_known_datasets",
    "field": "prefers_known_datasets",
}


def check_version(path: Path, version: Any) -> None:
    """Refuse a file that a later release wrote."""
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} has format version {version!r}, and this isnn reads versions up to {FORMAT_VERSION}. Upgrade isnn."
        )


def is_of_60eb5c4(run: Mapping[str, Any]) -> bool:
    """Say whether a stored identity or record has the first layout. In it, held-out labels could choose the loss."""
    return "method_version" not in run


def upgrade_run(run: Mapping[str, Any], implementation: str, is_plug_in: bool, uses_features: bool) -> dict[str, Any]:
    """Return a stored identity or record with all of today's fields. It must have its `provenance`."""
    if not is_of_60eb5c4(run):
        return dict(run)
    features = dict(run["provenance"]["features"])
    pretrained = features.pop("source") == "pretrained" and uses_features
    fold_count = run.get("data", {}).get("folds")
    return {
        **run,
        "implementation": implementation,
        "method_version": UNKNOWN_VERSION if is_plug_in else "1",
        "loop_version": 1,
        "scoring_version": 1,
        "dataset_sha256": run["provenance"]["dataset_sha256"],
        "pretraining": {"settings": features, "version": 1} if pretrained else None,
        "folds": {"count": fold_count, "version": 1} if fold_count else None,
    }


def upgrade_fit_settings(settings: Mapping[str, Any], features: Mapping[str, Any] | None) -> dict[str, Any]:
    """Give the settings.json of `isnn fit` the provenance that `upgrade_run` needs.

    `features` are the default settings of pretraining, which 60eb5c4 always used, or None if the run has no such step.
    """
    if not is_of_60eb5c4(settings):
        return dict(settings)
    origin = {"source": "pretrained", **features} if features else {"source": "supplied"}
    return {**settings, "provenance": {"dataset_sha256": settings["dataset_sha256"], "features": origin}}


def upgrade_workflow_run(run: Mapping[str, Any], fold_counts: Mapping[str, int]) -> dict[str, Any]:
    """Give a run.json of the workflow its number of folds. `fold_counts` has that number for the hash of some folds."""
    if not is_of_60eb5c4(run):
        return dict(run)
    return {**run, "data": {"folds": fold_counts.get(run["provenance"].get("folds_sha256"))}}


def upgrade_checkpoint(info: Mapping[str, Any]) -> dict[str, Any]:
    """Return what is stored beside a checkpoint's arrays. 60eb5c4 took no processor time."""
    return {"cpu_seconds": sum(info["seconds"]), **info}


def upgrade_model_arrays(implementation: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Return a saved model's arrays. In version 1, those of EIGNN-plain included its fixed point."""
    dropped = "equilibrium.state" if implementation == "eignn_plain" else None
    return {name: array for name, array in arrays.items() if name != dropped}


def upgrade_checkpoint_arrays(implementation: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    """Return a checkpoint's arrays. In version 1, those of IGNN-plain and EIGNN-plain had another solver's state."""
    upgraded = dict(arrays)
    if "learner.equilibrium.scratch_adjoint" not in upgraded or implementation not in ("ignn_plain", "eignn_plain"):
        return upgraded
    if implementation == "ignn_plain":
        # Each solve may start anywhere. The solutions are near their own products with the graph.
        upgraded["learner.equilibrium.scratch_spread"] = upgraded["learner.equilibrium.state"]
        upgraded["learner.equilibrium.scratch_spread_adjoint"] = upgraded.pop("learner.equilibrium.scratch_adjoint")
        return upgraded
    for name in ("state", "scratch_adjoint", "scratch_report"):
        del upgraded[f"learner.equilibrium.{name}"]
    # The best epoch's arrays are numbered: nine of the head, then the fixed point, then three of the operator.
    for number in range(9, 12):
        upgraded[f"selection.best{number}"] = upgraded.pop(f"selection.best{number + 1}")
    return upgraded


def upgrade_archive_file(content: Mapping[str, Any]) -> dict[str, Any]:
    """Return the datasets and runs of a file of an archive.

    60eb5c4 stored no hash of a dataset's files, and took a run's task from its whole dataset.
    """
    datasets: dict[str, Any] = {name: {"content": None, **facts} for name, facts in content["datasets"].items()}
    for run in content["runs"]:
        test = run.get("test")
        if test and test.get("multilabel") is None:
            test["multilabel"] = datasets[run["data"]["name"]]["summary"]["task"] == "multilabel"
    return {"datasets": datasets, "runs": content["runs"]}


def upgrade_archive_config(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Return the config in an archive's config.json. In version 1, it stood for all of its experiments."""
    config = upgrade_config(stored["config"])
    if stored["format_version"] == 1:
        config["experiments"] = list(config["experiment_settings"])
    for name, experiment in config["experiment_settings"].items():
        if name in _KEYS_THAT_NAMES_IMPLIED:
            experiment.setdefault(_KEYS_THAT_NAMES_IMPLIED[name], True)
    return config


def upgrade_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """Return a config with today's keys. A report's config.yaml has no version, so any config may have the old ones."""
    upgraded = dict(config)
    for key, upgrade_entry in (("experiment_settings", _upgrade_experiment), ("dataset_settings", _upgrade_dataset)):
        entries = config.get(key)
        if isinstance(entries, Mapping):
            upgraded[key] = {
                name: upgrade_entry(dict(entry)) if isinstance(entry, Mapping) else entry
                for name, entry in entries.items()
            }
    return upgraded


def _upgrade_experiment(experiment: dict[str, Any]) -> dict[str, Any]:
    for key, parameter in _SWEEPS_OF_VERSION_1.items():
        if values := experiment.pop(key, None):
            experiment["sweep"] = {**experiment.get("sweep", {}), parameter: values}
    return experiment


def _upgrade_dataset(dataset: dict[str, Any]) -> dict[str, Any]:
    if str(dataset.pop("allow_isolated", False)).lower() == "true":
        dataset["unknown_nodes"] = "isolate"
    return dataset


def stored_dataset_hash(info: Mapping[str, Any]) -> str | None:
    """Return the hash that is stored beside a prepared dataset's arrays. 60eb5c4 stored none."""
    return info["summary"]["sha256"] if "summary" in info else None


def knew_no_default_groups(settings: Mapping[str, Any]) -> bool:
    """Say whether a run's settings.json is from when `fit` neither looked for relatives nor read a column of groups."""
    return settings["format_version"] == 1

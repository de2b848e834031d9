"""The configs of earlier releases."""

from collections.abc import Mapping
from typing import Any

_SWEEPS_OF_VERSION_1 = {"gammas": "gamma", "feature_scales": "feature_scale"}
# These keys of an experiment used to follow from its name.
_KEYS_THAT_NAMES_IMPLIED = {
    "floor": "on_floor_datasets",
    "benchmark": "prefers_known_datasets",
    "field": "prefers_known_datasets",
}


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

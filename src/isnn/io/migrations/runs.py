"""The identities and records of earlier releases, wherever they are stored, and the folders of their runs."""

import logging
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from isnn.io.files import digest, read_arrays, read_if_intact, read_info, read_json

log = logging.getLogger(__name__)

UNKNOWN_VERSION = "unknown"
"""This is the version of a user's method in a run that has no hash of the method's file."""

_USERS_METHOD = "file"
# 60eb5c4 pretrained features for these too, which ignored them.
_METHODS_WITHOUT_FEATURES = ("membership", "sub2vec", "wlks")


def _is_of_60eb5c4(run: Mapping[str, Any]) -> bool:
    return "method_version" not in run


def upgrade_run(run: Mapping[str, Any], implementation: str) -> dict[str, Any]:
    """Return a stored identity or record with all of today's fields."""
    if not _is_of_60eb5c4(run):
        return dict(run)
    features = dict(run["provenance"]["features"])
    pretrained = features.pop("source") == "pretrained" and implementation not in _METHODS_WITHOUT_FEATURES
    fold_count = run.get("data", {}).get("folds")
    return {
        **run,
        "implementation": implementation,
        "method_version": UNKNOWN_VERSION if implementation == _USERS_METHOD else "1",
        "loop_version": 1,
        "scoring_version": 1,
        "dataset_sha256": run["provenance"]["dataset_sha256"],
        "pretraining": {"settings": features, "version": 1} if pretrained else None,
        "folds": {"count": fold_count, "version": 1} if fold_count else None,
    }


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


def read_settings(path: Path, wanted: Mapping[str, Any]) -> dict[str, Any]:
    """Return the identity in a settings.json. What 60eb5c4 did not note there is as in the `wanted` identity."""
    settings = read_json(path)
    if not _is_of_60eb5c4(settings):
        return settings
    pretraining = wanted["pretraining"]
    features = {"source": "pretrained", **pretraining["settings"]} if pretraining else {"source": "supplied"}
    provenance = {"dataset_sha256": settings["dataset_sha256"], "features": features}
    upgraded = upgrade_run(settings | {"provenance": provenance}, wanted["implementation"])
    if upgraded["method_version"] == UNKNOWN_VERSION:
        # Such a run never counts, as `set_aside_if_unsound` sees to.
        upgraded["method_version"] = wanted["method_version"]
    return upgraded


def read_model_description(path: Path) -> dict[str, Any]:
    """Return a model.json, with all that `upgrade_run` needs in its `spec`."""
    description = read_json(path)
    if _is_of_60eb5c4(description["spec"]):
        features = read_info(path.parent / description["files"]["features"])
        description["spec"]["provenance"] = {"dataset_sha256": description["dataset_sha256"], "features": features}
    return description


def read_workflow_run(path: Path) -> dict[str, Any]:
    """Return the identity in the settings.json of a run in results/. 60eb5c4 wrote only the run.json beside it."""
    run = read_json(path if path.exists() else path.with_name("run.json"))
    if _is_of_60eb5c4(run):
        run["data"] = {"folds": _fold_count(run["provenance"].get("folds_sha256"))}
    return run


def _fold_count(sha256: str | None) -> int | None:
    """Return the number of the folds that have this hash."""
    for path in Path("results/data").glob("*/*/folds*.safetensors") if sha256 else ():
        stored = read_if_intact(path, read_arrays)
        if stored and digest(stored[0]["folds"]) == sha256:
            return int(stored[0]["folds"].max()) + 1
    return None


def dataset_as_begun(dataset: Any, settings_path: Path) -> Any:
    """Return a `Dataset` as the release read it that began a run on it."""
    if not settings_path.is_file() or (settings := read_json(settings_path))["format_version"] >= 3:
        return dataset
    # Version 2 kept no repeats and no relatives across groups, and read no direction from a header.
    as_read_then = replace(dataset, edge_repeats=None, kinship=None)
    if dataset.edge_reading.is_directed_by_header and as_read_then.sha256 != settings.get("dataset_sha256"):
        as_read_then = replace(as_read_then, arrows=None)
    if settings["format_version"] == 1:
        as_read_then = replace(as_read_then, groups=None, folds=None, arrows=None)
    return as_read_then if as_read_then.sha256 == settings.get("dataset_sha256") else dataset


def set_aside_if_unsound(settings_path: Path, implementation: str, own_files: Iterable[Path]) -> None:
    """Move a run's files into a subfolder if a fault of 60eb5c4 keeps it from counting as the run of its settings."""
    folder = settings_path.parent
    if not _is_of_60eb5c4(read_json(settings_path)):
        return
    if implementation == _USERS_METHOD:
        fault = "did not note which version of the method's file it ran"
    elif _only_held_out_rows_are_multilabel(folder / "dataset.safetensors"):
        fault = "let held-out labels choose the loss"
    else:
        return
    aside = Path(tempfile.mkdtemp(prefix="earlier-", dir=folder))
    # settings.json goes last, so that a move that is cut short is taken up again.
    for path in sorted(own_files, key=lambda path: path == settings_path):
        path.replace(aside / path.name)
    log.warning(f"The isnn that trained {folder} {fault}. That run is now in {aside}, and a new one is trained.")


def _only_held_out_rows_are_multilabel(dataset_path: Path) -> bool:
    stored = read_if_intact(dataset_path, read_arrays)
    if stored is None:
        return False
    has_several = stored[0]["labels"].sum(axis=1) > 1
    is_trained = stored[0]["splits"] == 0
    return bool(has_several.any() and not has_several[is_trained].any())

"""The safetensors files of earlier releases: saved models, checkpoints, stages and prepared datasets."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from isnn.errors import DamagedFileError
from isnn.io.files import Arrays, read_arrays, read_format_version, read_info
from isnn.io.migrations.auto import upgrade_auto

_FITTED_BY_PRECOMPUTE = ("auto", "forest", "logistic")


def read_model_arrays(path: Path, implementation: str) -> Arrays:
    """Return all arrays of a saved model, given its model.safetensors."""
    arrays = read_arrays(path)[0]
    if read_format_version(path) >= 3:
        return arrays
    if implementation in _FITTED_BY_PRECOMPUTE:
        # This file was empty, or repeated a bias.
        stage = path.with_name("precomputed.safetensors")
        if not stage.exists():
            raise DamagedFileError(f"{path} is not a whole model without {stage.name}, which is missing.")
        arrays = read_arrays(stage)[0]
        return upgrade_auto(arrays) if implementation == "auto" else arrays
    # Weights have a column for each bias. The dual form, which had the same name, has one for each class.
    if implementation == "wlks" and arrays["weights"].shape[1] != len(arrays["bias"]):
        arrays["coefficients"] = arrays.pop("weights")
    if implementation == "eignn_plain":
        # Version 1 stored the fixed point too.
        arrays.pop("equilibrium.state", None)
    return arrays


def read_checkpoint(path: Path, implementation: str) -> tuple[Arrays, dict[str, Any]]:
    """Return a checkpoint's arrays, and what is stored beside them."""
    arrays, info = read_arrays(path)
    # 60eb5c4 took no processor time.
    info.setdefault("cpu_seconds", sum(info["seconds"]))
    if implementation in ("ignn_plain", "eignn_plain") and "learner.equilibrium.scratch_adjoint" in arrays:
        _replace_solver_of_version_1(arrays, implementation)
    return arrays, info


def _replace_solver_of_version_1(arrays: Arrays, implementation: str) -> None:
    if implementation == "ignn_plain":
        # Each solve may start anywhere. The solutions are near their own products with the graph.
        arrays["learner.equilibrium.scratch_spread"] = arrays["learner.equilibrium.state"]
        arrays["learner.equilibrium.scratch_spread_adjoint"] = arrays.pop("learner.equilibrium.scratch_adjoint")
        return
    for name in ("state", "scratch_adjoint", "scratch_report"):
        del arrays[f"learner.equilibrium.{name}"]
    # The best epoch's arrays are numbered: nine of the head, then the fixed point, then three of the operator.
    for number in range(9, 12):
        arrays[f"selection.best{number}"] = arrays.pop(f"selection.best{number + 1}")


def read_times(path: Path) -> dict[str, float]:
    """Return how long the stage took that wrote a file. 60eb5c4 did not note all of these."""
    return {"seconds": 0, "cpu_seconds": 0, **read_info(path)}


def upgrade_dataset_info(info: Mapping[str, Any]) -> dict[str, Any]:
    """Return what is stored beside a prepared dataset's arrays. The hash is None where it has to be computed."""
    return {"summary": {"sha256": None}, "grouping": {}, "edge_reading": {}, **info}

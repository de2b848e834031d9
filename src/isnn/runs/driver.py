"""The one function that drives a run, for `isnn fit`, `isnn evaluate`, the estimator and the workflow's rules."""

from collections.abc import Callable
from typing import Literal

from filelock import Timeout
from pydantic import ValidationError

from isnn.errors import DamagedFileError, InputError, RunError
from isnn.io import migrations
from isnn.io.files import read_arrays, read_if_intact, read_json, write_json
from isnn.io.locks import locked
from isnn.io.processes import release_freed_memory
from isnn.runs import problems
from isnn.runs.fitted_once import fit_once
from isnn.runs.identity import RunIdentity
from isnn.runs.run import Inputs, Run

Stage = Literal["precompute", "pretrain", "hybrid_graph", "train"]


def drive(run: Run, load_inputs: Callable[[], Inputs], until: Stage = "train", waits: bool = True) -> None:
    """Take a run to the end of a stage, from wherever its folder has it. A complete run is left as it is.

    Args:
        run: The run. Its folder is made if there is none, and refused if it holds another run.
        load_inputs: Returns the run's data. It is called while the folder is locked, and only if there is work.
        until: The last stage to carry out.
        waits: Whether to wait for another process that works in the folder, or else to fail.
    """
    run.folder.mkdir(parents=True, exist_ok=True)
    try:
        with locked(run.files.lock, wait=waits):
            _claim(run)
            if not _is_complete(run):
                _carry_out(run, load_inputs(), until)
                release_freed_memory()
    except Timeout:
        raise RunError(f"Another isnn is working in {run.folder}. Wait for it, or choose another folder.") from None


def _carry_out(run: Run, inputs: Inputs, until: Stage) -> None:
    """Each stage first does any earlier one that is missing. Only those that train a network import torch."""
    if until == "precompute":
        problems.precomputed_problem(run, inputs)
    elif run.method.is_fitted_once:
        fit_once(run, inputs)
    else:
        _train_in_epochs(run, inputs, until)


def _train_in_epochs(run: Run, inputs: Inputs, until: Stage) -> None:
    if until == "train":
        from isnn.runs.stages import train

        train(run, inputs)
        return
    if read_if_intact(run.files.embeddings, read_arrays) is None:
        from isnn.runs.stages import pretrain

        pretrain(run, inputs)
    if until == "hybrid_graph" and not problems.has_supernode_edges(run):
        problems.build_supernode_edges(run, inputs)


def _is_complete(run: Run) -> bool:
    """Say whether the run has finished, and has an intact model if it should have one."""
    record = run.unscored_record()
    if record is None:
        return False
    if record.status != "ok" or not run.saves_model:
        return True
    has_arrays = read_if_intact(run.files.weights, lambda _: run.model_arrays()) is not None
    return has_arrays and read_if_intact(run.files.model, read_json) is not None


def _claim(run: Run) -> None:
    """Mark the folder as this run's, or refuse it if it holds another."""
    path = run.files.settings
    if path.exists():
        if changes := stored_identity(run).differences(run.identity):
            raise InputError(
                f"{run.folder} holds a run with other settings: {'; '.join(changes)}. "
                "Choose another folder, or delete it."
            )
        migrations.set_aside_if_unsound(path, run.method.name, run.files.present())
    if not path.exists():
        write_json(path, run.identity.model_dump(mode="json"))


def stored_identity(run: Run) -> RunIdentity:
    """Return the identity of whichever run has claimed this one's folder."""
    try:
        settings = migrations.read_settings(run.files.settings, run.identity.model_dump(mode="json"))
        return RunIdentity.from_stored(settings, run.method)
    except (KeyError, TypeError, ValidationError) as error:
        raise DamagedFileError(f"{run.files.settings} is damaged: {error!r}.") from None

"""Finds runs in results/ by their identity, whichever job or release left them there."""

from pathlib import Path

from pydantic import ValidationError

from isnn.errors import DamagedFileError
from isnn.io.migrations import read_workflow_run
from isnn.runs.identity import RunIdentity
from isnn.runs.run import RunFiles
from isnn.study.datasets import slug
from isnn.study.job import RUNS, UNFINISHED
from isnn.study.methods import PlannedMethod


class StoredRuns:
    """The same run belongs to another job once there are more seeds, a dataset is renamed, or a grid's point wins."""

    def __init__(self) -> None:
        self._folders: dict[tuple[str, int], dict[object, Path]] = {}

    def find(self, method: PlannedMethod, identity: RunIdentity) -> Path | None:
        """Return a folder of that run. One in which it has finished comes before one in which it has only begun."""
        if (method.name, identity.seed) not in self._folders:
            pattern = f"*/{slug(method.name)}-*/seed{identity.seed}"
            folders = [folder for root in (UNFINISHED, RUNS) for folder in sorted(root.glob(pattern))]
            folders.sort(key=lambda folder: RunFiles(folder).outcome.exists())
            found = ((self.identity_in(folder, method), folder) for folder in folders)
            self._folders[method.name, identity.seed] = {stored.key: folder for stored, folder in found if stored}
        return self._folders[method.name, identity.seed].get(identity.key)

    def identity_in(self, folder: Path, method: PlannedMethod) -> RunIdentity | None:
        """Return the identity of the run in a folder, or None if that can't be told."""
        try:
            return RunIdentity.from_stored(read_workflow_run(RunFiles(folder).settings), method.load())
        except (FileNotFoundError, DamagedFileError, KeyError, ValidationError):
            return None

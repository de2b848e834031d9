"""The experiments that a call turns out to ask for. Snakemake tells that only by asking for their rules' inputs."""

import sys
from collections.abc import Sequence

from isnn.errors import InputError, RunError
from isnn.study.call import refuse
from isnn.study.covariates import refuse_unused_covariates
from isnn.study.folder_results import FolderResults
from isnn.study.forecast import Forecast
from isnn.study.locks import hold_dataset_locks, hold_lock
from isnn.study.plan import Plan


class Selection:
    def __init__(self, plan: Plan, results: FolderResults) -> None:
        self._plan = plan
        self._results = results
        self.forecast = Forecast(plan, results)

    @property
    def plan(self) -> Plan:
        """The part of the plan that was asked for so far."""
        return self._plan.only(self.forecast.experiments)

    def add(self, experiments: Sequence[str]) -> Plan:
        """Return those experiments' part of the plan, and say what it will cost if it was not asked for before."""
        part = self._plan.only(experiments)
        if not part.cells:
            names = " or ".join(experiments)
            refuse(InputError(f"Config: {names} has no run with the `methods` and `datasets` that you chose."))
        try:
            refuse_unused_covariates(job for job in part.jobs.values() if not self._results.is_archived(job))
        except InputError as error:
            refuse(error)
        for line in self.forecast.describe(part.cells):
            print(line, file=sys.stderr)
        return part

    def hold_locks(self) -> None:
        """A call that asks for no experiment takes no lock, so it can run beside one that does."""
        if not self.forecast.experiments:
            return
        try:
            hold_lock(f"preset-{self._plan.config.preset}")
            hold_dataset_locks(self.plan.run_datasets.values())
        except RunError as error:
            refuse(error)

"""The studies of one report. Each has a config of its own, and runs of two studies are never averaged."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Self

import pandas as pd

from isnn.paper.study import Study, in_order
from isnn.study.datasets import PlannedDataset
from isnn.study.plan import Plan
from isnn.study.report_input import ReportInput


class Studies:
    """An experiment is shown from the first source in which it has finished, or else from the first that has it.

    A source with rebuilt graphs stands apart: all of its experiments are kept, and they hide no others.
    """

    def __init__(self, *sources: ReportInput) -> None:
        self.all: list[Study] = []
        first_cell = 0
        for source in _shown_parts(sources) if len(sources) > 1 else sources:
            self.all.append(Study(source, first_cell, stands_apart=len(sources) > 1 and _has_rebuilt_graphs(source)))
            first_cell += sum(map(len, source.plan.cells.values()))
        self._with_tables = [study for study in self.all if not study.stands_apart] or self.all
        self.main = max(self._with_tables, key=lambda study: len(study.plan.cells))
        """It has the most experiments, and speaks for those that no study has."""

    @classmethod
    def planned(cls, plan: Plan) -> Self:
        """Return a study that has no runs, which is enough to tell what it will show."""
        return cls(ReportInput(plan=plan, summaries={}, runs={}, choices={}))

    def of(self, experiment: str) -> Study:
        """Return the study whose runs that experiment's table shows."""
        return next((study for study in self._with_tables if experiment in study.plan.cells), self.main)

    def having(self, *experiments: str) -> list[Study]:
        return [study for study in self.all if not study.plan.cells.keys().isdisjoint(experiments)]

    def named(self, archive: str) -> Study:
        return next(study for study in self.all if study.source.archive == archive)

    def finished(self, *experiments: str, metric: str = "micro_f1") -> pd.DataFrame:
        """Return the scores that the tables of those experiments show, in their order."""
        scores = [self.of(name).finished(name, metric=metric) for name in experiments]
        return stacked(scores or [self.main.finished(metric=metric)])

    def by_method(self, *experiments: str, metric: str = "micro_f1") -> pd.DataFrame:
        """Return each method's score on each dataset, from the first of the experiments that has one."""
        scores = self.finished(*experiments, metric=metric).drop_duplicates(["dataset", "method"])
        return in_order(scores, "dataset", self.datasets)

    def warnings_on(self, datasets: Iterable[str]) -> list[str]:
        names = set(datasets)
        shown = (study for study in self.all if names & study.plan.run_datasets.keys())
        warnings = (study.warnings_on(names & study.plan.run_datasets.keys()) for study in shown)
        return list(dict.fromkeys(warning for own in warnings for warning in own))

    def is_rebuilt(self, dataset: str) -> bool:
        return dataset in self.datasets and self.datasets[dataset].origin == "rebuilt"

    @cached_property
    def datasets(self) -> dict[str, PlannedDataset]:
        return {name: one for study in [self.main, *self.all] for name, one in study.plan.datasets.items()}


def stacked(frames: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Join frames end to end. An empty one gives the columns only if all are empty, so that it changes no type."""
    return pd.concat([frame for frame in frames if not frame.empty] or frames[:1], ignore_index=True)


def _shown_parts(sources: Sequence[ReportInput]) -> list[ReportInput]:
    real = [source for source in sources if not _has_rebuilt_graphs(source)]
    shown = [source.only(names) for source in real if (names := _shown_from(source, real))]
    return [*shown, *filter(_has_rebuilt_graphs, sources)]


def _has_rebuilt_graphs(source: ReportInput) -> bool:
    return any(dataset.origin == "rebuilt" for dataset in source.plan.run_datasets.values())


def _shown_from(source: ReportInput, sources: Sequence[ReportInput]) -> list[str]:
    def chosen(experiment: str) -> ReportInput:
        having = [one for one in sources if experiment in one.plan.cells]
        return next((one for one in having if one.has_finished(experiment)), having[0])

    return [experiment for experiment in source.plan.cells if chosen(experiment) is source]

"""From a config to the jobs that its experiments need. It imports no torch."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import pairwise, product
from typing import Any, Self

from isnn.errors import InputError
from isnn.io.settings import Value, suggestion
from isnn.methods.registry import catalog
from isnn.runs.identity import Folds
from isnn.study.config import Config, Experiment
from isnn.study.datasets import PlannedDataset, floor_datasets, known_datasets, selected_datasets
from isnn.study.job import Job, Tuning
from isnn.study.methods import ConfiguredMethod, PlannedMethod, grid_points, known_methods

# One of four folds tests and one validates, which is the field's split of 50, 25 and 25%.
_QUARTERS = Folds(count=4, redrawn=True)


class Cell(Value):
    """A place in an experiment's table, and the runs that it expects."""

    dataset: str
    method: str
    swept: dict[str, Any]
    """The value of each parameter that the experiment sweeps."""
    shuffled: bool = False
    seeds: int = 0
    jobs: tuple[str, ...] = ()
    """These make its runs, in the order of their seeds. A cell that is not run has none."""

    @property
    def gamma(self) -> float | None:
        return self.swept.get("gamma")


class Plan(Value):
    """Some experiments and their jobs. It is fixed when the workflow starts, and the rules are handed their parts."""

    config: Config
    datasets: dict[str, PlannedDataset]
    """Every dataset that has a place in a table, whether or not it is run."""
    methods: dict[str, PlannedMethod]
    cells: dict[str, list[Cell]]
    """The cells of each experiment that has any run."""
    scored_jobs: dict[str, Job]

    @cached_property
    def tunings(self) -> dict[str, Tuning]:
        return {job.tuning.key: job.tuning for job in self.scored_jobs.values() if job.tuning}

    @cached_property
    def jobs(self) -> dict[str, Job]:
        """Tuning's candidates, and the scored jobs."""
        candidates = {job.key: job for tuning in self.tunings.values() for job in tuning.candidates}
        return candidates | self.scored_jobs

    @cached_property
    def run_datasets(self) -> dict[str, PlannedDataset]:
        used = {job.dataset.name for job in self.scored_jobs.values()}
        return {name: dataset for name, dataset in self.datasets.items() if name in used}

    @cached_property
    def main_datasets(self) -> dict[str, PlannedDataset]:
        """Those that are run, without the ones that only serve some experiments."""
        return {name: dataset for name, dataset in self.run_datasets.items() if not dataset.is_auxiliary}

    @property
    def datasets_not_run(self) -> list[PlannedDataset]:
        """The paper's datasets that have a place in the tables and no job."""
        of_paper = (dataset for name, dataset in self.datasets.items() if dataset.paper_name == name)
        return [dataset for dataset in of_paper if dataset.name not in self.run_datasets]

    def only(self, experiments: Iterable[str]) -> Self:
        """Return the part of this plan that those experiments need."""
        wanted = set(experiments)
        cells = {name: cells for name, cells in self.cells.items() if name in wanted}
        keys = [key for experiment in cells.values() for cell in experiment for key in cell.jobs]
        used = {cell.dataset for experiment in cells.values() for cell in experiment}
        datasets = {name: own for name, own in self.datasets.items() if name in used or not own.is_auxiliary}
        return self.replace(datasets=datasets, cells=cells, scored_jobs={key: self.scored_jobs[key] for key in keys})

    def selected(self) -> Self:
        """Return the part that the config's `experiments` names."""
        part = self.only(self.config.selected_experiments)
        if not part.cells:
            raise InputError("Config: methods: none of these methods is in any of the selected experiments.")
        return part


def make_plan(config: Config) -> Plan:
    """Plan every experiment of the config, so that a job is the same whichever of them a call asks for."""
    planner = _Planner(config)
    wanted = {name: list(planner.cells(name, experiment)) for name, experiment in config.experiment_settings.items()}
    jobs_of_setting = _shared_jobs([job for pairs in wanted.values() for _, job in pairs if job])
    cells: dict[str, list[Cell]] = {}
    for name, pairs in wanted.items():
        if any(job for _, job in pairs):
            cells[name] = [_with_jobs(cell, job, jobs_of_setting) if job else cell for cell, job in pairs]
    shown = [*planner.shown_datasets(None), *(cell.dataset for pairs in wanted.values() for cell, _ in pairs)]
    return Plan(
        config=config,
        datasets={name: planner.known[name] for name in shown},
        methods={name: method.planned for name, method in planner.methods.items()},
        cells=cells,
        scored_jobs={job.key: job for jobs in jobs_of_setting.values() for job in jobs},
    )


def _setting_of(job: Job) -> str:
    return job.replace(seeds=()).key


def _shared_jobs(wanted: Iterable[Job]) -> dict[str, list[Job]]:
    """Return the jobs of each setting. If one table has 3 of its seeds and another 10, they have 3 and 7."""
    by_setting: dict[str, list[Job]] = defaultdict(list)
    for job in wanted:
        by_setting[_setting_of(job)].append(job)
    shared = {}
    for setting, jobs in by_setting.items():
        cuts = sorted({0, *(len(job.seeds) for job in jobs)})
        shared[setting] = [jobs[0].replace(seeds=range(start, end)) for start, end in pairwise(cuts)]
    return shared


def _with_jobs(cell: Cell, wanted: Job, jobs_of_setting: Mapping[str, list[Job]]) -> Cell:
    keys = [job.key for job in jobs_of_setting[_setting_of(wanted)] if job.seeds[0] in wanted.seeds]
    return cell.replace(seeds=len(wanted.seeds), jobs=keys)


class _Planner:
    def __init__(self, config: Config) -> None:
        known = known_datasets(config)
        self.config = config
        self.selected = selected_datasets(config, known)
        self.floor = floor_datasets(config, known)
        self.known = known | self.selected | self.floor
        self.methods = known_methods(config, self.known)
        self.tunings: dict[str, Tuning] = {}
        self._check_names()

    def _check_names(self) -> None:
        _refuse_unknown("methods", self.config.methods, self.methods)
        for name, experiment in self.config.experiment_settings.items():
            where = f"experiment_settings.{name}"
            _refuse_unknown(f"{where}.methods", experiment.methods, self.methods)
            _refuse_unknown(f"{where}.extra_rows", [row.method for row in experiment.extra_rows], self.methods)
            _refuse_unknown(f"{where}.fixed_datasets", experiment.fixed_datasets, self.known)
            _refuse_unknown(f"{where}.untuned", experiment.untuned, self.methods)
            _refuse_unknown(f"{where}.datasets", experiment.datasets, self.known)
            _refuse_unknown(f"{where}.redrawn_on", experiment.redrawn_on, self.known)
            _refuse_unknown(f"{where}.fewer_folds", experiment.fewer_folds, self.methods)
            for datasets in experiment.fewer_folds.values():
                _refuse_unknown(f"{where}.fewer_folds", datasets, self.known)

    def shown_datasets(self, listed: list[str] | None) -> list[str]:
        """Return a table's datasets. The paper's keep their place, as not run, in any report on the paper's data."""
        of_paper = [name for name, dataset in self.known.items() if dataset.paper_name == name]
        kept = [*(of_paper if set(of_paper) & set(self.selected) else ()), *self.selected]
        return list(dict.fromkeys([*(name for name in listed or kept if name in kept), *self._run_datasets(listed)]))

    def _run_datasets(self, listed: list[str] | None) -> list[str]:
        """Return those of an experiment's datasets that are selected. If none is, the first selected one stands in."""
        return [name for name in self.selected if listed is None or name in listed] or list(self.selected)[:1]

    def cells(self, name: str, experiment: Experiment) -> Iterator[tuple[Cell, Job | None]]:
        """Yield each cell of an experiment, with a job of all of its seeds if it is run."""
        shown = self.shown_datasets(experiment.datasets)
        run = self._run_datasets(experiment.datasets)
        if experiment.on_floor_datasets:
            shown = run = list(self.floor)
        elif experiment.fixed_datasets:
            shown = run = experiment.fixed_datasets
            for dataset in set(run) - set(self.selected):
                self.known[dataset] = self.known[dataset].hashed().replace(is_auxiliary=True)
        controls = [False, True] if experiment.shuffled_control else [False]
        for dataset in shown:
            for (row, settings), shuffled in product(self._rows(name, experiment, self.known[dataset]), controls):
                cell = row.replace(shuffled=shuffled)
                is_run = dataset in run and cell.method in (self.config.methods or [cell.method])
                yield cell, self._job_of(name, cell, settings) if is_run else None

    def _rows(self, name: str, experiment: Experiment, dataset: PlannedDataset) -> Iterator[tuple[Cell, Experiment]]:
        """Yield each of an experiment's rows for one dataset, with the experiment's settings as they apply to it."""
        added = [method for method in self.methods if method not in catalog()] if experiment.open else []
        for method in dict.fromkeys([*experiment.methods, *added]):
            for swept in self._points(dataset, self.methods[method], experiment.sweep, name, experiment.params):
                yield Cell(dataset=dataset.name, method=method, swept=swept), experiment
        for row in experiment.extra_rows:
            if (data := dataset.changed(row.data)) is None:
                continue
            self.known[data.name] = data
            one_point = {key: [value] for key, value in row.params.items()}
            (swept,) = self._points(data, self.methods[row.method], one_point, name, experiment.params)
            settings = experiment.model_copy(
                update=row.model_dump(include={"grid", "seeds_per_fold"}, exclude_none=True)
            )
            yield Cell(dataset=data.name, method=row.method, swept=swept), settings

    def _points(
        self,
        dataset: PlannedDataset,
        method: ConfiguredMethod,
        grid: Mapping[str, list[Any]],
        experiment: str,
        fixed: Mapping[str, Any],
    ) -> list[dict[str, Any]]:
        """Return a grid's distinct points, with their values checked and typed as the method's parameters."""
        points: list[dict[str, Any]] = []
        for given in grid_points(grid):
            where = f"experiment_settings.{experiment}, for {method.name}"
            params = method.params(dataset.settings_name, {**fixed, **given}, where)
            point = {key: params[key] for key in given}
            if point not in points:
                points.append(point)
        return points

    def _job_of(self, name: str, cell: Cell, experiment: Experiment) -> Job:
        dataset = self.known[cell.dataset]
        method = self.methods[cell.method]
        needs_graph = method.implementation.uses_edges or method.implementation.uses_features
        if needs_graph and dataset.origin == "no_graph" and not dataset.has_glass_features:
            raise InputError(
                f"Config: experiment_settings.{name}: {method.name} needs the graph, and this experiment reads none."
            )
        fixed = experiment.params | cell.swept
        job = self._job(dataset, method, fixed, self._run_count(cell, experiment), experiment)
        inherited = None if experiment.grid else method.tuning_owner(self.methods, dataset.settings_name)
        owner, keys = inherited or (method, set(experiment.grid))
        tuned_keys = sorted(keys - set(fixed))
        if tuned_keys and not {owner.name, method.name} & set(experiment.untuned or ()):
            job = job.replace(tuning=self._tuning(name, experiment, job, owner, fixed), tuned_keys=tuned_keys)
        if experiment.timed:
            # A timed run never stops early, so patience is no part of what it is.
            job = job.replace(params=job.params | {"patience": None}, timed=True)
        return job.replace(shuffled=cell.shuffled, varied={key: job.params[key] for key in fixed})

    def _run_count(self, cell: Cell, experiment: Experiment) -> int:
        fewer = experiment.fewer_folds.get(cell.method, {}).get(cell.dataset)
        if experiment.cross_validated:
            return fewer if fewer and fewer < self.config.folds else self.config.folds * experiment.seeds_per_fold
        limits = [self.config.seeds, experiment.seeds, fewer, experiment.control_seeds if cell.shuffled else None]
        return min(limit for limit in limits if limit)

    def _job(
        self, dataset: PlannedDataset, method: ConfiguredMethod, fixed: dict[str, Any], runs: int, within: Experiment
    ) -> Job:
        is_redrawn = dataset.name in (within.redrawn_on or ())
        return Job(
            dataset=dataset.replace(folds=_QUARTERS) if is_redrawn else dataset,
            method=method.planned,
            params=method.params(dataset.settings_name, fixed),
            epochs=min(self.config.epochs, within.epochs or self.config.epochs),
            seeds=tuple(range(runs)),
            cross_validated=within.cross_validated or is_redrawn,
            chooses_threshold=within.chooses_threshold,
        )

    def _tuning(
        self, name: str, experiment: Experiment, job: Job, owner: ConfiguredMethod, fixed: dict[str, Any]
    ) -> Tuning:
        """Return the tuning of a job. Each fold or redrawn split is tuned apart, on its first seed.

        An experiment's own grid tunes the job as it is. A method's grid tunes that method once, for all experiments.
        """
        if experiment.grid:
            grid = {key: values for key, values in experiment.grid.items() if key not in fixed}
        else:
            grid = owner.grid(job.dataset.settings_name)
            fixed = {}
        runs = len(job.seeds) if job.cross_validated else self.config.tuning_seeds
        if job.shares_folds:
            runs = min(runs, self.config.folds)
        protocol = (job.epochs, job.cross_validated, job.shares_folds, job.chooses_threshold)
        key = repr((job.dataset.name, owner.name, grid, fixed, runs, protocol))
        if key not in self.tunings:
            self.tunings[key] = Tuning(
                base=self._job(job.dataset, owner, fixed, runs, experiment),
                points=self._points(job.dataset, owner, grid, name, fixed),
            )
        return self.tunings[key]


def _refuse_unknown(key: str, names: Iterable[str] | None, known: Mapping[str, Any]) -> None:
    for name in names or ():
        if name not in known:
            raise InputError(f"Config: {key}: there is no {name!r}. {suggestion(name, known)}")

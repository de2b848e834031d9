"""A job is one setting of one method on one dataset, over some seeds. It is the recipe for their identities."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from isnn.io.files import digest
from isnn.io.settings import Value
from isnn.runs.identity import LOOP_VERSION, SCORING_VERSION, TUNING_VERSION, RunIdentity
from isnn.study.datasets import DatasetSummary, PlannedDataset, slug
from isnn.study.methods import PlannedMethod, values_text
from isnn.study.tuning import Choice

RUNS = Path("results/runs")
RECORDS = Path("results/records")
UNFINISHED = Path("results/unfinished")
"""Here a job keeps its checkpoints and finished seeds until it is scored. No rule has this folder as its output."""


class Job(Value):
    dataset: PlannedDataset
    method: PlannedMethod
    params: dict[str, Any]
    epochs: int
    seeds: tuple[int, ...]
    timed: bool = False
    shuffled: bool = False
    cross_validated: bool = False
    """If so, each seed is tested on the fold that the dataset's `folds` give it."""
    chooses_threshold: bool = False
    scored: bool = True
    """A point of a tuning grid is not scored on the test split."""
    tuning: "Tuning | None" = None
    tuned_keys: tuple[str, ...] = ()
    """These parameters take the values that `tuning` chooses."""
    varied: dict[str, Any] = {}  # noqa: RUF012
    """Those of `params` that tell this job from its neighbours in a sweep or a grid. They only describe it."""

    @cached_property
    def key(self) -> str:
        """The name of the job's files. It changes with anything that could change a record, and with nothing else."""
        recipe = self.model_dump(mode="json", exclude={"dataset", "method", "tuning", "varied"})
        code = (self.method.name, self.method.implementation, self.method.version, LOOP_VERSION, SCORING_VERSION)
        data = [str(path) for path in self.data_files.values()]
        tuning = self.tuning.key if self.tuning else None
        return f"{self.dataset.slug}/{slug(self.method.name)}-{digest(recipe, code, data, tuning)[:10]}"

    @property
    def description(self) -> str:
        """The job in words, such as "ISNN on PPI-BP, γ = 0.1, seeds 0 to 9"."""
        parts = [f"{self.method.label} on {self.dataset.label}"]
        if self.varied:
            parts.append(values_text(self.varied))
        if not self.scored:
            parts.append("for tuning")
        if self.tuning:
            parts.append("as tuned")
        if self.timed:
            parts.append("timed")
        if self.shuffled:
            parts.append("held-out labels shuffled")
        goes_round_again = self.shares_folds and self.seeds[-1] >= self.dataset.folds.count
        if goes_round_again:
            parts.append("cross-validated")
        unit = "fold" if self.shares_folds and not goes_round_again else "seed"
        if len(self.seeds) == 1:
            parts.append(f"{unit} {self.seeds[0]}")
        else:
            parts.append(f"{unit}s {self.seeds[0]} to {self.seeds[-1]}")
        return ", ".join(parts)

    @property
    def shares_folds(self) -> bool:
        """Whether its seeds go through one stored set of folds."""
        return self.cross_validated and not self.dataset.folds.redrawn

    @property
    def data_files(self) -> dict[str, Path]:
        files = {"dataset": self.dataset.dataset_file}
        if self.method.uses_features:
            files["features"] = self.dataset.features_file
        if self.shares_folds:
            files["folds"] = self.dataset.folds_file
        return files

    @property
    def rules(self) -> list[str]:
        """The rules that it goes through. A timed job has all of its stages in one."""
        if self.timed:
            return ["timing", "score"]
        precomputing = ["precompute"] if self.method.precomputes else []
        pretraining = ["pretrain", "hybrid_graph"] if self.method.pretrains else []
        return [*precomputing, *pretraining, "train", "score"]

    @property
    def records_file(self) -> Path:
        return RECORDS / f"{self.key}.json"

    @property
    def most_epochs(self) -> int:
        limit = None if self.timed else self.params["max_epochs"]
        return min(self.epochs, limit or self.epochs)

    def identity(self, seed: int, data: DatasetSummary, chosen: Mapping[str, Any]) -> RunIdentity:
        """Complete the recipe with what only earlier jobs can tell: the prepared data, and tuning's choice."""
        return RunIdentity(
            method=self.method.name,
            implementation=self.method.implementation,
            method_version=self.method.version,
            params=self.params | {key: chosen[key] for key in self.tuned_keys},
            seed=seed,
            epochs=self.epochs,
            timed=self.timed,
            shuffled=self.shuffled,
            fold=self.dataset.folds.fold_of(seed) if self.cross_validated else None,
            folds=self.dataset.folds if self.cross_validated else None,
            dataset_sha256=self._hash_of(data),
            pretraining=self.dataset.pretraining if self.method.uses_features and not data.features else None,
            chooses_threshold=self.chooses_threshold and data.task == "multilabel",
        )

    def _hash_of(self, data: DatasetSummary) -> str:
        """Given the same splits, groups shape a run only through its folds or through the method's inner splits.

        The methods that may use groups are also the only ones that see direction and covariates.
        """
        if self.cross_validated or self.method.may_use_groups:
            return data.sha256
        return data.sha256_without_groups or data.sha256

    def identities(self, data: DatasetSummary, choice: Choice | None) -> list[RunIdentity]:
        return [self.identity(seed, data, choice.values_for(seed) if choice else {}) for seed in self.seeds]


class Tuning(Value):
    """A job, and the points of a grid to try in it."""

    base: Job
    points: list[dict[str, Any]]

    @cached_property
    def candidates(self) -> list[Job]:
        return [self.base.replace(params=self.base.params | point, varied=point, scored=False) for point in self.points]

    @cached_property
    def key(self) -> str:
        name = digest([job.key for job in self.candidates], TUNING_VERSION)[:10]
        return f"{self.base.dataset.slug}/{slug(self.base.method.name)}-{name}"

    @property
    def file(self) -> Path:
        return Path(f"results/tuning/{self.key}.json")

"""The runs of an evaluation, in its folder. Only a method that chooses an epoch keeps a fold for validation."""

import logging
import statistics
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

import numpy as np
from filelock import Timeout

from isnn.data.dataset import Dataset, write_prepared
from isnn.errors import InputError, RunError
from isnn.evaluation import MARK, OWN_NAMES
from isnn.evaluation.folds import Folding
from isnn.evaluation.options import Candidate, EvaluationOptions
from isnn.evaluation.parallel import Work, train_all
from isnn.io.console import counted
from isnn.io.files import digest, link_or_copy, read_arrays, read_if_intact, read_json, write_arrays, write_json
from isnn.io.locks import locked
from isnn.io.machine import machine_bytes
from isnn.runs.fitting import FitOptions, identity_of
from isnn.runs.held_out import HeldOut, predictions_of, thresholds_for, write_held_out, write_thresholds
from isnn.runs.identity import FeatureSettings, Folds, RunIdentity
from isnn.runs.memory import READING, Sizes, peak_bytes, refuse_if_too_large
from isnn.runs.record import Record
from isnn.runs.run import Inputs, Resources, Run, RunFiles
from isnn.runs.scoring import score
from isnn.stats.metrics import Metric, decide
from isnn.stats.pooled import OutOfFold, best_of, with_choice_allowed_for

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """One method's runs."""

    candidate: Candidate
    folding: Folding
    records: Sequence[Record]
    cross_validated: OutOfFold
    thresholds: np.ndarray | None
    """These were chosen on all folds, for the model that trains on all of them."""
    tested: OutOfFold | None = None
    """That model's predictions of the user's own test rows, if there are any."""

    @property
    def predictions(self) -> OutOfFold:
        """The predictions whose scores are reported."""
        return self.tested or self.cross_validated


def best_outcome(outcomes: Sequence[Outcome], metric: Metric) -> Outcome:
    """Cross-validation chooses, so the user's test rows have no say."""
    return outcomes[best_of([outcome.cross_validated for outcome in outcomes], metric)]


def selected_predictions(outcomes: Sequence[Outcome], metric: Metric) -> OutOfFold:
    """Return the best method's predictions, where no row had a part in choosing the method that predicts it."""
    if tested := best_outcome(outcomes, metric).tested:
        return tested
    return with_choice_allowed_for([outcome.cross_validated for outcome in outcomes], metric)


class CrossValidation:
    def __init__(
        self, folding: Folding, options: EvaluationOptions, metric: Metric, default_metric: Metric, folder: Path
    ) -> None:
        self.folding = folding
        self.dataset = folding.dataset
        self.options = options
        self.metric = metric
        self.default_metric = default_metric
        self.folder = folder
        methods = options.candidates()
        self.candidates = methods + [
            replace(candidate, control="shuffled") for candidate in methods if candidate.sees_graph(self.dataset)
        ]
        if self.dataset.covariates is not None:
            takers = [candidate for candidate in methods if candidate.implementation.uses_covariates]
            if not takers:
                raise InputError("None of these methods can use covariates. Add auto to --methods.")
            self.candidates += [replace(candidate, control="covariates") for candidate in takers]
        if metric != default_metric:
            choosers = filter(self._selects_epoch, methods)
            self.candidates += [replace(candidate, control="default_metric") for candidate in choosers]
        if not all(self._folding_of(candidate).trainable_folds for candidate in methods):
            raise InputError(f"No fold has two classes to train on. {_advice_on_folds(folding)}")
        self.jobs = self._job_count()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """Hold the folder, unless it has other data, other folds, or files that are not an evaluation's."""
        folder = self.folder
        mark = folder / MARK
        wanted = {"dataset_sha256": self.dataset.sha256, "folds_sha256": digest(self.folding.folds)}
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder} is a file. An evaluation needs a folder.")
        if not mark.exists() and (taken := [name for name in OWN_NAMES if (folder / name).exists()]):
            raise InputError(f"{folder} has {taken[0]}, but is not the folder of an evaluation. Choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            with locked(folder / ".lock", wait=False):
                if mark.exists() and not wanted.items() <= read_json(mark).items():
                    raise InputError(
                        f"{folder} holds an evaluation of other data, groups or folds, and is left as it is. "
                        "Choose another folder."
                    )
                write_json(mark, wanted)
                yield
        except Timeout:
            raise RunError(f"Another isnn evaluate is working in {folder}. Wait for it, or choose another.") from None

    def outcomes(self) -> list[Outcome]:
        """Train what is missing. A method that diverged is left out, with a warning."""
        by_method = [
            [self._fold_work(candidate, fold) for fold in self._folding_of(candidate).trainable_folds]
            for candidate in self.candidates
        ]
        for candidate, works in zip(self.candidates, by_method, strict=True):
            self._prepare(candidate, works[0])
        # The methods take turns, so that the bar's estimate of the time left is fair from the start.
        in_turns = [work for turn in zip_longest(*by_method) for work in turn if work]
        train_all(in_turns + self._likely_final_work(), self.jobs, "cross-validation")
        outcomes = [
            self._outcome(candidate, works)
            for candidate, works in zip(self.candidates, by_method, strict=True)
            if _all_converged(candidate, works)
        ]
        return self._with_test_rows(outcomes) if self.dataset.grouping.own_test_rows else outcomes

    def save_model(self, outcome: Outcome) -> None:
        """Leave the method in model/, trained on all labelled rows but the user's test rows."""
        work = self._final_work(outcome, side_by_side=1)
        run = work.run
        train_all([work], 1, f"the final model of {outcome.candidate.name}")
        write_thresholds(run.folder, outcome.thresholds, self.metric)
        write_held_out(run.folder, _held_out(outcome))
        if score(run, Inputs.read(work.files, self.dataset)).status != "ok":
            raise RunError(f"{outcome.candidate.name} diverged on all labelled rows. Leave it out of --methods.")
        target = RunFiles(self.folder / "model")
        target.folder.mkdir(exist_ok=True)
        # model.json goes first and comes last, so that a folder that is half replaced is not a model.
        target.model.unlink(missing_ok=True)
        for path in filter(Path.is_file, vars(target).values()):
            path.unlink()
        for path in sorted(run.folder.glob("[!.]*"), key=lambda path: path == run.files.model):
            link_or_copy(path, target.folder / path.name)

    def _job_count(self) -> int:
        """Return how many runs fit side by side. A method that does not fit even alone is refused."""
        runs = [self._work(candidate, self._identity(candidate), 1).run for candidate in self.candidates]
        for run in runs:
            refuse_if_too_large(run, self.dataset)
        sizes = Sizes.of(self.dataset.summary())
        each = max(peak_bytes(run.method.name, sizes, run.params.width) for run in runs)
        # This process holds the dataset too.
        fitting = (machine_bytes() - peak_bytes(READING, sizes)) // each
        wanted = min(self.options.cores, self.folding.count * len(runs))
        if fitting < wanted and not self.options.jobs:
            log.info(f"The memory has room for {counted(max(fitting, 1), 'run')} at a time.")
        return max(wanted if self.options.jobs else min(wanted, fitting), 1)

    @cached_property
    def _shuffled_dataset(self) -> Dataset:
        return self.dataset.with_graph_shuffled(self.options.seed)

    @cached_property
    def _covariates_alone(self) -> Dataset:
        return self.dataset.with_covariates_and_sizes_alone()

    def _dataset_of(self, candidate: Candidate) -> Dataset:
        if candidate.control == "shuffled":
            return self._shuffled_dataset
        return self._covariates_alone if candidate.control == "covariates" else self.dataset

    def _identity(self, candidate: Candidate) -> RunIdentity:
        return identity_of(self._dataset_of(candidate), candidate.resolved, self.options.seed, self.options.epochs)

    def _selects_epoch(self, candidate: Candidate) -> bool:
        return Run(self._identity(candidate), candidate.implementation, Path()).selects_epoch

    def _folding_of(self, candidate: Candidate) -> Folding:
        """A method whose runs in this folder were begun with a validation fold goes on with those."""
        real = replace(candidate, control=None)
        was_begun = self._work(real, self._fold_identity(real, 0), 1).run.folder.parent.exists()
        return self._validating_folding if was_begun or self._selects_epoch(candidate) else self.folding

    @cached_property
    def _validating_folding(self) -> Folding:
        return replace(self.folding, validates=True)

    def _fold_identity(self, candidate: Candidate, fold: int) -> RunIdentity:
        folds = Folds(count=self.folding.count)
        return self._identity(candidate).replace(seed=self.options.seed + fold, fold=fold, folds=folds)

    def _fold_work(self, candidate: Candidate, fold: int) -> Work:
        """A run with no epoch to choose is the same for every metric, so another --metric does not train it again."""
        identity = self._fold_identity(candidate, fold)
        if self._selects_epoch(candidate):
            identity = identity.replace(selected_on=self.default_metric if candidate.control else self.metric)
        elif not self._folding_of(candidate).validates:
            identity = identity.replace(kept_epoch=Run(identity, candidate.implementation, Path()).epochs)
        return self._work(candidate, identity, self.jobs)

    def _likely_final_work(self) -> list[Work]:
        """Return the first method's run on all rows, if that needs nothing from the folds and can go beside them.

        That method is usually the one that is recommended, and its run would otherwise leave the other cores idle.
        """
        first = self.candidates[0]
        if self.jobs == 1 or self._selects_epoch(first):
            return []
        identity = self._identity(first)
        epochs = Run(identity, first.implementation, Path()).epochs
        return [self._work(first, identity.replace(kept_epoch=epochs), self.jobs)]

    def _final_work(self, outcome: Outcome, side_by_side: int) -> Work:
        """With no rows to validate on, the run keeps the median of the folds' best epochs."""
        epoch = statistics.median_high(record.selected_epoch or 1 for record in outcome.records)
        return self._work(outcome.candidate, self._identity(outcome.candidate).replace(kept_epoch=epoch), side_by_side)

    def _work(self, candidate: Candidate, identity: RunIdentity, side_by_side: int) -> Work:
        endings = {"shuffled": f"-shuffled{self.options.seed}", "covariates": "-covariates-and-sizes"}
        graph = endings.get(candidate.control or "", "")
        stems = {"dataset": f"dataset{graph}"}
        if identity.fold is not None:
            stems["folds"] = "folds"
        if candidate.implementation.uses_features:
            made = identity.pretraining
            stems["features"] = f"features-{digest(made.model_dump())[:10]}{graph}" if made else "features"
        root = self.folder.absolute()
        files = {name: root / "data" / f"{stem}.safetensors" for name, stem in stems.items()}
        part = "all" if identity.fold is None else f"fold{identity.fold}"
        folder = root / "runs" / f"{candidate.name}-{identity.setting_key[:10]}" / f"{part}-seed{identity.seed}"
        resources = Resources(self.options.device, self._threads(side_by_side), checkpoint_seconds=10, progress=False)
        saves_model = identity.fold is None and candidate.control is None
        return Work(Run(identity, candidate.implementation, folder, resources, saves_model), files)

    def _threads(self, side_by_side: int) -> int:
        return max(min(FitOptions().thread_count(len(self.dataset.node_ids)), self.options.cores // side_by_side), 1)

    def _prepare(self, candidate: Candidate, work: Work) -> None:
        """Store a method's inputs, unless they are there for another method already."""
        dataset = self._dataset_of(candidate)
        for name, path in work.files.items():
            if read_if_intact(path, read_arrays) is not None:
                continue
            if name == "dataset":
                write_prepared(path, dataset)
            elif name == "folds":
                write_arrays(path, {"folds": self.folding.folds})
            else:
                # This imports torch. With that, evaluating `membership` on the example takes 4.3 s in place of 3.0 s.
                from isnn.runs.features import write_features

                pretraining = work.run.identity.pretraining
                settings = pretraining.settings if pretraining else FeatureSettings()
                write_features(path, dataset, settings, Resources(self.options.device, self._threads(1), 10))

    def _outcome(self, candidate: Candidate, works: Sequence[Work]) -> Outcome:
        """Gather the out-of-fold predictions. Each fold is decided with thresholds that the other folds chose."""
        folding = self._folding_of(candidate)
        rows = folding.rows
        folds = folding.folds[rows]
        probabilities = (~folding.unseen_classes[folds]).astype(np.float32)
        for work in works:
            in_fold = folds == work.run.identity.fold
            probabilities[in_fold] = _probabilities(work)[rows[in_fold]]
        predictions = predictions_of(self.dataset, rows, probabilities, folds, None)
        predicted = np.empty_like(predictions.predicted)
        for fold in range(folding.count):
            others = folds != fold
            thresholds = thresholds_for(self.dataset, rows[others], predictions.only(others), self.metric)
            predicted[~others] = decide(probabilities[~others], self.dataset.multilabel, thresholds)
        records = [record for work in works if (record := work.run.unscored_record())]
        thresholds = thresholds_for(self.dataset, rows, predictions, self.metric)
        return Outcome(candidate, folding, records, replace(predictions, predicted=predicted), thresholds)

    def _with_test_rows(self, outcomes: Sequence[Outcome]) -> list[Outcome]:
        works = [self._final_work(outcome, self.jobs) for outcome in outcomes]
        train_all(works, self.jobs, "for your test rows")
        rows = self.dataset.rows("test")
        result = []
        for outcome, work in zip(outcomes, works, strict=True):
            if _all_converged(outcome.candidate, [work]):
                probabilities = _probabilities(work)[rows]
                tested = predictions_of(self.dataset, rows, probabilities, np.zeros_like(rows), outcome.thresholds)
                result.append(replace(outcome, tested=tested))
        return result


def _advice_on_folds(folding: Folding) -> str:
    if not folding.left_out.any():
        return "Use more folds or smaller groups."
    return (
        "Training leaves out the relatives of a fold's subgraphs, and nearly all are related. "
        "If new subgraphs will be relatives of these too, give --groups none."
    )


def _held_out(outcome: Outcome) -> HeldOut:
    own = outcome.predictions
    folding = outcome.folding
    return HeldOut(folding.scored, own.labels, own.probabilities, own.predicted, own.folds, folding.trained)


def _probabilities(work: Work) -> np.ndarray:
    return read_arrays(work.run.files.outcome)[0]["probabilities"]


def _all_converged(candidate: Candidate, works: Sequence[Work]) -> bool:
    records = [work.run.unscored_record() for work in works]
    if diverged := sum(record is None or record.status != "ok" for record in records):
        log.warning(f"{candidate.label} diverged in {counted(diverged, 'run')}, so it is left out.")
    return not diverged

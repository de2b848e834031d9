"""Paired tests. A design fixes which methods are compared, so that no result chooses what it is tested against."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from statistics import fmean
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from isnn.paper.protocol import features_of
from isnn.paper.studies import stacked
from isnn.paper.study import Study, figures_of, in_order, with_published
from isnn.stats.intervals import difference_of
from isnn.stats.verdicts import MARGIN, Outcome, Verdict, tested_together, verdict_on_gain, verdict_on_no_gain

IN_FOLDS = "In cross-validation"
ON_SPLIT = "On the fixed split"
_OF_A_SIDE = [
    *("side", "label", "cell", "experiment", "dataset", "own_dataset", "dataset_label", "dataset_title", "method"),
    *("gamma", "cross_validated", "uses_held_out_labels", "uses_features", "is_run", "is_rebuilt", "is_comparable"),
    *("anchor", "n", "published", "status", "records", "samples"),
]
_RESULT_TYPES = {
    **dict.fromkeys(["label", "anchor", "outcome", "reproduced", "same_features"], object),
    **dict.fromkeys(["first_mean", "second_mean", "difference", "ci_low", "ci_high", "published_difference"], float),
    **dict.fromkeys(["holm_p", "holm_p_below_least_gain"], float),
}


def by_method(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.assign(side=cells["method"], label=cells["method_label"])


class Design(NamedTuple):
    """Some pairs, which are tested together on each dataset. Each side is from the first experiment that has it."""

    title: str
    experiments: Sequence[str]
    pairs: Sequence[tuple[str, str]]
    margin: float = MARGIN
    sides: Callable[[pd.DataFrame], pd.DataFrame] = by_method
    """This gives cells their `side`, by which the pairs name them, and their `label`."""
    metric: str = "micro_f1"
    paper_tables: Sequence[str] = ()
    """The paper's own leads are from these of its tables."""
    expects_gain: bool = True
    """Otherwise the claim is that no pair has one."""
    needs_every_pair: bool = True
    """Otherwise a dataset needs only those that have a place in its tables."""
    second_look: str | None = None
    """An experiment that adds seeds to one whose scores had been seen. Its tests have half of the level."""

    def planned_datasets(self, study: Study) -> list[str]:
        """Return those on which both sides of some pair are run."""
        if study.plan.cells.keys().isdisjoint(self.experiments):
            return []
        sides = self.sides(study.planned_cells(*self.experiments))
        planned = set(zip(sides["dataset"], sides["side"], strict=True))
        pairs = product(study.judged_datasets, self.pairs)
        found = (dataset for dataset, (first, second) in pairs if {(dataset, first), (dataset, second)} <= planned)
        return list(dict.fromkeys(found))

    def tested(self, *studies: Study) -> list["Family"]:
        """Return a family for each dataset. Its runs are all from one study, which is the one with the most pairs."""
        families: dict[str, Family] = {}
        for study in studies:
            if datasets := self.planned_datasets(study):
                scores = in_order(study.scores, "experiment", self.experiments)
                for family in self.tested_on(scores, datasets):
                    families[family.dataset] = max(families.get(family.dataset, family), family, key=Family.size)
        return list(families.values())

    def tested_on(self, scores: pd.DataFrame, datasets: Sequence[str]) -> list["Family"]:
        """Test the first's lead over the second, among any scores."""
        scores = scores[(scores["metric"] == self.metric) & ~scores["shuffled"]]
        scores = with_published(scores, figures_of(*self.paper_tables))
        pairs = self._paired(scores)
        return [self._family(dataset, pairs[pairs["dataset"] == dataset], scores) for dataset in datasets]

    def _paired(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Return a row for each pair and dataset that has both sides, with their columns as first_* and second_*."""
        sides = self.sides(scores.assign(own_dataset=scores["dataset"]))
        sides = sides.sort_values("n", key=lambda counts: counts == 0, kind="stable")
        sides = sides.drop_duplicates(["dataset", "side"]).filter(_OF_A_SIDE).astype({"side": str})
        pairs = pd.DataFrame(self.pairs, columns=["first_side", "second_side"], dtype=str).reset_index(names="pair")
        for prefix in ("first_", "second_"):
            pairs = pairs.merge(sides.add_prefix(prefix).rename(columns={f"{prefix}dataset": "dataset"}))
        return pairs.sort_values("pair", kind="stable")

    def _family(self, dataset: str, placed: pd.DataFrame, scores: pd.DataFrame) -> "Family":
        claimed = placed["first_published"] - placed["second_published"]
        placed = placed.assign(claimed=claimed, least_gain=self.margin)
        is_unclaimed = (claimed <= 0) & self.expects_gain
        if self.expects_gain:
            placed["least_gain"] = np.fmin(self.margin, claimed / 2)
        wanted = len(self.pairs if self.needs_every_pair else placed) - is_unclaimed.sum()
        pairs = placed[~is_unclaimed & (placed["first_n"] > 0) & (placed["second_n"] > 0)].reset_index(drop=True)

        looks = 2 if self.second_look in set(pairs["first_experiment"]) else 1
        estimates = list(map(difference_of, pairs["first_samples"], pairs["second_samples"]))
        least_gains = [gain for gain, estimate in zip(pairs["least_gain"], estimates, strict=True) if estimate]
        tests = iter(tested_together([estimate for estimate in estimates if estimate], least_gains, looks))
        pairs["test"] = [next(tests) if estimate else None for estimate in estimates]

        results = pd.DataFrame(map(_result, pairs.itertuples()), columns=list(_RESULT_TYPES))
        pairs = pairs.join(results.astype(_RESULT_TYPES)).assign(family=self.title, metric=self.metric)
        used = scores[scores["cell"].isin([*pairs["first_cell"], *pairs["second_cell"]])]
        return Family(self, dataset, pairs, used, int(wanted - len(pairs)), looks)


@dataclass(frozen=True, eq=False)
class Family:
    """The results of a design on one dataset."""

    design: Design
    dataset: str
    pairs: pd.DataFrame
    """Those with a run on each side. A pair has no `test` if its sides share fewer than two seeds or folds."""
    scores: pd.DataFrame
    """Those of the pairs' sides."""
    lacking: int
    """The number of the other pairs."""
    looks: int

    def size(self) -> int:
        return len(self.pairs)

    def titled(self, title: str) -> Self:
        return replace(self, pairs=self.pairs.assign(family=title))

    @property
    def is_waiting(self) -> bool:
        return any("missing" in status or "failed" in status for status in self.scores["status"])

    @property
    def verdict(self) -> Verdict:
        """Nothing is supported while a pair or a run is lacking."""
        outcomes: list[Outcome] = list(self.pairs["outcome"])
        if self.lacking or self.is_waiting:
            outcomes.append("can't tell")
        return verdict_on_gain(outcomes) if self.design.expects_gain else verdict_on_no_gain(outcomes)

    def count(self, outcome: Outcome) -> int:
        return sum(pair.outcome == outcome for pair in self.rows)

    @cached_property
    def rows(self) -> list[Any]:
        """The pairs that have a difference."""
        return [pair for pair in self.pairs.itertuples() if pd.notna(pair.difference)]

    @property
    def telling_pair(self) -> Any:
        """The pair that speaks most against the claim or, if no pair has a gain, the one that comes nearest to one."""
        order = ["behind", "no gain", "can't tell", "ahead"]
        pick = min if self.design.expects_gain and self.count("no gain") < self.size() else max
        return pick(self.rows, key=lambda pair: (order.index(pair.outcome), pair.difference), default=None)


def pairs_of(families: Sequence[Family]) -> pd.DataFrame:
    return stacked([family.pairs for family in families])


def _result(pair: Any) -> dict[str, Any]:
    """Folds differ in how hard they are, so both means are over the seeds or folds that both sides have."""
    shared = {score.seed for score in pair.first_samples} & {score.seed for score in pair.second_samples}
    first_mean, second_mean = (
        fmean(score.value for score in samples if score.seed in shared) if shared else np.nan
        for samples in (pair.first_samples, pair.second_samples)
    )
    published = np.nan if pair.first_cross_validated or pair.first_is_rebuilt else pair.claimed
    result = {
        "label": f"{pair.first_label} − {pair.second_label}",
        "anchor": f"{pair.first_anchor}-less-{pair.second_anchor}-in-{pair.first_experiment}",
        "first_mean": first_mean,
        "second_mean": second_mean,
        "published_difference": published,
        "same_features": _have_same_features(pair),
    }
    if pair.test is None:
        return result | {"difference": first_mean - second_mean, "outcome": "can't tell"}
    low, high = pair.test.estimate.interval()
    return result | {
        "difference": pair.test.estimate.value,
        "ci_low": low,
        "ci_high": high,
        "holm_p": pair.test.p_zero,
        "holm_p_below_least_gain": pair.test.p_below_least_gain,
        "outcome": pair.test.outcome,
        "reproduced": low <= published <= high if pd.notna(published) and pair.first_is_comparable else None,
    }


def _have_same_features(pair: Any) -> bool | None:
    """Say whether each seed had the same node features on both sides, or None if a side uses none."""
    if not (pair.first_uses_features and pair.second_uses_features):
        return None
    runs = product(pair.first_records, pair.second_records)
    return all(len(features_of([first, second])) <= 1 for first, second in runs if first.seed == second.seed)

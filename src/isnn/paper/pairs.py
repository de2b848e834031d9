"""Paired tests. A design fixes which methods are compared, so that no result chooses what it is tested against."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import pandas as pd

from isnn.paper.study import Study
from isnn.stats.intervals import difference_of
from isnn.stats.verdicts import MARGIN, Tested, tested_together

IN_FOLDS = "In cross-validation"
ON_SPLIT = "On the fixed split"
_OF_A_SIDE = [
    *("side", "label", "experiment", "dataset", "dataset_number", "dataset_label", "dataset_title", "method", "gamma"),
    *("cross_validated", "uses_held_out_labels", "anchor", "n", "mean", "published", "status", "samples"),
]
_OUTCOME_TYPES = {
    **dict.fromkeys(["label", "anchor", "effect", "reproduced"], object),
    **dict.fromkeys(["difference", "ci_low", "ci_high", "published_difference"], float),
    **dict.fromkeys(["holm_p", "holm_p_at_margin", "holm_p_equivalence"], float),
}


def by_method(cells: pd.DataFrame) -> pd.DataFrame:
    return cells.assign(side=cells["method"], label=cells["method_label"])


class Design(NamedTuple):
    """Some pairs, which are tested together on every dataset. Each side is from the first experiment that has it."""

    title: str
    experiments: Sequence[str]
    pairs: Sequence[tuple[str, str]]
    margin: float = MARGIN
    sides: Callable[[pd.DataFrame], pd.DataFrame] = by_method
    """This gives cells their `side`, by which the pairs name them, and their `label`."""
    second_look: str | None = None
    """An experiment that adds seeds to one whose scores had been seen. Its tests have half of the level."""

    def paired(self, cells: pd.DataFrame) -> pd.DataFrame:
        """Return a row for each pair and dataset that has both sides, with their columns as first_* and second_*."""
        sides = self.sides(cells).drop_duplicates(["dataset", "side"]).filter(_OF_A_SIDE).astype({"side": str})
        pairs = pd.DataFrame(self.pairs, columns=["first_side", "second_side"], dtype=str).reset_index(names="pair")
        for prefix in ("first_", "second_"):
            pairs = pairs.merge(sides.add_prefix(prefix).rename(columns={f"{prefix}dataset": "dataset"}))
        return pairs.sort_values(["first_dataset_number", "pair"], ignore_index=True)

    def is_planned(self, study: Study) -> bool:
        if study.plan.cells.keys().isdisjoint(self.experiments):
            return False
        sides = self.sides(study.planned_cells(*self.experiments))
        planned = set(zip(sides["dataset"], sides["side"], strict=True))
        pairs = product(sides["dataset"].unique(), self.pairs)
        return any({(dataset, first), (dataset, second)} <= planned for dataset, (first, second) in pairs)

    def tested(self, study: Study, dataset: str | None = None) -> "Family":
        """Test the first's micro-F1 less the second's, on all datasets or on one."""
        scores = study.finished(*self.experiments)
        pairs = self.paired(scores if dataset is None else scores[scores["dataset"] == dataset])
        looks = 2 if self.second_look in set(pairs["first_experiment"]) else 1
        estimates = list(map(difference_of, pairs["first_samples"], pairs["second_samples"]))
        tests = iter(tested_together([estimate for estimate in estimates if estimate], self.margin, looks))
        pairs["test"] = [next(tests) if estimate else None for estimate in estimates]
        outcomes = pd.DataFrame(map(_outcome, pairs.itertuples()), columns=list(_OUTCOME_TYPES))
        pairs = pairs.join(outcomes.astype(_OUTCOME_TYPES))
        return Family(self, pairs.assign(family=self.title, margin=self.margin), looks)


@dataclass(frozen=True, eq=False)
class Family:
    """The outcome of a design."""

    design: Design
    pairs: pd.DataFrame
    """A pair has no `test` if its sides share fewer than two seeds or folds."""
    looks: int

    @property
    def tests(self) -> list[Tested]:
        return list(self.pairs["test"].dropna())

    @property
    def lacking(self) -> int:
        """The number of the design's pairs that have run on no dataset."""
        return len(self.design.pairs) - self.pairs["pair"].nunique()

    @property
    def is_complete(self) -> bool:
        """A verdict needs every pair tested, with no run still to come."""
        statuses = [*self.pairs["first_status"], *self.pairs["second_status"]]
        is_waiting = any("missing" in status or "failed" in status for status in statuses)
        return not self.lacking and not is_waiting and len(self.tests) == len(self.pairs)


def pairs_of(families: Sequence[Family]) -> pd.DataFrame:
    filled = [family.pairs for family in families if not family.pairs.empty]
    return pd.concat(filled or [families[0].pairs], ignore_index=True)


def _outcome(pair: Any) -> dict[str, Any]:
    published = pair.first_published - pair.second_published
    outcome = {
        "label": f"{pair.first_label} − {pair.second_label}",
        "anchor": f"{pair.first_anchor}-less-{pair.second_anchor}",
        "published_difference": published,
    }
    if pair.test is None:
        return outcome | {"difference": pair.first_mean - pair.second_mean, "effect": "undecided"}
    low, high = pair.test.estimate.interval()
    return outcome | {
        "difference": pair.test.estimate.value,
        "ci_low": low,
        "ci_high": high,
        "holm_p": pair.test.p_zero,
        "holm_p_at_margin": pair.test.p_below_margin,
        "holm_p_equivalence": pair.test.p_equivalent,
        "effect": pair.test.effect,
        "reproduced": None if pd.isna(published) else low <= published <= high,
    }

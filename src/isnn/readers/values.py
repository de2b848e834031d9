"""Reads columns of values, for features and covariates alike: whether one holds numbers, its numbers and its gaps."""

import logging
import re
from collections.abc import Callable, Collection, Sequence

import numpy as np

from isnn.errors import InputError
from isnn.io.console import counted
from isnn.readers.options import ReadOptions
from isnn.readers.text import Numbers, is_number, shown, some

log = logging.getLogger(__name__)

_LARGEST = 3e38
_DIGITS = r"[+\u2212-]?[.,]?\d(?:[\d.,'\u2019\s]*\d)?"
_CURRENCY = r"[$€£¥₹]"
# Such as 1 200,5 or >89 or $1,200.00 or (350) or 12% or 1.200 €.
_DRESSED_NUMBER = re.compile(rf"\(?[<>≤≥~=-]*\s?{_CURRENCY}?\s?{_DIGITS}\s?(?:%|{_CURRENCY})?[)-]?")
_NUMBER_WITH_UNIT = re.compile(rf"{_DIGITS}(\s?[^\W\d][^\d]{{0,11}}2?)|([A-Za-z]{{3}}\s)(?=.*[.,]){_DIGITS}")
MOST_NUMBERED_CATEGORIES = 10
"""Up to this many whole numbers may be the names of categories, as in the stages 1, 2 and 3a, or in 3G, 4G and 5G."""


def is_meant_as_number(cell: str) -> bool:
    return is_number(cell.lower()) or _DRESSED_NUMBER.fullmatch(cell) is not None


def holds_numbers(distinct: Collection[str]) -> bool:
    """Say whether most of a column's distinct values are meant as numbers, even in a form that can't be read."""
    plain = sum(map(is_meant_as_number, distinct))
    with_units = [found for cell in distinct if (found := _NUMBER_WITH_UNIT.fullmatch(cell))]
    units = {(found[1] or found[2]).strip().casefold().rstrip("s") for found in with_units}
    # 3a and 3b are stages and 4G is a kind, but 45 kg and 1.2k are amounts.
    are_amounts = len(with_units) > MOST_NUMBERED_CATEGORIES or any(re.search(r"[\s.,]", one[0]) for one in with_units)
    amounts = len(with_units) if len(units) == 1 and are_amounts and len(distinct) > 2 else 0
    return 2 * (plain + amounts) > len(distinct)


class ValueReader(Numbers):
    """Reads finite numbers and gaps. `names` has the column of each place in the cells, or is the name of them all."""

    def __init__(self, names: str | Sequence[str], options: ReadOptions, more_advice: str = "") -> None:
        what = f"value of {shown(names)}" if isinstance(names, str) else [f"value of {shown(name)}" for name in names]
        advice = f"If it stands for a gap, give {options.spell(missing=['WORD'])}.{more_advice}"
        super().__init__(what, advice, options.missing_values)
        self.options = options

    def read(self, cells: Sequence[str], where: Callable[[int], str]) -> np.ndarray:
        values = super().read(cells, where)
        if (is_too_large := np.abs(values) > _LARGEST).any():
            place = int(is_too_large.argmax())
            problem = f"the {self.name(place)} {shown(cells[place])} is infinite, or over 3e38."
            advice = f"If it stands for a gap, give {self.options.spell(missing=[cells[place]])}."
            raise InputError(f"{where(place)}: {problem} {advice}")
        return values


def with_gaps_filled(features: np.ndarray, names: Sequence[str], source: object) -> np.ndarray:
    """Give each gap its column's mean, because the networks take no gaps. Each column must have some value."""
    is_gap = np.isnan(features)
    if not is_gap.any():
        return features
    gaps = is_gap.sum(axis=0)
    if empty := [name for name, count in zip(names, gaps, strict=True) if count == len(features)]:
        raise InputError(f"{source} has only gaps in {some(empty)}, for the nodes of this graph.")
    with_gaps = [name for name, count in zip(names, gaps, strict=True) if count]
    log.warning(f"{source} has {counted(int(gaps.sum()), 'gap')}, in {some(with_gaps)}. Each gets its column's mean.")
    means = np.nansum(features, axis=0, dtype=float) / (len(features) - gaps)
    return np.where(is_gap, means.astype(features.dtype), features)

"""Reads the numbers in a user's text, and quotes that text in messages."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice

import numpy as np

from isnn.errors import InputError
from isnn.readers.missing import USUAL_MISSING, MissingValues

_NUMBER = re.compile(r"[+-]?[\d.,]+([eE][+-]?\d+)?|nan|-?inf")
_PERHAPS_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def shown(value: str) -> str:
    """Return a user's value, for a message."""
    return repr(value if len(value) <= 60 else value[:57] + "...")


def some(values: Collection[str], count: int = 3) -> str:
    """Return the first few of a user's values, for a message."""
    more = f" and {len(values) - count:,} more" if len(values) > count else ""
    return ", ".join(map(shown, islice(values, count))) + more


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def is_place(name: str) -> bool:
    """Say whether what the user calls a column may be its place, counted from 1."""
    return name.isascii() and name.isdigit() and len(name) < 9 and int(name) > 0


@lru_cache(maxsize=1 << 16)
def header_word(cell: str) -> str:
    """Return a name without its case and punctuation, which is how names are compared."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", cell).casefold())


class Numbers:
    """Reads the numbers of a file or a column. They may have decimal points or decimal commas, but no thousands marks.

    `what` is the numbers' name in messages, or a list with a name for each place in the cells that are read.
    """

    def __init__(self, what: str | Sequence[str], advice: str = "", missing: MissingValues = USUAL_MISSING) -> None:
        self.what = what
        self.missing = missing
        self.advice = advice
        self.first_comma: str | None = None
        self.has_point = False
        self.comma_is_decimal = False
        self.missing_numbers = [float(word) for word in missing.added if re.fullmatch(r"-?\d+(\.\d+)?", word)]

    def read(self, cells: Sequence[str], where: Callable[[int], str]) -> np.ndarray:
        """Return the cells' values, with NaN for a gap. `where` tells a cell's file and line by its place."""
        values = None
        with suppress(ValueError):
            values = np.fromiter(map(float, cells), float, len(cells))
            self.has_point = self.has_point or "." in "".join(cells)
        # Python reads inf and nan, and whether those are gaps is for `missing` to say.
        if values is None or not np.isfinite(values).all():
            values = np.array([self._number(cell, place, where) for place, cell in enumerate(cells)], float)
        if self.missing_numbers:
            values[np.isin(values, self.missing_numbers)] = np.nan
        return values

    def _number(self, cell: str, place: int, where: Callable[[int], str]) -> float:
        if cell in self.missing:
            return np.nan
        self.has_point = self.has_point or "." in cell
        if "," in cell:
            self.first_comma = self.first_comma or f"{where(place)}: the {self.name(place)} is {shown(cell)}"
            self.comma_is_decimal = self.comma_is_decimal or not _PERHAPS_THOUSANDS.fullmatch(cell)
        plain = unicodedata.normalize("NFKC", cell).lower().replace("\N{MINUS SIGN}", "-").replace(",", ".")
        try:
            return float({"true": "1", "false": "0"}.get(plain, plain))
        except ValueError:
            problem = f"the {self.name(place)} {shown(cell)} is not a number, with no unit or thousands mark."
            raise InputError(f"{where(place)}: {problem} {self.advice}".strip()) from None

    def name(self, place: int) -> str:
        return self.what if isinstance(self.what, str) else self.what[place]

    def finish(self) -> None:
        """Refuse the numbers if it is left open what their commas mean."""
        if self.first_comma and (self.has_point or not self.comma_is_decimal):
            raise InputError(
                f"{self.first_comma}, and in this file a comma may be for decimals or for thousands. "
                "Write all numbers with a decimal point and no thousands mark."
            )

"""Ids are text. This is how they are sorted, and when two spellings are one id."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from functools import cached_property

import numpy as np
import pyarrow as pa
from pyarrow import compute

from isnn.errors import InputError
from isnn.readers.columns import as_arrow

# How pandas, R, NumPy and spreadsheets write a whole number that they hold as a float. `007` and `1e5` are not so.
_FLOAT = re.compile(r"-?(0|[1-9][0-9]*)\.0+|-?[0-9](\.[0-9]+)?[eE]\+[0-9][0-9]")
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
"""The plain character for each full-width one, which East Asian keyboards type."""
_EXPONENT_FORM = re.compile(r"[1-9](?:[.,]([0-9]+))?([eE])\+([0-9][0-9])")


def natural_order(name: str) -> tuple[bool, int, str]:
    """Order whole numbers by their size, and then other text. Ids are sorted so that a file's order does not matter."""
    number = name.isascii() and name.isdigit()
    return not number, len(name) if number else 0, name


def numbered_in_order(names: Sequence[str]) -> tuple[list[str], np.ndarray]:
    """Return the distinct names in `natural_order`, and each name's place among them.

    Arrow sorts them, so that no Python function is called for each name.
    """
    texts = as_arrow(list(names))
    is_number = compute.ascii_is_decimal(texts)
    lengths = compute.multiply(compute.binary_length(texts), is_number.cast("int64"))
    keys = pa.Table.from_arrays([compute.invert(is_number), lengths, texts], ["is word", "length", "text"])
    order = compute.sort_indices(keys, [(name, "ascending") for name in keys.column_names])
    # Runs of equal names are numbered as they come. The new strings also lie in order in memory, so a pass is quick.
    runs = compute.run_end_encode(texts.take(order))
    run_lengths = np.diff(np.from_dlpack(runs.run_ends), prepend=0)
    numbers = np.empty(len(names), np.int32)
    numbers.put(np.from_dlpack(order).view(np.int64), np.repeat(np.arange(len(run_lengths)), run_lengths))
    return runs.values.to_pylist(), numbers


def places_of_words(names: Sequence[str]) -> list[int]:
    """Return the places of the names that are not plain digits. Most checks of ids concern only those."""
    is_digits, is_ascii = (np.fromiter(map(test, names), bool, len(names)) for test in (str.isdigit, str.isascii))
    return np.flatnonzero(~(is_digits & is_ascii)).tolist()


def plain_cell(text: str) -> str:
    """Return a value that a user typed in one spelling, whatever its spaces, its Unicode form or its number's form."""
    return plain_number(" ".join(unicodedata.normalize("NFKC", text).split()))


def plain_number(name: str) -> str:
    """`7151.0` is `7151` and `1e+05` is `100000`. Any other text stays as it is."""
    if len(name) < 40 and _FLOAT.fullmatch(name) and (value := Decimal(name)) == int(value):
        return str(int(value))
    return name


def plain_spelling(name: str) -> str:
    """Return one spelling for a whole number, for letters in any Unicode form or width, and for any kind of space."""
    if name.isascii():
        return plain_number(name)
    return re.sub(r"[^\S\t\n]", " ", unicodedata.normalize("NFC", name)).translate(_NARROW)


def _unusual_spellings(names: Iterable[str]) -> dict[str, str]:
    doubtful = (name for name in names if "." in name or "+" in name or not name.isascii())
    return {name: plain for name in doubtful if (plain := plain_spelling(name)) != name}


def respellings(names: Collection[str], words: Iterable[str] | None = None) -> dict[str, str]:
    """Return the plain spelling of each unusual name, if some name is there in two spellings.

    `words` may have those of the names that are not plain digits, as only they can be unusual.
    """
    unusual = _unusual_spellings(names if words is None else words)
    plain_names = set(unusual.values())
    twice = len(plain_names) < len(unusual) or (plain_names and not plain_names.isdisjoint(names))
    return unusual if twice else {}


def is_rounded(name: str) -> bool:
    """Say whether an id is a long number that has lost digits, as 4.00012E+15 has.

    A spreadsheet shows only a number's first digits. R and Python, which write a small e, keep those that a float has.
    """
    if not (found := _EXPONENT_FORM.fullmatch(name)):
        return False
    decimals, letter, exponent = len(found[1] or ""), found[2], int(found[3])
    return exponent >= 16 or (letter == "E" and decimals < exponent and (decimals > 0 or exponent >= 11))


def refuse_rounded_ids(names: Iterable[str], source: object) -> None:
    if rounded := next((name for name in names if "+" in name and is_rounded(name)), None):
        raise InputError(
            f"{source} has the id {rounded!r}, which is a number that was rounded to a few digits, so different ids "
            "may have become one. Export the file again with the ids as text."
        )


def loose_spelling(name: str) -> str:
    """Return a name without its letter case, its spacing, a final full stop or its letters' width and encoding."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".") or name


def look_alike(names: Collection[str]) -> tuple[str, str] | None:
    """Return the first two names that differ only in letter case, a final full stop or their letters' encoding."""
    seen: dict[str, str] = {}
    for name in names:
        if (other := seen.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)) != name:
            return other, name
    return None


class KnownIds:
    """A set of ids, in which each is found under any of its spellings."""

    def __init__(self, ids: Collection[str]) -> None:
        self.ids = ids if isinstance(ids, set | Mapping) else dict.fromkeys(ids)

    def find(self, name: str) -> str | None:
        if name in self.ids:
            return name
        plain = plain_spelling(name)
        return plain if plain in self.ids else self._by_plain_spelling.get(plain)

    def __contains__(self, name: str) -> bool:
        return self.find(name) is not None

    @cached_property
    def _by_plain_spelling(self) -> dict[str, str]:
        return {plain: name for name, plain in _unusual_spellings(self.ids).items()}

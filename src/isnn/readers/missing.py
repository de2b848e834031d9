"""Which cells hold no value. The same words count in edges, members, labels, features and covariates."""

import re
from collections.abc import Iterable

from isnn.readers.ids import plain_cell

# What spreadsheets, databases and clinical tables write, and nobody would call a node or a class.
_NEVER_NAMES = r"""
    (?-i: NaN | NaT | NULL | \\N ) | \#?n/a | n\.[ ]?a\.? | n/[dk] | n\.d\. | <NA>
    | \#(?: REF! | VALUE! | NAME\? | DIV/0! | NUM! | NULL! ) | '?--+ | [\u2012-\u2015]+
    | [\[(<]? not[ _-]? (?: available | applicable | assessed | collected | determined | evaluated | known | provided
                          | recorded | reported | specified ) [\])>]?
    | [\[(<]? no[ _-]?data [\])>]? | [\[(<] (?: unknown | missing | blank | null | discrepancy ) [\])>]
"""
# These are also genes, countries, words and signs.
_PERHAPS_NAMES = r"(?-i: NA | na | nan | None ) | null | unknown | - | \?+ | \."
# As an id, one of these is more likely a name, as the gene UNK is. TCGA puts any reason for a gap in brackets.
_NAMES_AS_IDS = r"""
    unk | missing | undefined | unspecified | unlabell?ed | tbd
    | (?-i: \[[A-Z][a-z]+ (?: [ ][A-Za-z]+ )* \] )
"""


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"(?: {' | '.join(patterns)} ) \.?", re.IGNORECASE | re.VERBOSE)


_NEVER_A_NAME = _any_of(_NEVER_NAMES)
_USUAL_FOR_IDS = _any_of(_NEVER_NAMES, _PERHAPS_NAMES)
_USUAL = _any_of(_NEVER_NAMES, _PERHAPS_NAMES, _NAMES_AS_IDS)
WRITTEN_BARE = ("NA", "nan")
"""R and Python write these without quotes when they mean no value, so in quotes they are text."""


def comparable(cell: str) -> str:
    """Return a cell as it is compared with what the user typed, so that `-999.0` is `-999` and `TRUE` is `true`."""
    return plain_cell(cell.casefold().replace("\N{MINUS SIGN}", "-"))


class MissingValues:
    """The empty cell, the words that the user added and, unless they are `without_usual`, the usual words."""

    def __init__(self, added: Iterable[str] = (), without_usual: bool = False) -> None:
        self.added = frozenset(map(comparable, added))
        self.without_usual = without_usual

    def __contains__(self, cell: str) -> bool:
        return not cell or self.is_added(cell) or (not self.without_usual and _USUAL.fullmatch(cell) is not None)

    def is_no_id(self, cell: str) -> bool:
        is_usual = not self.without_usual and _USUAL_FOR_IDS.fullmatch(cell) is not None
        return is_usual or not cell or self.is_added(cell)

    def is_added(self, cell: str) -> bool:
        return bool(self.added) and comparable(cell) in self.added

    def may_be_name(self, cell: str) -> bool:
        """Say whether a missing value is also a possible name, as NA is, and the user has not said which is meant."""
        return bool(cell) and not self.is_added(cell) and not _NEVER_A_NAME.fullmatch(cell)

    def among(self, names: Iterable[str]) -> list[str]:
        """Return the missing values among many ids. No usual word ends in a digit, which most ids do."""
        return [name for name in names if (self.added or not name[-1:].isdigit()) and self.is_no_id(name)]


USUAL_MISSING = MissingValues()

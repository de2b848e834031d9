"""One of the user's files: its bytes, what was asked of it, and the account of how it was read."""

import difflib
import gzip
import io
import logging
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from isnn.errors import InputError
from isnn.io.settings import suggestion
from isnn.readers import limits
from isnn.readers.conditions import Condition
from isnn.readers.layout import split_sheet
from isnn.readers.options import NONE, Format, ReadOptions
from isnn.readers.other_formats import other_format
from isnn.readers.text import header_word, is_place, shown

log = logging.getLogger(__name__)

_MOST_NAMES_SHOWN = 60


class Extent(NamedTuple):
    size: int
    lines: int
    longest_line: int
    """In bytes, rounded down to whole megabytes."""
    ends_its_last_line: bool


class InputFile:
    """`part` is `edges`, `subgraphs` or `features`."""

    def __init__(self, path: Path, part: str, options: ReadOptions, quiet: bool = False) -> None:
        self.path = path
        self.part = part
        self.options = options
        self.asked = options.column
        self.missing = options.missing_values
        self.roles_by_place: set[str] = set() if part == "subgraphs" else set(self.asked) - {"ignore"}
        """The roles whose places are meant for this file, where the user did not say which file a place is in."""
        self.quiet = quiet
        self.format = ""
        self.header: list[str] | None = None
        self.header_line: int | None = None
        self.roles: dict[str, str] = {}
        self.skipped: list[str] = []
        self.rows_left_out = False
        self.notes: list[str] = []
        self.answered: set[tuple[str, str]] = set()
        """The asked roles and names that this file has."""
        self.member_checks: list[Callable[[Collection[str]], None]] = []
        """What its reader has left to be checked once the subgraphs' members are known."""
        self.conditions: list[Condition] = []
        """Those of `where` that applied here, with each column as `edges:NAME` or the like."""

    @cached_property
    def ending(self) -> str:
        """The ending that names the format, in lower case and without that of any compression."""
        name = split_sheet(self.path)[0].name.lower()
        return Path(name.removesuffix(".gz").removesuffix(".zip")).suffix

    @cached_property
    def is_text(self) -> bool:
        return self.ending not in (".xlsx", ".parquet")

    @contextmanager
    def parsing(self, format_name: str) -> Iterator[None]:
        """Turn whatever a library raises for a damaged file into a message that names the file and its format."""
        try:
            yield
        except (InputError, FileNotFoundError, PermissionError, MemoryError):
            raise
        except UnicodeDecodeError as error:
            found = error.object[error.start : error.end]
            raise InputError(f"{self.path} is not UTF-8 text: it has the bytes {found!r}. Save it as UTF-8.") from None
        except Exception as error:  # a damaged file makes a parser raise nearly anything
            cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
            raise InputError(f"{self.path} is cut off or is not valid {format_name} ({cause}).") from None

    def open_bytes(self) -> Any:
        """Open the file, which may be gzipped or alone in a zip archive."""
        if self.path.suffix.lower() != ".zip":
            return (gzip.open if self.path.suffix.lower() == ".gz" else open)(self.path, "rb")
        with zipfile.ZipFile(self.path) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX")]
            if len(names) != 1:
                raise InputError(f"{self.path} holds {len(names)} files. Unzip it, and give the one that is meant.")
            return archive.open(names[0])

    @contextmanager
    def open_text(self, format_name: str = "text") -> Iterator[IO[str]]:
        if verdict := other_format(self._first_bytes):
            raise InputError(f"{self.path} {verdict}")
        if self.extent.longest_line > limits.LINE_BYTES:
            raise InputError(f"{self.path} has a line of over {limits.LINE_BYTES:,} bytes, which is the limit.")
        with self.parsing(format_name), io.TextIOWrapper(self.open_bytes(), encoding="utf-8-sig") as text:
            yield text

    @property
    def start(self) -> str:
        """The first characters, where a format has its banner."""
        return self._first_bytes.decode("utf-8-sig", errors="replace")

    @cached_property
    def _first_bytes(self) -> bytes:
        with self.parsing("as a compressed file"), self.open_bytes() as stream:
            return stream.read(min(self.extent.size, 4096))

    @cached_property
    def extent(self) -> Extent:
        """The unzipped size and the number of lines. They are counted first, so that a refusal takes no memory."""
        limits.check_file(self.path, self.path.stat().st_size)
        size = lines = unbroken = longest = 0
        chunk = b""
        with self.parsing("as a compressed file"), self.open_bytes() as stream:
            for chunk in iter(partial(stream.read, 1 << 20), b""):
                size += len(chunk)
                limits.check_file(self.path, size)
                line_ends = chunk.count(b"\n") or chunk.count(b"\r")
                lines += line_ends
                unbroken = 0 if line_ends else unbroken + len(chunk)
                longest = max(longest, unbroken)
        return Extent(size, lines, longest, chunk.endswith((b"\n", b"\r")))

    @property
    def may_be_cut(self) -> bool:
        return self.is_text and not self.extent.ends_its_last_line

    def marks_as_text(self, cell: str) -> bool:
        """Say whether the file has the cell in quotes, or in a format that has its own mark for a missing value."""
        if not self.is_text:
            return self.ending == ".parquet"
        with self.open_text() as text:
            return any(f'"{cell}"' in line for line in text)

    def says(self, *words: Format) -> bool:
        """Say whether the user gave one of these words of the option `format`."""
        return any(word in self.options.format for word in words)

    def declines(self, role: str) -> bool:
        """Say whether the user said that no column has the role."""
        return NONE in self.asked.get(role, ())

    def unscoped(self, name: str) -> str:
        """Return a column's name or place without this file before it, as in `labels.csv:2` or `edges:score`."""
        scope, colon, rest = name.partition(":")
        return rest.strip() if colon and scope in (self.path.name, self.part) else name

    def find_name(self, name: str, names: Sequence[str]) -> int | None:
        """Return the place of a name that the user gave. An exact match wins over a loose one."""
        if name != self.unscoped(name) and is_place(self.unscoped(name)):
            return None
        name = self.unscoped(name)
        for spelling in (str, header_word):
            if name != NONE and spelling(name) and spelling(name) in map(spelling, names):
                return list(map(spelling, names)).index(spelling(name))
        return None

    def asked_name(self, role: str, names: Sequence[str]) -> int | None:
        """Return the place of the first of a role's names that is among these."""
        for name in self.asked.get(role, ()):
            if (place := self.find_name(name, names)) is not None:
                self.answered.add((role, name))
                return place
        return None

    def has_name_for(self, role: str) -> bool:
        """Say whether the user gave a role's column by a name, and not only by a place."""
        return not all(is_place(self.unscoped(name)) for name in self.asked.get(role, ()))

    def is_named_in(self, cells: Sequence[str], roles: Iterable[str], with_conditions: bool = True) -> bool:
        """Say whether a row has a name that the user gave to a column, which makes it the header."""
        names = [name for role in roles for name in self.asked.get(role, ())]
        if with_conditions:
            names += [*self.asked.get("ignore", ()), *(condition.column for condition in self.options.conditions)]
        return any(self.find_name(name, cells) is not None for name in names if not is_place(self.unscoped(name)))

    def take_condition(self, condition: Condition, place: int = 0) -> None:
        """Take note that a condition applies to this file's column at a place."""
        self.answered.add(("where", condition.column))
        column = self.unscoped(condition.column)
        own = condition._replace(column=f"{self.part}:{place + 1 if is_place(column) else column}")
        if own not in self.conditions:
            self.conditions.append(own)

    def column_option(self, **names: object) -> str:
        return self.options.spell(column=names)

    def format_option(self, word: Format) -> str:
        return self.options.spell(format=word)

    def at(self, line: int) -> str:
        return f"{self.path}, {'line' if self.is_text else 'row'} {line}"

    def comment_or_row(self, where: str, first_cell: str) -> InputError:
        return InputError(
            f"{where}: {shown(first_cell)} starts with {first_cell[0]}, as a comment does, but its line looks like a "
            f"row. If such lines are comments, give {self.format_option('hash-comments')}. "
            f"If they are rows, give {self.format_option('hash-ids')}."
        )

    def warn(self, message: str) -> None:
        if not self.quiet:
            log.warning(message)

    def warn_if_cut(self, last: str, others: Collection[str]) -> None:
        """Warn if the file ends, with no line end, in a value that is otherwise only the start of one."""
        longer = [other for other in others if other.startswith(last)] if last and self.may_be_cut else []
        if longer and last not in longer:
            self.warn(
                f"{self.at(self.extent.lines + 1)}: the file ends in {shown(last)}, with no line end, and that is "
                f"the start of {shown(longer[0])}. Is the file cut off?"
            )

    def summary(self) -> dict[str, Any]:
        """Return what `isnn inspect` prints."""
        found = {key: getattr(self, key) for key in ("part", "format", "header", "header_line")}
        return {"path": str(self.path), **found, "columns": self.roles, "skipped": self.skipped, "notes": self.notes}


def check_answered(files: Sequence[InputFile], roles: Iterable[str], only_own: bool = False) -> None:
    """Refuse a column that the user named and none of the files has. `where` counts as a role.

    With `only_own`, a column counts only if the user said that it is in the first of these files.
    """
    answered = {answer for file in files for answer in file.answered}
    for role in roles:
        names = [one.column for one in files[0].options.conditions] if role == "where" else files[0].asked.get(role, ())
        for name in names:
            is_meant = not only_own or files[0].unscoped(name) != name
            if is_meant and name != NONE and (role, name) not in answered:
                raise _no_such_column(files, role, name)


def _no_such_column(files: Sequence[InputFile], role: str, name: str) -> InputError:
    known = list(dict.fromkeys(cell for file in files for cell in file.header or () if cell))
    paths = " or ".join(str(file.path) for file in files)
    purpose = {"where": "to keep rows by", "ignore": "to ignore"}.get(role, f"to use as the {role}")
    if is_place(name) and role in ("where", "ignore"):
        advice = f"A column's number needs its file's name before it, as in {files[0].path.name}:{name}."
    elif known:
        advice = suggestion(name, difflib.get_close_matches(name, known) or known[:_MOST_NAMES_SHOWN])
    else:
        advice = "No header was found."
    return InputError(f"There is no column {shown(name)} in {paths}, {purpose}. {advice}")

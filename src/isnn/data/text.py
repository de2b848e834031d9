"""What the text readers share: opening a file, finding its delimiter, and reading rows with line numbers."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from isnn.data import limits
from isnn.errors import InputError

DELIMITERS = ("\t", ";", ",")
_COMMENT = re.compile(r'^[ \t]*(?:"?#|%|sep=.$).*$', re.MULTILINE)
_WEB_PAGE = re.compile(r"\s*(<!doctype|<html|<head|<body|<\?xml|<!--|404: Not Found)", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]


def at(path: Path, line: int) -> str:
    return f"{path}, line {line}"


def shown(value: str) -> str:
    """A user's value, for a message."""
    return repr(value if len(value) <= 60 else value[:57] + "...")


def read_text(path: Path) -> str:
    """The file's text with comment lines emptied, so that line numbers stay true."""
    limits.check_file(path, path.stat().st_size)
    try:
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as file:
            text = file.read(limits.FILE_BYTES + 1)
    except UnicodeDecodeError as error:
        found = error.object[error.start : error.end]
        raise InputError(f"{path} is not UTF-8 text: it has the bytes {found!r}. Save it as UTF-8.") from None
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is cut off or is not a gzip file ({error}).") from None
    limits.check_file(path, len(text))
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text: it has zero bytes. Save it as UTF-8.")
    if page := _WEB_PAGE.match(text):
        raise InputError(f"{at(path, 1)}: {shown(page[1])} starts a web page, not data. Download the raw file.")
    if "#" in text or "%" in text or text.startswith("sep="):
        text = _COMMENT.sub("", text)
    if not re.search(r'[^\s,;"]', text):
        raise InputError(f"{path} is empty.")
    return text


def find_delimiter(text: str) -> str | None:
    """The delimiter that most of the first lines have, or None where spaces separate the cells."""
    lines = [re.sub(r'"[^"]*"', "_", line).strip() for line in text[:65536].split("\n")]
    lines = [line for line in lines if line][:200]
    counts = {delimiter: sum(delimiter in line for line in lines) for delimiter in DELIMITERS}
    best = max(counts, key=counts.__getitem__)
    return best if counts[best] and 2 * counts[best] >= len(lines) else None


def split_rows(path: Path, text: str, delimiter: str | None) -> Iterator[Row]:
    """The rows that hold anything, with cells stripped and empty cells at the end dropped."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    reader = csv.reader(
        io.StringIO(text if delimiter else text.replace("\t", " ")),
        delimiter=delimiter or " ",
        skipinitialspace=True,
    )
    line = 1
    for cells in reader:
        if reader.line_num > line:
            raise InputError(f"{at(path, line)}: a quote opens and does not close, in {shown(' '.join(cells))}.")
        cells = [cell.strip() for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Row(line, cells)
        line += 1


def read_rows(path: Path) -> list[Row]:
    text = read_text(path)
    return list(split_rows(path, text, find_delimiter(text)))


def header_word(cell: str) -> str:
    """`Node ID`, `node_id` and `nodeid` are one column name."""
    return re.sub(r"[\W_]", "", cell.lower())


def find_column(cells: Sequence[str], names: Iterable[str]) -> int | None:
    """The place of the first of the names that the header has."""
    words = [header_word(cell) for cell in cells]
    return next((words.index(name) for name in names if name in words), None)


class Numbers:
    """Reads one file's numbers. They may have decimal points or decimal commas, but no thousands marks."""

    def __init__(self, what: str) -> None:
        self.what = what
        self.first: dict[str, tuple[str, str]] = {}
        self.comma_is_decimal = False

    def read(self, cell: str, where: str) -> float:
        try:
            value = float(cell.replace(",", "."))
        except ValueError:
            raise InputError(f"{where}: the {self.what} {shown(cell)} is not a number.") from None
        if "," in cell:
            self.first.setdefault(",", (where, cell))
            self.comma_is_decimal |= not re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", cell)
        elif "." in cell:
            self.first.setdefault(".", (where, cell))
        return value

    def finish(self) -> None:
        """Refuse the file if it leaves open what its commas mean."""
        if "," in self.first and ("." in self.first or not self.comma_is_decimal):
            where, cell = self.first[","]
            beside = f", beside {shown(self.first['.'][1])}" if "." in self.first else ""
            raise InputError(
                f"{where}: the {self.what} is {shown(cell)}{beside}, so a mark may be for decimals or for thousands. "
                "Write all numbers with a decimal point and no thousands mark."
            )


def natural_order(name: str) -> tuple[bool, int, str]:
    """Whole numbers by their size, and then other text. Ids are sorted so that a file's order does not matter."""
    number = name.isascii() and name.isdigit()
    return not number, len(name) if number else 0, name

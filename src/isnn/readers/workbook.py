"""Reads the cells of one sheet of an Excel workbook.

This is imported only for a workbook, as openpyxl would take `isnn inspect` on the example from 0.69 s to 0.85 s.
"""

import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from typing import Any

import openpyxl
from defusedxml.ElementTree import iterparse
from openpyxl.utils import range_boundaries

from isnn.errors import InputError
from isnn.readers import limits
from isnn.readers.input_file import InputFile
from isnn.readers.layout import EDGE_STEMS, split_sheet
from isnn.readers.text import shown, some

_MOST_ROWS = 1_048_576


def read_rows(file: InputFile) -> Iterator[tuple[int, list[str]]]:
    """Yield the rows that hold anything. A cell that is merged over several rows stands in each of them."""
    path = split_sheet(file.path)[0]
    with file.parsing("as an Excel workbook"), path.open("rb") as stream, zipfile.ZipFile(stream) as archive:
        limits.check_archive(path, archive)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
        with closing(book):
            sheet = _choose_sheet(file, book.worksheets)
            size = 0
            for number, cells in _rows(sheet, _merged_cells(file, archive, sheet)):
                size += len(cells) + sum(map(len, cells))
                limits.check_file(path, size)
                yield number, cells


def _rows(sheet: Any, merged: dict[int, dict[int, int]]) -> Iterator[tuple[int, list[str]]]:
    # Some programs declare a wrong size, beyond which openpyxl would not read.
    sheet.reset_dimensions()
    carried: dict[int, tuple[int, str]] = {}
    for number, values in enumerate(islice(sheet.iter_rows(values_only=True), _MOST_ROWS), 1):
        cells = ["" if value is None else str(value) for value in values]
        if not any(cells):
            continue
        for place, last_row in merged.get(number, {}).items():
            carried[place] = (last_row, cells[place] if place < len(cells) else "")
        for place, (last_row, value) in carried.items():
            if number <= last_row:
                cells += [""] * (place + 1 - len(cells))
                cells[place] = value
        yield number, cells


def _merged_cells(file: InputFile, archive: zipfile.ZipFile, sheet: Any) -> dict[int, dict[int, int]]:
    """Return the last row of each merged cell, by its first row and its column. Refuse a formula with no value.

    openpyxl tells neither when it reads row by row, so this looks at the sheet's XML.
    """
    merged: dict[int, dict[int, int]] = defaultdict(dict)
    for _, element in iterparse(archive.open(sheet._worksheet_path)):
        tag = element.tag.rpartition("}")[2]
        if tag == "mergeCell":
            column, first_row, _, last_row = range_boundaries(element.get("ref"))
            merged[first_row][column - 1] = last_row
        elif tag == "c" and element.find("{*}f") is not None:
            if not element.findtext("{*}v") and element.get("t") != "str":
                raise InputError(
                    f"{file.path}: the cell {element.get('r')} is a formula with no stored value. "
                    "Open the workbook in a spreadsheet program and save it, which stores the values."
                )
        elif tag == "row":
            if int(element.get("r", 0)) > _MOST_ROWS:
                raise InputError(f"{file.path} has a row {element.get('r')}, and a sheet ends at row {_MOST_ROWS:,}.")
            element.clear()
    return merged


def _choose_sheet(file: InputFile, sheets: list[Any]) -> Any:
    """Return the named sheet, or else the one named after the file's part, or else the only one that holds a table."""
    name = split_sheet(file.path)[1]
    titles = [sheet.title for sheet in sheets]
    wanted = [name.lower()] if name else EDGE_STEMS if file.part == "edges" else [file.part]
    found = [sheet for sheet in sheets if sheet.title.lower() in wanted]
    if name and not found:
        raise InputError(f"{file.path}: there is no sheet {shown(name)}. The sheets are {some(titles, 10)}.")
    if not found:
        widths = [[sum(map(bool, cells)) for _, cells in islice(_rows(sheet, {}), 100)] for sheet in sheets]
        tables = [sheet for sheet, rows in zip(sheets, widths, strict=True) if sum(width > 1 for width in rows) > 1]
        found = tables or [sheet for sheet, rows in zip(sheets, widths, strict=True) if rows] or sheets[:1]
    if len(found) > 1:
        raise InputError(
            f"{file.path} has data on several sheets: {some([sheet.title for sheet in found], 10)}. "
            f"Name one after the file, as in '{file.path}#{found[0].title}'."
        )
    file.notes[:] = [f"the sheet {shown(found[0].title)} is read, of {some(titles, 8)}"]
    return found[0]

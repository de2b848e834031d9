"""Keeps the rows of a table that meet the conditions of the option `where`."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from isnn.errors import InputError
from isnn.io.console import counted
from isnn.readers.columns import Block
from isnn.readers.conditions import COMPARISONS, Condition
from isnn.readers.input_file import InputFile
from isnn.readers.missing import comparable
from isnn.readers.text import Numbers, shown, some


class ColumnTest:
    """The conditions on one column. A cell must equal one of the values after `=`, and meet all other conditions."""

    def __init__(self, file: InputFile, conditions: Sequence[Condition]) -> None:
        self.file = file
        self.conditions = conditions
        self.wanted = {comparable(one.value): one for one in conditions if one.sign == "="}
        self.unwanted = {comparable(one.value) for one in conditions if one.sign == "!="}
        self.comparisons = [one for one in conditions if one.sign in COMPARISONS]
        self.numbers = Numbers(f"value of {shown(conditions[0].column)}", missing=file.missing)
        self.unseen = dict(self.wanted)

    def passed(self, cells: Sequence[str], where: Callable[[int], str]) -> np.ndarray:
        """Say of each cell whether it meets the conditions. `where` tells a cell's file and line by its place."""
        passed = np.ones(len(cells), bool)
        if self.wanted or self.unwanted:
            passed = np.fromiter(map(self._is_wanted, cells), bool, len(cells))
        if self.comparisons:
            values = self.numbers.read(cells, where)
            for _, sign, limit in self.comparisons:
                passed &= COMPARISONS[sign](values, float(limit))
        return passed

    def _is_wanted(self, cell: str) -> bool:
        # An empty VALUE stands for any missing value.
        spellings = {comparable(cell), ""} if cell in self.file.missing else {comparable(cell)}
        for spelling in spellings:
            self.unseen.pop(spelling, None)
        return spellings.isdisjoint(self.unwanted) and not (self.wanted and spellings.isdisjoint(self.wanted))


class RowFilter:
    """Filters one pass over a table, given the conditions on each of its columns."""

    def __init__(self, file: InputFile, conditions: Mapping[int, Sequence[Condition]]) -> None:
        self.file = file
        self.tests = {place: ColumnTest(file, own) for place, own in conditions.items()}
        self.rows = self.kept_rows = 0
        self.examples: dict[str, None] = {}

    def kept(self, block: Block) -> np.ndarray:
        kept = np.ones(len(block.lines), bool)
        for place, test in self.tests.items():
            cells, codes = block.coded(place)
            kept &= test.passed(cells, partial(self._where, block.lines, codes))[codes]
            if not self.rows:
                self.examples.update(dict.fromkeys(cells[:20]))
        self.rows += len(kept)
        self.kept_rows += int(kept.sum())
        return kept

    def _where(self, lines: np.ndarray, codes: np.ndarray, code: int) -> str:
        return self.file.at(lines[(codes == code).argmax()])

    def finish(self) -> None:
        """Put the outcome into the file's account, and refuse conditions that leave nothing."""
        file = self.file
        conditions = [str(condition) for test in self.tests.values() for condition in test.conditions]
        option = file.options.spell(where=conditions)
        for test in self.tests.values():
            test.numbers.finish()
        if self.rows and not self.kept_rows:
            raise InputError(f"{file.path}: no row meets {option}. It has values such as {some(self.examples, 8)}.")
        file.rows_left_out |= self.kept_rows < self.rows
        account = f"{self.rows - self.kept_rows:,} of {counted(self.rows, 'row')}, by {option}"
        if account not in file.skipped:
            file.skipped.append(account)
            for condition in (one for test in self.tests.values() for one in test.unseen.values()):
                file.warn(f"{file.path}: no row has {shown(condition.value)} in {shown(condition.column)}.")

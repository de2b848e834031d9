"""Reads the cells of a column of labels."""

import re
from collections import Counter
from collections.abc import Collection, Mapping

from isnn.errors import InputError
from isnn.readers.cells import list_items
from isnn.readers.ids import loose_spelling, plain_spelling
from isnn.readers.input_file import InputFile
from isnn.readers.missing import WRITTEN_BARE
from isnn.readers.text import shown, some


def is_multi_hot(rows: list[list[str]]) -> bool:
    """Say whether the rows are all equally long, and hold only zeros and ones."""
    values = {value for row in rows for value in row}
    return len({len(row) for row in rows}) == 1 and len(rows[0]) > 1 and values <= {*"01", "0.0", "1.0", "0.", "1."}


def read_labels(file: InputFile, first_lines: Mapping[str, int], joiner: str) -> dict[str, set[str]]:
    """Return the labels of each distinct cell of a column.

    `first_lines` has the line on which each cell first stands, and `joiner` is the format's mark between labels.
    """
    labels: dict[str, set[str]] = {cell: set() for cell in first_lines}
    missing = _missing_labels(file, first_lines)
    cells = [cell for cell in first_lines if cell not in missing]
    if file.says("exact-labels"):
        return labels | {cell: {cell} for cell in cells}
    lists = {cell: items for cell in cells if (items := list_items(cell)) is not None}
    if len(lists) < len(cells) or not all(cell.startswith("[") for cell in cells):
        # Beside other cells, [0, 10] is an interval and (none) a name.
        lists = {cell: items for cell, items in lists.items() if not items or re.search(r"""['"]|^c\(""", cell)}
    if is_multi_hot(list(lists.values())):
        lists = {cell: [str(at) for at, item in enumerate(items) if item[0] == "1"] for cell, items in lists.items()}
    marks = joiner + (";," if file.says("split-labels") else "")
    unlisted = {cell: _split(cell, marks) for cell in cells if cell not in lists}
    if not file.says("split-labels"):
        _check_joined_labels(file, unlisted, joiner, first_lines)
    labels |= unlisted | {cell: set(items) - {""} for cell, items in lists.items()}
    spellings: dict[str, str] = {}
    for cell, names in labels.items():
        for name in map(plain_spelling, sorted(names)):
            if (other := spellings.setdefault(loose_spelling(name), name)) != name:
                raise InputError(
                    f"{file.at(first_lines[cell])}: the labels {shown(name)} and {shown(other)} differ only in letter "
                    "case, spaces or a full stop. Spell them alike, or give "
                    f"{file.format_option('exact-labels')} for two classes."
                )
    return labels


def _missing_labels(file: InputFile, first_lines: Mapping[str, int]) -> set[str]:
    """Return the cells that mean no label, and refuse one that looks like the classes beside it."""
    missing = [cell for cell in first_lines if cell in file.missing]
    unasked = [cell for cell in missing if cell and not file.missing.is_added(cell) and not file.says("na-missing")]
    quoted = [cell for cell in unasked if cell in WRITTEN_BARE and file.marks_as_text(cell)]
    unasked = [cell for cell in unasked if cell not in quoted]
    classes = first_lines.keys() - missing
    as_class = f"If it is a class, give {file.format_option('na-text')}."
    for cell in unasked:
        if file.missing.may_be_name(cell) and _looks_like_a_class(cell, classes):
            raise InputError(
                f"{file.at(first_lines[cell])}: {shown(cell)} may be a class like the others, or a missing value. "
                f"{as_class} If it means no label, give {file.options.spell(missing=[cell])}."
            )
    if unasked:
        file.warn(f"{file.at(first_lines[unasked[0]])}: {some(unasked)} is read as no label. {as_class}")
    return set(missing).difference(quoted)


def _looks_like_a_class(cell: str, classes: Collection[str]) -> bool:
    """NA is a region beside EU, a dash is a test's result beside a plus, and None is a grade beside Mild."""
    if len(classes) < 2 or cell == "None":
        return True
    if cell == "NA":
        are_codes = all(name.isalpha() and len(name) == 2 for name in classes)
        return are_codes or all(name.isalpha() and name.isupper() and 1 < len(name) < 6 for name in classes)
    if cell.startswith("["):
        return any(name.startswith("[") for name in classes)
    return cell == "-" and "+" in classes


def _split(cell: str, marks: str) -> set[str]:
    parts = re.split(f"[{re.escape(marks)}]", cell)
    # A label such as -1 or CD4- is one label.
    return {cell} if "-" in marks and not all(parts) else {part.strip() for part in parts} - {""}


def _check_joined_labels(
    file: InputFile, labels: dict[str, set[str]], joiner: str, first_lines: Mapping[str, int]
) -> None:
    """Refuse a cell that may be one class or several."""
    parts = {cell: _split(cell, ";,") for cell in labels}
    part_uses = Counter(part for names in parts.values() for part in names)
    doubtful = []
    for cell, names in parts.items():
        # A class's name often holds a comma and a space, and seldom a bare comma or a semicolon.
        is_shared = re.search(r";|,\S", cell) and any(part_uses[name] > 1 for name in names)
        if len(names) > 1 and (is_shared or names <= labels.keys()):
            doubtful.append(cell)
    # Labels that never occur apart are more likely one name with a hyphen.
    uses = Counter(name for names in set(map(frozenset, labels.values())) for name in names)
    joined = [cell for cell, names in labels.items() if len(names) > 1]
    if joiner == "-" and all(any(uses[name] == 1 for name in labels[cell]) for cell in joined):
        doubtful += joined
    if doubtful:
        raise InputError(
            f"{file.at(first_lines[doubtful[0]])}: {shown(doubtful[0])} may be one class, or several labels joined by "
            f"a comma, a semicolon or a hyphen. For several, give {file.format_option('split-labels')}. "
            f"For one class in each cell, give {file.format_option('exact-labels')}."
        )

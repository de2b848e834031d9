"""Reads a table of subgraphs, with a row for each subgraph or for each member."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from isnn.errors import InputError
from isnn.io.console import counted
from isnn.readers import limits
from isnn.readers.cells import SEPARATOR, SPLIT_WORDS, lists_nodes, node_list, parse_split
from isnn.readers.formats import absent_rows
from isnn.readers.formats.subgraph_columns import Columns
from isnn.readers.frames import COMMENT_MARKS, Row
from isnn.readers.ids import KnownIds, refuse_rounded_ids
from isnn.readers.input_file import InputFile
from isnn.readers.labels import read_labels
from isnn.readers.members import Entry
from isnn.readers.missing_ids import tell_of_rows_without
from isnn.readers.table import Table, unique_names
from isnn.readers.text import header_word, shown, some


class Describer:
    """Reads what a row says of its subgraph, beside its name and its members."""

    def __init__(
        self, file: InputFile, places: Mapping[str, int], others: Mapping[str, int], labels: Mapping[str, set[str]]
    ) -> None:
        self.file = file
        self.places = places
        self.others = others
        self.labels = labels
        no_splits = f" If the column holds no splits, give {file.column_option(split='none')}."
        self.split_advice = no_splits if file.header else ""

    def entry(self, name: str | None, where: str, nodes: Sequence[str], row: Sequence[str]) -> Entry:
        missing = self.file.missing
        others = {column: row[place] for column, place in self.others.items()}
        if missing.added:
            others = {column: "" if missing.is_added(cell) else cell for column, cell in others.items()}
        return Entry(
            name,
            where,
            nodes,
            self.labels.get(row[self.places["label"]], ()) if "label" in self.places else (),
            parse_split(split, where, self.split_advice) if (split := self._value(row, "split")) else None,
            self._value(row, "fold"),
            self._value(row, "group"),
            others,
            self._value(row, "time"),
        )

    def _value(self, row: Sequence[str], role: str) -> str | None:
        if role not in self.places:
            return None
        cell = row[self.places[role]]
        return None if cell in self.file.missing and header_word(cell) not in SPLIT_WORDS else cell


class Survey(NamedTuple):
    labels: dict[str, set[str]]
    """The labels of each distinct cell of that column."""
    missing_names: set[str]


def read(table: Table, columns: Columns, nodes: KnownIds, joiner: str = "|") -> Iterator[Entry]:
    """Yield what each row says. `joiner` is the mark between several labels."""
    file = table.file
    places, known = columns
    others = other_columns(table, places)
    if "node" in places and known is None:
        unused = [place for place in table.free_places if place not in places.values()]
        absent_rows.check_members(table, unused, places.get("subgraph"))
    labels, missing_names = survey(table, places, joiner)
    describer = Describer(file, places, others, labels)
    node_joiner = known.joiner if known else ""
    if "nodes" in places and not node_joiner:
        node_joiner = _node_joiner(table.column(places["nodes"]), nodes, joiner)
    only_name = file.path.stem if "node" in places else None
    rows = _without_denied_rows(table, known.absent) if known and known.absent else table.rows()
    for line, row in with_names(table, rows, places, missing_names):
        members = [row[places["node"]]] if "node" in places else []
        if "nodes" in places:
            members = _listed(file, line, row[places["nodes"]], nodes, node_joiner)
        name = row[places["subgraph"]] if "subgraph" in places else only_name
        yield describer.entry(name, file.at(line), members, row)


def other_columns(table: Table, places: Mapping[str, int], members: Collection[int] = ()) -> dict[str, int]:
    """Return the named columns that have no role, from which covariates are taken, and put them into the account."""
    file = table.file
    names = unique_names(table.names)
    taken = {*places.values(), *members, *table.ignored}
    others = {name: place for place, name in enumerate(names) if name and place not in taken}
    covariates = set(map(header_word, file.options.covariates))
    if unused := [name for name in others if header_word(name) not in covariates]:
        advice = file.options.spell(covariates="NAME")
        file.skipped.append(f"the columns {some(unused, 8)}, which are not used; to use one, give {advice}")
    if "time" in places and header_word(file.roles["time"]) in covariates:
        others[file.roles["time"]] = places["time"]
    return others


def _listed(file: InputFile, line: int, cell: str, nodes: KnownIds, joiner: str) -> list[str]:
    if file.missing.is_no_id(cell) and not lists_nodes(cell, nodes):
        return [cell]
    members = node_list(cell, nodes, joiner)
    if "..." in members and "..." not in nodes:
        raise InputError(
            f"{file.at(line)}: the list {shown(cell)} has lost its middle, as it does when NumPy prints a long array. "
            f"Write the file again with whole lists."
        )
    return members


def _without_denied_rows(table: Table, absent: Mapping[str, str]) -> Iterator[Row]:
    """Leave out the rows that a well-known table marks as not holding, unless the user has said what a column means."""
    patterns = {
        place: re.compile(absent[header_word(table.names[place])])
        for place in table.free_places
        if header_word(table.names[place]) in absent
    }
    count = 0
    for row in table.rows():
        if any(pattern.fullmatch(row.cells[place]) for place, pattern in patterns.items()):
            count += 1
        else:
            yield row
    if count:
        names = " or ".join(shown(table.names[place]) for place in patterns)
        table.file.skipped.append(f"{counted(count, 'row')} in which {names} says that the member is absent")


def with_names(table: Table, rows: Iterator[Row], places: Mapping[str, int], missing: Collection[str]) -> Iterator[Row]:
    """Leave out the rows whose subgraph's name is missing. An empty cell beside a member may mean the name above it."""
    if not missing:
        yield from rows
        return
    file = table.file
    place = places["subgraph"]
    lines = []
    for line, row in rows:
        if row[place] not in missing:
            yield Row(line, row)
            continue
        lines.append(line)
        has_content = any(row[places[role]] for role in ("node", "nodes", "label") if role in places)
        if not row[place] and has_content and not file.says("na-missing"):
            raise InputError(
                f"{file.at(line)}: {shown(table.printed(row))} names no subgraph. If the blank stands for the name "
                f"above it, write that in each row. To leave out such rows, give {table.where_option(place, '!=')}."
            )
    if lines:
        tell_of_rows_without(file, "name of a subgraph", len(lines), file.at(lines[0]), missing)


def _node_joiner(cells: list[str], nodes: KnownIds, label_joiner: str) -> str:
    """Return the slash or the hyphen if that is what separates a column's ids, which may otherwise hold them."""
    lists = [cell for cell in cells if cell not in nodes]
    if any(map(SEPARATOR.search, lists)):
        return ""
    # In SubGNN's lines, hyphens join both labels and nodes.
    marks = (mark for mark in "/-" if 2 * sum(mark in cell for cell in lists) > len(cells))
    return label_joiner if label_joiner == "-" else next(marks, "")


def survey(table: Table, places: Mapping[str, int], joiner: str = "|") -> Survey:
    """Count against the limits before any subgraph is made, and read the distinct names and labels."""
    file = table.file
    name_lines: dict[str, int] = {}
    label_lines: dict[str, int] = {}
    memberships = rows = last_line = 0
    for block in table.blocks(places.values()) if places else ():
        rows += len(block.lines)
        last_line = block.lines[-1]
        for role, first_lines in (("subgraph", name_lines), ("label", label_lines)):
            if role in places:
                cells, codes = block.coded(places[role])
                for cell, line in zip(cells, block.lines[np.unique(codes, return_index=True)[1]].tolist(), strict=True):
                    first_lines.setdefault(cell, line)
        if "nodes" in places:
            cells, codes = block.coded(places["nodes"])
            sizes = np.array([1 + max(map(cell.count, " ,;|/-")) for cell in cells])
            memberships += int(sizes[codes].sum())
            limits.check("memberships", memberships, file.path)
        limits.check("subgraphs", rows if "nodes" in places and not name_lines else len(name_lines), file.path)
    if label_lines and places["label"] == table.width - 1 and max(label_lines.values()) == last_line:
        *earlier, last = label_lines
        file.warn_if_cut(last, earlier)
    refuse_rounded_ids(name_lines, file.path)
    if "node" in places and len(name_lines) == rows > 1 and "subgraph" not in file.asked:
        _check_unrepeated_names(table)
    marked = sorted(name for name in name_lines if name.startswith(COMMENT_MARKS) and name not in file.missing)
    if marked and places["subgraph"] == 0 and not file.says("hash-ids") and not file.marks_as_text(marked[0]):
        advice = f"If those lines are comments, give {file.format_option('hash-comments')}."
        file.warn(f"{file.path}: {some(marked)} are read as names of subgraphs. {advice}")
    return Survey(read_labels(file, label_lines, joiner), _missing_names(file, name_lines))


def _missing_names(file: InputFile, first_lines: Mapping[str, int]) -> set[str]:
    """A subgraph that is called NA by mistake does no harm to the others, so such a word is a name."""
    missing = set(file.missing.among(first_lines))
    names = set() if file.says("na-missing") else set(filter(file.missing.may_be_name, missing))
    for name in sorted(names):
        advice = f"If it is a missing value, give {file.options.spell(missing=[name])}."
        file.warn(f"{file.at(first_lines[name])}: {shown(name)} is read as a subgraph's name. {advice}")
    return missing - names


def _check_unrepeated_names(table: Table) -> None:
    """Refuse a column such as `id` that makes each member a subgraph, because it may be the row's own id."""
    file = table.file
    name = file.roles["subgraph"]
    if header_word(name) in ("id", "name"):
        raise table.refusal(
            f"No value of {shown(name)} is repeated, so it may only number the rows. Name the column that says which "
            f"subgraph a member is in with {file.column_option(subgraph='NAME')}, or add one. If each row is a "
            f"subgraph of one node, give {file.column_option(subgraph=name)}. "
            f"If the whole file is one subgraph, give {file.column_option(subgraph='none')}."
        )

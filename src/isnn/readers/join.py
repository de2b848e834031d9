"""Joins the rows of the subgraphs' files on the subgraphs' names, and says what matched."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from isnn.errors import InputError
from isnn.io.console import counted
from isnn.readers import limits
from isnn.readers.ids import KnownIds, plain_spelling
from isnn.readers.input_file import InputFile
from isnn.readers.known_tables import TCGA_BARCODE
from isnn.readers.members import Entry, Subgraph, spelling_difference
from isnn.readers.missing_ids import tell_of_rows_without
from isnn.readers.text import header_word, shown, some


def name_key(name: str) -> str:
    """Return a name in one spelling. isnn's own files put an apostrophe before one that a spreadsheet would run."""
    return plain_spelling(name[1:] if name.startswith(("'=", "'+", "'-", "'@")) else name)


def _barcode_key(name: str) -> str:
    """R writes a barcode's hyphens as full stops."""
    return name.upper().replace(".", "-")


class Index(NamedTuple):
    """Finds the subgraphs that a row of labels is about."""

    subgraphs: Mapping[str, list[Subgraph]]
    key: Callable[[str], str] = name_key
    through: str = ""
    """What the rows are matched with, if it is not the subgraphs' names."""

    def count(self, names: Iterable[str]) -> int:
        return sum(self.key(name) in self.subgraphs for name in names)


class _Match(NamedTuple):
    file: InputFile
    matched_rows: int
    described: set[str]
    """The names of the subgraphs that the file has a row for."""
    strangers: dict[str, str]
    """Its names that no subgraph has, and where."""


class Join:
    """Takes first the files that have members, and then those that only describe subgraphs."""

    def __init__(self, nodes: KnownIds) -> None:
        self.nodes = nodes
        self.subgraphs: dict[str, Subgraph] = {}
        self.member_files: list[InputFile] = []
        self.left_out: set[str] = set()
        """The keys of the subgraphs that `where` left out."""
        self._matches: list[_Match] = []

    def add_members(self, file: InputFile, entries: Iterable[Entry]) -> None:
        subgraphs = self.subgraphs
        # Subgraphs without names are numbered on from those of earlier files.
        first_number = len(subgraphs)
        earlier_labels = self._labels()
        labelled_members: dict[tuple[str, str], set[str]] = defaultdict(set)
        are_lists = False
        key_of = cache(name_key)
        for number, entry in enumerate(self._without_missing_members(file, entries), first_number):
            name = str(number) if entry.name is None else entry.name
            key = key_of(name)
            if key not in subgraphs:
                subgraphs[key] = Subgraph(name, entry.where)
                limits.check("subgraphs", len(subgraphs), file.path)
            subgraph = subgraphs[key]
            are_lists = are_lists or len(entry.nodes) > 1
            if are_lists and entry.nodes and subgraph.nodes and subgraph.nodes.keys() != set(entry.nodes):
                _refuse_merging(file, entry.where, f"{shown(name)} is listed again with other members")
            for label in entry.labels if len(entry.nodes) == 1 else ():
                labelled_members[key, key_of(label)].add(entry.nodes[0])
            _merge(file, subgraph, entry, earlier_labels)
        first_members: dict[str, set[str]] = {}
        for (key, _), members in labelled_members.items():
            if first_members.setdefault(key, members) != members:
                _refuse_merging(file, subgraphs[key].where, f"the members of {shown(key)} have different labels")
        self.member_files.append(file)

    def _without_missing_members(self, file: InputFile, entries: Iterable[Entry]) -> Iterator[Entry]:
        """A word such as NA is a member if the graph has a node of that name."""

        @cache
        def is_missing(node: str) -> bool:
            return file.missing.is_added(node) or (node not in self.nodes and file.missing.is_no_id(node))

        words: set[str] = set()
        count = 0
        first = ""
        for entry in entries:
            if missing := list(filter(is_missing, entry.nodes)):
                words.update(missing)
                count += len(missing)
                first = first or entry.where
                entry = entry._replace(nodes=[node for node in entry.nodes if not is_missing(node)])
            yield entry
        if count:
            tell_of_rows_without(file, "member", count, first, words)

    def by_name(self) -> Index:
        return Index({key: [subgraph] for key, subgraph in self.subgraphs.items()})

    def by_column(self, column: str) -> Index:
        """Find the subgraphs by their cell in an earlier file's column of this name, as samples by their patient."""
        word = header_word(column)
        names = (name for file in self._files for name in file.header or ())
        name = next((name for name in names if header_word(name) == word != ""), None)
        is_group = any(file.roles.get("group") == name for file in self._files)
        found: dict[str, list[Subgraph]] = defaultdict(list)
        for subgraph in self.subgraphs.values() if name else ():
            if cell := subgraph.group if is_group else subgraph.other_columns.get(str(name)):
                found[name_key(cell)].append(subgraph)
        return Index(dict(found), through=f"the other files' column {shown(column)}")

    def by_barcode(self) -> Index:
        found: dict[str, list[Subgraph]] = defaultdict(list)
        for subgraph in self.subgraphs.values():
            if barcode := TCGA_BARCODE.match(_barcode_key(subgraph.name)):
                for start in set(barcode.groups()):
                    found[start].append(subgraph)
        return Index(dict(found), _barcode_key, "the start of each TCGA barcode")

    @property
    def _files(self) -> list[InputFile]:
        return [*self.member_files, *(match.file for match in self._matches)]

    def describe(self, file: InputFile, entries: Iterable[Entry], index: Index, all_names: Collection[str]) -> None:
        """Add the rows of a file that has no members. `all_names` are its names before `where` kept some rows."""
        earlier_labels = self._labels()
        matched: dict[str, list[Subgraph]] = {}
        strangers: dict[str, str] = {}
        for entry in entries:
            key = index.key(str(entry.name))
            if key in index.subgraphs:
                matched[key] = index.subgraphs[key]
                for subgraph in matched[key]:
                    _merge(file, subgraph, entry, earlier_labels)
            elif key not in self.left_out:
                strangers.setdefault(str(entry.name), entry.where)
        if file.conditions:
            filtered = set(map(index.key, all_names)) - matched.keys()
            self._leave_out(file, [subgraph for key in filtered for subgraph in index.subgraphs.get(key, ())])
        if index.through:
            file.notes.append(f"its rows are matched with {index.through}")
            self._hold_out_together(file, matched)
        described = {subgraph.name for subgraphs in matched.values() for subgraph in subgraphs}
        self._matches.append(_Match(file, len(matched), described, strangers))

    def _leave_out(self, file: InputFile, subgraphs: Collection[Subgraph]) -> None:
        keys = {name_key(subgraph.name) for subgraph in subgraphs}
        self.subgraphs = {key: subgraph for key, subgraph in self.subgraphs.items() if key not in keys}
        self.left_out |= keys
        file.notes.append(f"{counted(len(keys), 'subgraph')} left out, as none of their rows here meets the conditions")

    def _hold_out_together(self, file: InputFile, matched: Mapping[str, list[Subgraph]]) -> None:
        """The samples of one patient have the label of one row, so a split that parted them would give it away."""
        has_groups = any(subgraph.group for subgraph in self.subgraphs.values())
        if "group" in file.asked or has_groups or all(len(subgraphs) == 1 for subgraphs in matched.values()):
            return
        file.roles["group"] = file.roles["subgraph"]
        for key, subgraphs in matched.items():
            for subgraph in subgraphs:
                subgraph.group = key

    def _labels(self) -> dict[str, set[str]]:
        return {subgraph.name: set(subgraph.labels) for subgraph in self.subgraphs.values() if subgraph.labels}

    def finish(self) -> list[Subgraph]:
        """Return all subgraphs. Those that only a file of labels names come last, and have no members."""
        subgraphs = list(self.subgraphs.values())
        strangers: dict[str, str] = {}
        for match in self._matches:
            self._account_for(match)
            strangers = match.strangers | strangers
        return subgraphs + [Subgraph(name, where) for name, where in strangers.items()]

    def _account_for(self, match: _Match) -> None:
        """Names that are left over on one side only can't be misspelt. On both sides, they may be."""
        file, matched_rows, described, strangers = match
        others = " with ".join(other.path.name for other in self.member_files)
        undescribed = [subgraph for subgraph in self.subgraphs.values() if subgraph.name not in described]
        account = (
            f"{matched_rows:,} of its {counted(matched_rows + len(strangers), 'name')} match "
            f"{len(self.subgraphs) - len(undescribed):,} of the {counted(len(self.subgraphs), 'subgraph')} in {others}"
        )
        file.notes.append(account)
        if not strangers:
            return
        name, where = next(iter(strangers.items()))
        problem = f"{where}: no members are given for {shown(name)}. In this file, {account}."
        unlabelled = [subgraph.name for subgraph in undescribed if not subgraph.labels]
        if unlabelled and "label" in file.roles:
            problem += f" It has no row for {some(unlabelled)}.{self._likely_cause(file, strangers, unlabelled)}"
            if not matched_rows:
                raise InputError(problem)
            if file.options.unknown_nodes == "error":
                raise InputError(
                    f"{problem} To go on with those that match, give {file.options.spell(unknown_nodes='drop')}. "
                    "Subgraphs with no row are then predicted, and not trained on."
                )
        file.warn(f"{problem} Left out {counted(len(strangers), 'name')} with no members.")

    def _likely_cause(self, file: InputFile, strangers: Collection[str], names: Collection[str]) -> str:
        for subgraph in self.subgraphs.values():
            for column, cell in subgraph.other_columns.items():
                if cell in strangers and column not in (file.header or ()) and not str(cell).isdigit():
                    option = file.column_option(subgraph=column)
                    return f" The column {shown(column)} has {shown(str(cell))}. To join on it, give {option}."
        if found := spelling_difference(strangers, names):
            difference, stranger, name = found
            return f" The likely cause is {difference}: the other file has {shown(name)} for {shown(stranger)}."
        return f" If other columns have the names, give {file.column_option(subgraph='NAME')} for each file."


def _refuse_merging(file: InputFile, where: str, problem: str) -> None:
    if not file.says("merge-rows"):
        raise InputError(
            f"{where}: {problem}. If these are different subgraphs, give each its own name. To make one subgraph "
            f"with all the members and labels of a name's rows, give {file.format_option('merge-rows')}. "
            f"If a column was taken for the names or the labels by mistake, give {file.column_option(ignore='NAME')}."
        )


def _merge(file: InputFile, subgraph: Subgraph, entry: Entry, earlier_labels: Mapping[str, set[str]]) -> None:
    if subgraph.name in earlier_labels and not earlier_labels[subgraph.name].issuperset(entry.labels):
        _refuse_merging(file, entry.where, f"{shown(subgraph.name)} has other labels in an earlier file")
    for node in entry.nodes:
        subgraph.nodes.setdefault(node, entry.where)
    subgraph.labels.update(entry.labels)
    if entry.time:
        subgraph.times.setdefault(entry.time, entry.where)
    cells = subgraph.other_columns
    for name, cell in entry.other_columns.items():
        old = cells.get(name, "")
        if old is None or (cell == old and name in cells):
            continue
        # A value that is written in only one of a subgraph's rows stands for all of them.
        if not old or (cell and old in file.missing):
            cells[name] = cell
        elif cell in file.missing:
            continue
        else:
            cells[name] = None
        if entry.where != subgraph.where:
            subgraph.cell_places[name] = entry.where
    for role in ("split", "fold", "group"):
        if (new := getattr(entry, role)) is None:
            continue
        if (given := getattr(subgraph, role)) not in (None, new):
            raise InputError(
                f"{entry.where}: the subgraph {shown(subgraph.name)} has the {role} {shown(new)} here, "
                f"and {shown(given)} above."
            )
        setattr(subgraph, role, new)

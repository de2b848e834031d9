"""A table as the user's options see it: its columns by their names or places, and the rows that `where` keeps."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress

from isnn.errors import InputError
from isnn.readers import frames
from isnn.readers.columns import Block
from isnn.readers.conditions import Condition
from isnn.readers.frames import Row
from isnn.readers.input_file import InputFile
from isnn.readers.raw_table import IsHeader, RawTable, is_marked, rows_as_block
from isnn.readers.row_filter import RowFilter
from isnn.readers.text import header_word, is_place, shown, some


def no_header(cells: list[str], is_first: bool) -> bool:
    return False


def read_table(file: InputFile, is_header: IsHeader) -> "Table":
    """Return the table under the first likely separator that gives it a header, or else under the likeliest."""
    separators = frames.likely_separators(file)
    for rank, separator in enumerate(separators):
        table = Table(file, separator, is_header)
        if table.header and not any(mark in "".join(table.names) for mark in separators[:rank]):
            # A table of one column has no separator, so its cells may hold any.
            return Table(file, "\t", is_header) if len(table.header.cells) == table.width == 1 else table
    # Ids and lists often hold bars, so only a header can show that they separate cells.
    return Table(file, next(mark for mark in separators if mark != "|"), no_header)


def unique_names(names: Sequence[str]) -> list[str]:
    """Return a header's names as pandas makes them distinct: a second Account is Account.1."""
    seen: Counter[str] = Counter()
    unique = []
    for name in names:
        unique.append(f"{name}.{seen[name]}" if name and seen[name] else name)
        seen[name] += 1
    return unique


class Table(RawTable):
    @property
    def free_places(self) -> list[int]:
        """The columns that may take a role: all but margins, row names and those that the user ignores."""
        return [place for place in range(self.first_named, self.width) if place not in self.ignored]

    def rows(self) -> Iterator[Row]:
        """Yield the rows below the header that `where` keeps, each with a cell for every column."""
        row_filter = RowFilter(self.file, self.conditions)
        for frame in self.all_frames(None):
            assert not isinstance(frame, Block)
            yield from (
                compress(frame, row_filter.kept(rows_as_block(frame, self.conditions))) if self.conditions else frame
            )
        if self.conditions:
            row_filter.finish()

    def blocks(self, places: Collection[int]) -> Iterator[Block]:
        """Yield some columns of the same rows, many rows at a time. This is for tables of millions of rows."""
        if not self.conditions:
            yield from self.all_blocks(places)
            return
        row_filter = RowFilter(self.file, self.conditions)
        for block in self.all_blocks({*places, *self.conditions}):
            if (kept := row_filter.kept(block)).any():
                yield block.only(kept)
        row_filter.finish()

    def distinct(self, places: Collection[int]) -> dict[int, set[str]]:
        """Return the values of some columns, in all rows, whatever `where` keeps."""
        values: dict[int, set[str]] = {place: set() for place in places}
        for block in self.all_blocks(places):
            for place in places:
                values[place].update(block.coded(place)[0])
        return values

    def place_of(self, name: str, role: str) -> int | None:
        """Return the column that the user means by a name or a place, if it is one of this table's."""
        file = self.file
        place = file.find_name(name, unique_names(self.names))
        own = file.unscoped(name)
        if place is None and is_place(own) and int(own) <= self.width and (own != name or role in file.roles_by_place):
            place = int(own) - 1
        if place is not None:
            file.answered.add((role, name))
        return place

    def places_of(self, role: str) -> list[int]:
        """Return all columns that the user gave a role to, first those that were given by name."""
        names = sorted(self.file.asked.get(role, ()), key=is_place)
        return list(dict.fromkeys(place for name in names if (place := self.place_of(name, role)) is not None))

    def asked_places(self, roles: Collection[str]) -> dict[str, int]:
        """Return the one column that the user gave each role to."""
        places: dict[str, int] = {}
        for role in roles:
            for place in self.places_of(role)[:1]:
                if rival := next((other for other in places if places[other] == place), None):
                    raise self.two_roles(place, rival, role)
                places[role] = place
        return places

    def two_roles(self, place: int, first: str, second: str) -> InputError:
        problem = f"{self.file.path}: one column cannot be both the {first} and the {second}."
        if self.names and self.names.count(self.names[place]) > 1:
            problem += f" The second column of the same name is called {self.names[place]}.1."
        return InputError(problem)

    @cached_property
    def ignored(self) -> set[int]:
        return set(self.places_of("ignore"))

    @cached_property
    def conditions(self) -> dict[int, list[Condition]]:
        """The conditions of `where` on each of this table's columns."""
        conditions: dict[int, list[Condition]] = {}
        for condition in self.file.options.conditions:
            if (place := self.place_of(condition.column, "where")) is not None:
                conditions.setdefault(place, []).append(condition)
                self.file.take_condition(condition, place)
        return conditions

    def name_of(self, place: int) -> str:
        """Return what the user can call a column in any option."""
        name = unique_names(self.names)[place] if self.names else ""
        return name or f"{self.file.path.name}:{place + 1}"

    def where_option(self, place: int, *tests: str) -> str:
        return self.file.options.spell(where=[self.name_of(place) + test for test in tests])

    def usual_place(self, role: str, words: Collection[str], taken: Collection[int]) -> int | None:
        """Return the free column that has one of a role's usual names. Of several, only the role's own name wins."""
        found = [place for place, name in enumerate(self.names) if header_word(name) in words]
        found = [place for place in found if place not in taken and place not in self.ignored]
        own = [place for place in found if header_word(self.names[place]) == role]
        # Tools that list a subgraph's members often count them too, in a column called Nodes.
        found = own if own and role != "nodes" else found
        if len(found) > 1:
            advice = self.file.column_option(**{role: "NAME"})
            names = list(map(self.name_of, found))
            raise self.refusal(f"The columns {some(names)} could each be the {role}. Say which with {advice}.")
        return found[0] if found else None

    def check_title(self, is_data: Callable[[str], bool], advice: str) -> None:
        """Refuse a row above the header that has a row's shape and one of the dataset's ids."""
        for line, cells in self.above:
            is_shaped = len(cells) == self.width and all(cells[self.margin :])
            if is_shaped and not is_marked(cells) and any(map(is_data, cells)):
                raise InputError(
                    f"{self.file.at(line)}: {shown(self.printed(cells))} looks like data, but it is above the header "
                    f"{shown(self.printed(self.names))}. {advice}"
                )

    def record(self, kind: str, places: Mapping[str, int]) -> None:
        """Take note of the columns' roles, and put the table's layout into the file's account."""
        file = self.file
        form = f"separated by {frames.SEPARATORS[self.separator]}" if file.is_text else f"in a {file.ending} file"
        file.format = f"{kind}, {form}"
        if self.header:
            file.header = unique_names(self.names)
            file.header_line = self.header.line or None
        # The readers of these roles judge an id that starts with a comment's mark by the rest of the dataset.
        self.starts_with_ids = self.width == 1 or 0 in map(places.get, ("source", "subgraph", "node", "nodes"))
        names = dict(enumerate(unique_names(self.names)))
        file.roles = {role: names.get(place) or f"column {place + 1}" for role, place in places.items()}
        if self.ignored:
            file.skipped.append(f"the ignored columns {some(list(map(self.name_of, sorted(self.ignored))), 8)}")

    def refusal(self, message: str) -> InputError:
        """Return the error for a table that the rules do not settle, with its first rows as they were read."""
        rows = [self.header, *self.sample] if self.header else self.sample
        listing = "".join(f"\n  {row.line}: {some(row.cells, 8)}" for row in rows[:3])
        return InputError(f"{self.file.path}: {message} Its first rows were read as:{listing}")

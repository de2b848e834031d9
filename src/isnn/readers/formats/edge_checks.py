"""Checks the edges of a table for signs that it was misread. A check refuses the file, and never picks a reading."""

import re

import numpy as np

from isnn.errors import InputError
from isnn.readers.edges import Edges, Members
from isnn.readers.formats.edge_names import are_placeholders, named_pairs
from isnn.readers.frames import COMMENT_MARKS
from isnn.readers.ids import places_of_words
from isnn.readers.raw_table import counts_up
from isnn.readers.table import Table
from isnn.readers.text import is_number, some

# How a web address spells a letter that is not ASCII.
_ENCODED_LETTER = re.compile(r"%[C-F][0-9A-F]%[89AB]")
_TIMESTAMP = re.compile(r"1\d{9}(\d{3})?(\.\d+)?|9\d{8}|(19|20)\d\d[01]\d[0-3]\d")


def without_pandas_header(table: Table, edges: Edges, members: Members) -> Edges:
    """Return the edges without a first row `0,1` if neither is a node, because pandas gives those names to columns."""
    file = table.file
    first = table.sample[0].cells[table.margin :]
    if table.header or file.says("edge-list") or table.separator == " " or first[0] != "0":
        return edges
    if not are_placeholders(first) or _is_used(edges, "0", members):
        return edges
    if _is_used(edges, "1", members):
        raise table.refusal(
            f"The first row may be an edge, or the header that pandas writes for columns with no names. "
            f"{_either_advice(table)}"
        )
    file.notes.append("the first row is pandas' default header, as the dataset has no nodes 0 and 1")
    return edges.only(np.arange(edges.ends.shape[1]) > 0)


def check(table: Table, places: dict[str, int], edges: Edges, members: Members) -> None:
    file = table.file
    if not edges.ends.size:
        return
    words = places_of_words(edges.names)
    if not file.says("hash-ids"):
        _check_commented_rows(table, edges, words, members)
    is_named = file.has_name_for("source")
    if table.header and not is_named:
        _check_header(table, places, edges)
    if not file.says("edge-list") and not is_named:
        _check_other_headers(table, places, edges, words, members)
    if not table.header and not file.says("edge-list"):
        _check_first_row(table, places, edges, members)
    if "weight" in places and "weight" not in file.asked and (not table.header or are_placeholders(table.names)):
        _check_unnamed_weights(table, places)
    if len(table.sample[-1].cells) == places["target"] + 1 and np.count_nonzero(edges.ends == edges.ends[1, -1]) == 1:
        last = edges.names[edges.ends[1, -1]]
        file.warn_if_cut(last, [name for name in edges.names if name != last])


def _is_used(edges: Edges, name: str, members: Members) -> bool:
    """Say whether an id of the first row stands anywhere else in the dataset."""
    return (name in edges.names and edges.names.index(name) in edges.ends[:, 1:]) or name in members()


def _either_advice(table: Table) -> str:
    first = table.names or table.sample[0].cells
    names = table.file.column_option(source="NAME", target="NAME")
    if len(first) == 2 or are_placeholders(first):
        names = table.file.column_option(source=first[0], target=first[1])
    return f"If it is a header, give {names}. If it is an edge, give {table.file.format_option('edge-list')}."


def _check_commented_rows(table: Table, edges: Edges, words: list[int], members: Members) -> None:
    """Refuse a row that starts with a comment's mark, unless the dataset has such ids in other places."""
    file = table.file
    for mark in COMMENT_MARKS:
        marked = [number for number in words if edges.names[number].startswith(mark)]
        marked = [number for number in marked if not _ENCODED_LETTER.match(edges.names[number])]
        if not marked or np.isin(edges.ends[1], marked).any() or any(name.startswith(mark) for name in members()):
            continue
        if not file.marks_as_text(edges.names[marked[0]]):
            row = int((edges.ends[0] == marked[0]).argmax())
            raise file.comment_or_row(edges.where(file, row), edges.names[marked[0]])


def _check_header(table: Table, places: dict[str, int], edges: Edges) -> None:
    """Refuse a header that may be an edge, and a title that may be one."""
    names = [table.names[places[role]] for role in ("source", "target")]
    ids = edges.names
    as_header = table.file.column_option(source=names[0], target=names[1])
    advice = f"If that is the header, give {as_header}. If there is none, give {table.file.format_option('edge-list')}."
    table.check_title(ids.__contains__, advice)
    if table.file.ending != ".parquet" and table.names[0] and (nodes := [name for name in names if name in ids]):
        raise table.refusal(f"The header's {some(nodes)} is also among the nodes. {advice}")


def _check_other_headers(
    table: Table, places: dict[str, int], edges: Edges, words: list[int], members: Members
) -> None:
    """Refuse a later row that may be a header or a footer.

    Such a row has the usual names, or has one of the few words among numbers, or follows a gap and joins nothing else.
    """
    degrees = np.add(*(np.bincount(ends, minlength=len(edges.names)) for ends in edges.ends))
    is_word = np.zeros(len(edges.names), bool)
    is_word[words] = [not is_number(edges.names[number]) for number in words]
    are_numbered = is_word.sum() <= 2 and 5 * is_word.sum() < len(is_word)
    # Rows that were left out leave gaps too.
    has_all_rows = not table.file.rows_left_out
    after_gaps = set(np.flatnonzero(np.diff(np.asarray(edges.lines)) > 1)[-10:] + 1) if has_all_rows else set()
    for row in np.flatnonzero((is_word & (degrees <= 3))[edges.ends[0]]).tolist():
        ids = [edges.names[end] for end in edges.ends[:, row]]
        is_set_apart = row in after_gaps and len(after_gaps) < 10 and degrees[edges.ends[:, row]].max() == 1
        is_odd = are_numbered or is_set_apart or (ids[0].isalpha() and len(ids[0]) > 1 and named_pairs(ids))
        if is_odd and (row or table.header) and ids[0] not in members():
            as_edge = table.file.format_option("edge-list")
            if table.header:
                as_edge = table.file.column_option(**{role: table.file.roles[role] for role in ("source", "target")})
            raise InputError(
                f"{edges.where(table.file, row)}: {some(ids)} looks like a second header or a footer, and not like "
                f"an edge. To leave it out, give {table.where_option(places['source'], f'!={ids[0]}')}. Delete any "
                f"second table below it. If it is an edge, give {as_edge}."
            )


def _check_first_row(table: Table, places: dict[str, int], edges: Edges, members: Members) -> None:
    """Refuse a first row that may be the sizes of the graph. If it is a header, it only adds two lone nodes."""
    first = table.sample[0].cells
    ids = [first[places[role]] for role in ("source", "target") if places[role] < len(first)]
    rows = edges.ends.shape[1] - 1
    if rows and not any(is_number(name) or _is_used(edges, name, members) for name in ids):
        table.file.warn(
            f"{edges.where(table.file, 0)}: {some(ids)} is read as an edge, though neither of these nodes occurs "
            f"anywhere else in the dataset. {_either_advice(table)}"
        )
    if rows > 3 and first[-1] == str(rows) and first[0] in (str(len(np.unique(edges.ends[:, 1:]))), *first[1:-1]):
        raise table.refusal(
            "The first row may be the numbers of nodes and edges. If so, delete it. "
            f"If it is an edge, give {table.file.format_option('edge-list')}."
        )


def _check_unnamed_weights(table: Table, places: dict[str, int]) -> None:
    """Refuse three columns without names if they look like something other than two ids and a weight."""
    file = table.file
    sources, targets, weights = (table.column(places[role]) for role in ("source", "target", "weight"))
    first = places["source"] + 1
    as_weights = f"If they are two ids and a weight, give {file.column_option(weight=first + 2)}."
    if all(map(_TIMESTAMP.fullmatch, weights)) or (len(weights) >= 5 and counts_up(weights) and weights[0] in "01"):
        without = file.column_option(weight="none")
        raise table.refusal(f"The last column looks like times or row numbers. If so, give {without}. {as_weights}")
    if all(map(str.isdigit, weights)) and all(map(is_number, sources)) and not any(map(is_number, targets)):
        raise table.refusal(
            f"The rows look like the format SIF: a node, a kind of edge and a node. "
            f"If so, give {file.format_option('sif')}. {as_weights}"
        )

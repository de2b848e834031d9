"""Reads gene sets in the GMT format: a name, a description and the members, separated by tabs."""

import re
from collections.abc import Iterator

from isnn.errors import InputError
from isnn.readers import limits
from isnn.readers.frames import Row, check_quotes, read_rows
from isnn.readers.ids import KnownIds
from isnn.readers.input_file import InputFile
from isnn.readers.members import Entry
from isnn.readers.text import shown


def read(file: InputFile, nodes: KnownIds) -> Iterator[Entry]:
    first_member = 1 if file.says("gmt-no-descriptions") else 2
    file.format = "GMT"
    file.roles = {"subgraph": "column 1", "nodes": f"column {first_member + 1} and those after it"}
    _survey(file, nodes)
    members: set[str] = set()
    for line, cells in _gene_sets(file):
        is_last = line > file.extent.lines
        if not cells[0] or (len(cells) <= first_member and (is_last or "\t" not in file.start)):
            raise InputError(
                f"{file.at(line)}: a GMT line has a name, a description and members, separated by tabs, and this "
                f"one has {shown(' '.join(cells))}. Is the file cut off?"
            )
        if is_last:
            file.warn_if_cut(cells[-1], members)
        members.update(cells[first_member:])
        # Enrichr puts a weight after each gene.
        listed = [cell if cell in nodes else re.sub(r",[\d.]+$", "", cell) for cell in cells[first_member:] if cell]
        yield Entry(cells[0], file.at(line), listed)


def _gene_sets(file: InputFile) -> Iterator[Row]:
    """The format has no comments, but a line that starts with # and has no members cannot be a gene set."""
    for row in read_rows(file, "\t"):
        check_quotes(file, row, "\t", 3)
        if not row.cells[0].startswith("#") or (len(row.cells) > 1 and not file.says("hash-comments")):
            yield row


def _survey(file: InputFile, nodes: KnownIds) -> None:
    """Count against the limits before any subgraph is made, and refuse descriptions that look like members."""
    descriptions = []
    memberships = 0
    for _, cells in read_rows(file, "\t"):
        descriptions += cells[1:2]
        memberships += len(cells[2:])
        limits.check("subgraphs", len(descriptions), file.path)
        limits.check("memberships", memberships, file.path)
    known = [cell for cell in descriptions if cell in nodes]
    if 2 * len(known) > len(descriptions) and not file.says("gmt", "gmt-no-descriptions"):
        raise InputError(
            f"{file.path}: column 2 of a GMT file is a description, but here it holds nodes, such as "
            f"{shown(known[0])}. If they are members, give {file.format_option('gmt-no-descriptions')}. "
            f"If they are descriptions, give {file.format_option('gmt')}."
        )

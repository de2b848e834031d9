"""Reads the cells that describe a subgraph: its list of nodes and its split."""

import ast
import json
import re
from contextlib import suppress

from isnn.errors import InputError
from isnn.readers.ids import KnownIds
from isnn.readers.missing import USUAL_MISSING
from isnn.readers.text import header_word, shown

_SPLIT_SPELLINGS = {
    "train": ("train", "training", "trn"),
    "val": ("val", "valid", "validation", "validate", "dev"),
    "test": ("test", "testing", "tst"),
    "unlabelled": ("unlabelled", "unlabeled", "predict"),
}
SPLIT_WORDS = {word: split for split, words in _SPLIT_SPELLINGS.items() for word in words}
SEPARATOR = re.compile(r"[\s,;|]")
_LIST = re.compile(r"\[(.*)\]|c?\((.*)\)|\{(.*)\}", re.DOTALL)
_ITEM = re.compile(r"""(?:np\.\w+\()?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\)?|np\.\w+\(([^()]*)\)|([^\s,;|]+)""")


def parse_split(text: str, where: str, advice: str = "") -> str | None:
    word = text if text in SPLIT_WORDS else header_word(text)
    if word not in SPLIT_WORDS:
        if text in USUAL_MISSING:
            return None
        raise InputError(f"{where}: unknown split {shown(text)}. Use train, val or test.{advice}")
    return SPLIT_WORDS[word]


def list_items(cell: str) -> list[str] | None:
    """Return the items of a list as Python, NumPy, JSON or R prints it, or None if the cell is no list."""
    found = _LIST.fullmatch(cell)
    if found is None:
        return None
    items = _ITEM.findall(found[found.lastindex or 0])
    return [_unquoted(quoted) if quoted else number or word for quoted, number, word in items]


def _unquoted(item: str) -> str:
    if "\\" in item:
        with suppress(ValueError, SyntaxError):
            return json.loads(item) if item.startswith('"') else ast.literal_eval(item)
    return item[1:-1]


def node_list(cell: str, nodes: KnownIds, joiner: str = "") -> list[str]:
    """Return the ids that a cell lists.

    Ids may hold hyphens and slashes, so those separate only if they are the `joiner` or every part is a node.
    """
    if cell in nodes:
        return [cell]
    if (items := list_items(cell)) is not None:
        return items
    if not SEPARATOR.search(cell):
        for mark in "/-":
            if mark in cell and (mark == joiner or all(part in nodes for part in cell.split(mark))):
                return cell.split(mark)
        return [cell]
    pieces = [piece.strip() for piece in re.split(r"[,;|]", cell)]
    words = [word for piece in pieces for word in ([piece] if piece in nodes else piece.split())]
    return [word if word in nodes else word.strip("'\"") for word in words if word not in ("-", "/") or word in nodes]


def lists_nodes(cell: str, nodes: KnownIds) -> bool:
    """Say whether most of what the cell lists is in the graph."""
    listed = node_list(cell, nodes, "-")
    return 2 * sum(node in nodes for node in listed) > len(listed)

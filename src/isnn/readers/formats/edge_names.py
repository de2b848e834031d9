"""The names that a header gives to the two ends of an edge."""

import re
from collections.abc import Sequence

from isnn.readers.text import header_word

# Most programs call the ends of any edge so, whether it has a direction or not.
_NEUTRAL_WORDS = (("source", "target"), ("start", "end"))
_DIRECTED_WORDS = (
    *(("from", "to"), ("src", "dst"), ("source", "destination"), ("src", "dest"), ("origin", "destination")),
    *(("head", "tail"), ("subject", "object"), ("parent", "child"), ("citing", "cited"), ("caller", "callee")),
    *(("sender", "receiver"), ("sender", "recipient"), ("payer", "payee"), ("originator", "beneficiary")),
    *(("debtor", "creditor"), ("follower", "followee"), ("regulator", "target"), ("tf", "target")),
)
# Each of these tells one end from the other, whatever else the columns are called.
_ROLES = {
    *(word for pair in _DIRECTED_WORDS for word in pair),
    *("orig", "sending", "receiving", "buyer", "seller", "lender", "borrower", "supplier", "upstream", "downstream"),
} - {"source", "target", "subject"}
_FORMS = ("{}", "{}id", "{}node", "{}nodeid", "node{}", "{}account", "{}address")
_STEMS = ("node", "gene", "protein", "id", "vertex", "nodeid", "geneid", "interactor", "participant", "user", "var")
_BIOGRID_IDS = ("entrezgene", "officialsymbol", "systematicname", "swissprotaccessions", "biogridid")
DATABASE_PAIRS = {
    "BioGRID": [
        *((f"{kind}interactora", f"{kind}interactorb") for kind in _BIOGRID_IDS),
        ("officialsymbola", "officialsymbolb"),
        ("officialsymbolfora", "officialsymbolforb"),
    ],
    "STRING": [
        ("preferrednamea", "preferrednameb"),
        ("stringida", "stringidb"),
        ("node1stringid", "node2stringid"),
        ("node1externalid", "node2externalid"),
    ],
    "Elliptic": [("txid1", "txid2"), ("clid1", "clid2")],
}
_PAIRS = [
    *((form.format(a), form.format(b)) for a, b in (*_NEUTRAL_WORDS, *_DIRECTED_WORDS) for form in _FORMS),
    *((stem + first, stem + second) for stem in _STEMS for first, second in ("12", "ab", "uv", "xy")),
    *(("node1id", "node2id"), ("bait", "prey"), ("u", "v")),
    *(pair for pairs in DATABASE_PAIRS.values() for pair in pairs),
]


def named_pairs(cells: Sequence[str]) -> list[tuple[int, int]]:
    """Return the places of each pair of columns that have the usual names of an edge's ends."""
    words = [header_word(cell) for cell in cells]
    if len(set(words)) < len(words):
        words = [word if words.count(word) == 1 else "" for word in words]
    return [(words.index(source), words.index(target)) for source, target in _PAIRS if {source, target} <= set(words)]


def state_a_direction(source: str, target: str) -> bool:
    """Say whether the names of an edge's two columns give its ends different roles, as sender and receiver do."""
    return _roles_in(source) != _roles_in(target)


def _roles_in(name: str) -> set[str]:
    """Find the roles in a name such as `From Bank`, `nameOrig`, `PAYER_IBAN` or `senderid`."""
    words = {word.casefold() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)}
    whole = header_word(name)
    return {role for role in _ROLES if role in words or any(whole == form.format(role) for form in _FORMS)}


def are_placeholders(names: Sequence[str]) -> bool:
    """Say whether the names are those that pandas or R gives to columns that have none."""
    places = range(len(names))
    defaults = ([str(place) for place in places], *([f"{letter}{place + 1}" for place in places] for letter in "VX"))
    return len(names) > 1 and list(names) in defaults

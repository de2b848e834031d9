"""Which files of a folder are the dataset."""

from dataclasses import dataclass
from pathlib import Path

from isnn.errors import InputError

_TEXT = tuple(end + zipped for end in (".txt", ".csv", ".tsv") for zipped in ("", ".gz"))
_MEMBERSHIP_STEMS = ("memberships", "membership", "members")
TABLE_STEMS = (*_MEMBERSHIP_STEMS, "labels", "splits")


@dataclass(frozen=True)
class DatasetFiles:
    edges: Path
    subgraphs: list[Path]
    features: Path | None

    def all(self) -> list[Path]:
        return [self.edges, *self.subgraphs, *([self.features] if self.features else [])]


def find_files(folder: Path) -> DatasetFiles:
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. A dataset is a folder with an edge list and subgraphs.")
    edges = _one(folder, ("edge_list", "edges", "edgelist"), _TEXT)
    members = _one(folder, _MEMBERSHIP_STEMS, _TEXT)
    subgraphs = _one(folder, ("subgraphs",), (".pth", ".pth.gz", *_TEXT))
    if edges is None:
        raise InputError(f"{folder} has no edge list. Expected edge_list.txt, edges.csv or edges.tsv.")
    if members is None and subgraphs is None:
        raise InputError(f"{folder} has no subgraphs. Expected subgraphs.pth, subgraphs.csv or memberships.csv.")
    tables = [subgraphs, members, _one(folder, ("labels",), _TEXT), _one(folder, ("splits",), _TEXT)]
    features = _one(folder, ("features", "gin_embeddings"), (".npy", ".pth", ".pt", *_TEXT))
    return DatasetFiles(edges, [table for table in tables if table], features)


def _one(folder: Path, stems: tuple[str, ...], endings: tuple[str, ...]) -> Path | None:
    names = {stem + ending for stem in stems for ending in endings}
    found = sorted(path for path in folder.iterdir() if path.name.lower() in names)
    if len(found) > 1:
        raise InputError(f"{folder} has both {found[0].name} and {found[1].name}. Keep the one that is meant.")
    return found[0] if found else None

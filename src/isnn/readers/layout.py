"""Which files are the dataset. The workflow plans with this module, so it imports neither pandas nor torch."""

from dataclasses import dataclass
from pathlib import Path

from isnn.errors import InputError
from isnn.readers.options import NONE, ReadOptions


def _zipped(*endings: str) -> tuple[str, ...]:
    return tuple(ending + zipped for ending in endings for zipped in ("", ".gz"))


_TEXT = _zipped(".txt", ".csv", ".tsv")
_TYPED_TABLES = (".xlsx", ".parquet")
_GRAPHS = _zipped(".sif", ".graphml", ".gml", ".mtx", ".edgelist")
_GENE_SETS = _zipped(".gmt")
_ANNOTATIONS = _zipped(".maf", ".gaf", ".hpoa", ".rtab")
ARRAYS = (".npy", ".pth", ".pt")
_VECTORS = _zipped(".emb", ".emd", ".vec")
_OTHERS = (".npz", ".zip", ".xls", ".tab", ".gz", ".bz2", ".xz", ".cx", ".cx2", ".cyjs", ".obo")
_DATA = (*_TEXT, *_TYPED_TABLES, *_GRAPHS, *_GENE_SETS, *_ANNOTATIONS, *ARRAYS, *_VECTORS, *_OTHERS)
_NOTES = ("readme", "license", "licence", "requirements", "changelog", ".", "~$")

EDGE_STEMS = ("edge_list", "edges", "edgelist")
_MEMBERSHIP_STEMS = ("memberships", "membership", "members")
# These are the names in a study from cBioPortal.
_MUTATION_STEMS = ("data_mutations", "data_mutations_extended")
_CLINICAL_STEMS = ("data_clinical_sample", "data_clinical_patient")


@dataclass(frozen=True)
class DatasetFiles:
    """The path of a workbook may end in `#` and the name of a sheet."""

    edges: Path
    subgraphs: list[Path]
    features: Path | None

    def all(self) -> list[Path]:
        """Return the files on disk that the dataset is read from."""
        paths = [self.edges, *self.subgraphs, *([self.features] if self.features else [])]
        return list(dict.fromkeys(split_sheet(path)[0] for path in paths))

    def unused_in(self, folder: Path) -> list[Path]:
        """Return the folder's other files that look like data."""
        used = {path.resolve() for path in self.all()}
        return [path for path in _data_files(folder) if path.resolve() not in used]


def split_sheet(path: Path) -> tuple[Path, str | None]:
    """Return the file and the sheet of a path such as `book.xlsx#Edges`."""
    end = path.name.lower().find(".xlsx#")
    if end < 0:
        return path, None
    return path.with_name(path.name[: end + len(".xlsx")]), path.name[end + len(".xlsx#") :]


def find_files(folder: Path | None, options: ReadOptions | None = None) -> DatasetFiles:
    """Return the files that the options name, and for each other part the folder's file of the usual name."""
    options = options or ReadOptions()
    name_edges = options.spell(edges="FILE")
    name_subgraphs = options.spell(subgraphs="FILE")
    if folder is None and not (options.edges and options.subgraphs):
        raise InputError(f"Give a dataset's folder, or name its files with {name_edges} and {name_subgraphs}.")
    if folder is not None and not folder.is_dir():
        raise InputError(
            f"{folder} is not a folder. Give a folder with an edge list and subgraphs, "
            f"or name the files with {name_edges} and {name_subgraphs}."
        )
    present = _data_files(folder) if folder else []
    edges = _named(folder, options.edges) if options.edges else _find_edges(present, name_edges)
    subgraphs = [_named(folder, name) for name in options.subgraphs] or _find_subgraphs(present, name_subgraphs)
    others = f" It holds {', '.join(path.name for path in present[:12])}." if present else ""
    if edges is None:
        raise InputError(f"{folder} has no edge list, such as edges.csv. Name it with {name_edges}.{others}")
    if not subgraphs:
        raise InputError(f"{folder} has no subgraphs, such as subgraphs.csv. Name them with {name_subgraphs}.{others}")
    if options.features is None:
        stems = ("features", "gin_embeddings")
        features = _only(present, options.spell(features="FILE"), stems, (*ARRAYS, *_TEXT), (*_VECTORS, *_TYPED_TABLES))
    else:
        features = None if options.features == NONE else _named(folder, options.features)
    return DatasetFiles(edges, subgraphs, features)


def _data_files(folder: Path) -> list[Path]:
    names = {path: path.name.lower() for path in sorted(folder.iterdir()) if not path.is_dir()}
    return [path for path, name in names.items() if name.endswith(_DATA) and not name.startswith(_NOTES)]


def _named(folder: Path | None, name: str) -> Path:
    """A relative name may start from the dataset's folder or from the current one."""
    path = Path(name).expanduser()
    places = [folder / path, path] if folder else [path]
    found = [place for place in places if split_sheet(place)[0].is_file()]
    if not found:
        raise InputError(f"There is no file {' or '.join(dict.fromkeys(map(str, places)))}.")
    if found[0].resolve() != found[-1].resolve():
        raise InputError(f"{name} could be {found[0].resolve()} or {found[1].resolve()}. Give the whole path.")
    return found[0]


def _find_edges(present: list[Path], option: str) -> Path | None:
    named = _only(present, option, EDGE_STEMS, _TEXT, (*_GRAPHS, ".npz", *_TYPED_TABLES))
    return named or _only(present, option, None, _GRAPHS)


def _find_subgraphs(present: list[Path], option: str) -> list[Path]:
    main = _only(present, option, ("subgraphs",), (*_zipped(".pth"), *_TEXT), (*_GENE_SETS, *_TYPED_TABLES))
    members = _only(present, option, _MEMBERSHIP_STEMS, _TEXT, _TYPED_TABLES)
    if not main and not members:
        main = _only(present, option, None, _GENE_SETS, _ANNOTATIONS) or _only(present, option, _MUTATION_STEMS, _TEXT)
    if not main and not members:
        return []
    tables = [_only(present, option, (stem,), _TEXT, _TYPED_TABLES) for stem in ("labels", "splits")]
    if not tables[0]:
        tables += [_only(present, option, (stem,), _TEXT, _TYPED_TABLES) for stem in ("clinical", *_CLINICAL_STEMS)]
    return [path for path in (main, members, *tables) if path]


def _only(present: list[Path], option: str, stems: tuple[str, ...] | None, *ranks: tuple[str, ...]) -> Path | None:
    """Return the file with one of the stems, or with any.

    An ending of an earlier rank wins, as edges.csv over edges.xlsx.
    """
    for endings in ranks:
        names = {stem + ending for stem in stems or () for ending in endings}
        found = [
            path for path in present if (path.name.lower() in names if stems else path.name.lower().endswith(endings))
        ]
        if len(found) > 1:
            raise InputError(
                f"{found[0].parent} has both {found[0].name} and {found[1].name}. Say which is meant with {option}."
            )
        if found:
            return found[0]
    return None

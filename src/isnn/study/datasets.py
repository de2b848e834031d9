"""The datasets of a plan: where each comes from, and where its prepared files go."""

import re
from functools import cached_property
from pathlib import Path
from typing import Literal

from isnn.data.catalogue import BENCHMARK_DATASETS, BLOB_IDS, GLASS_FEATURES, SYNTHETIC_FILE, expected_files
from isnn.data.generated import GENERATORS, GENERATORS_VERSION
from isnn.errors import InputError
from isnn.io.files import digest, file_sha256
from isnn.io.settings import Value, suggestion
from isnn.readers.layout import find_files
from isnn.runs.identity import Folds, Pretraining
from isnn.study.config import Config, DatasetEntry

# Raise the first whenever a user's files are read as another dataset, and the second for the datasets that are known
# by name. Runs are kept wherever the result is the same.
READERS_VERSION = 5
CATALOGUE_VERSION = 2
REWIRING_VERSION = 1
REBUILDING_VERSION = 1

Origin = Literal["github", "upstream", "generated", "own", "no_graph", "benchmark", "stand_in", "rebuilt"]
# GLASS's embeddings of the two HPO datasets can be downloaded. Those of PPI-BP are our own pretrained features.
_REBUILT = ("hpo_metab", "hpo_neuro", "ppi_bp")


def slug(name: str) -> str:
    """Return a name as a part of a path. One that has to change gets a digest, so that no two collide."""
    safe = re.sub(r"[^a-z0-9_]", "_", name.lower())[:40]
    return safe if safe == name and name else f"{safe}_{digest(name)[:6]}"


class DatasetSummary(Value):
    """The typed form of `Dataset.summary`."""

    nodes: int
    edges: int
    self_loops: int
    weighted: bool
    subgraphs: int
    subgraph_size: dict[str, int | float]
    task: str
    classes: list[str]
    class_sizes: list[int]
    unlabelled: int
    splits: dict[str, int]
    features: int | None
    directed: bool = False
    covariates: list[str] = []  # noqa: RUF012
    sha256: str
    sha256_without_groups: str | None = None


class PlannedDataset(Value):
    name: str
    entry: DatasetEntry
    origin: Origin
    pretraining: Pretraining
    folds: Folds
    paper_name: str | None = None
    """The paper's name for it, if it is one of the paper's datasets or the subgraphs of one."""
    own_files: dict[str, str] = {}  # noqa: RUF012
    """The path and the SHA-256 of each of a user's files, as they were when the plan was made."""
    copy_of: str | None = None
    """If it is another dataset with one of the next two changes, this names that one."""
    is_rewired: bool = False
    has_glass_features: bool = False
    is_auxiliary: bool = False
    """Whether it only serves some experiments. The report then does not count it among its datasets."""
    original: "PlannedDataset | None" = None
    """If its graph is rebuilt from node embeddings, this is the paper's dataset that it stands in for."""

    @property
    def rebuilt_from(self) -> str | None:
        return self.original.name if self.original else None

    @property
    def kind(self) -> str:
        return "paper" if self.paper_name else self.origin

    @property
    def is_synthetic(self) -> bool:
        return self.origin == "generated" or (self.origin == "benchmark" and SYNTHETIC_FILE in self.raw_files)

    @property
    def label(self) -> str:
        label = self.entry.label or self.source_name
        if self.origin == "rebuilt":
            label = f"{self.entry.label or self.rebuilt_from} (rebuilt graph)"
        if self.origin == "stand_in":
            label = f"{label} (stand-in graph)"
        if self.has_glass_features:
            return f"{label} with GLASS's features"
        return f"{label}, rewired" if self.is_rewired else label

    @property
    def source_name(self) -> str:
        return self.copy_of or self.name

    @property
    def settings_name(self) -> str:
        """The name under which `method_settings` gives values for this dataset."""
        return self.paper_name or self.rebuilt_from or self.source_name

    @property
    def slug(self) -> str:
        return slug(self.name)

    @property
    def raw_folder(self) -> Path:
        if self.entry.path:
            return Path(self.entry.path).expanduser()
        if self.origin == "stand_in":
            return Path("results/raw", f"stand_in-{str(self.entry.stand_in_graph)[:10]}", self.source_name)
        origin = f"generated-{GENERATORS_VERSION}" if self.origin == "generated" else self.origin
        return Path("results/raw", origin, self.source_name)

    @property
    def folder(self) -> Path | None:
        """The folder to read, which a dataset of the user's lacks if its files are only named one by one."""
        return None if self.origin == "own" and not self.entry.path else self.raw_folder

    @property
    def raw_files(self) -> dict[str, str | None]:
        """Each file that a rule downloads or generates, with its hash where that is pinned."""
        if self.origin == "benchmark":
            return {**BENCHMARK_DATASETS[self.source_name].sha256}
        if self.original:
            return {"subgraphs.pth": BLOB_IDS[self.original.name]["subgraphs.pth"]}
        if not self.paper_name:
            return dict.fromkeys(() if self.origin == "own" else ("edge_list.txt", "subgraphs.pth"))
        files = expected_files(self.paper_name, with_features=self.origin == "upstream")
        if self.origin == "stand_in":
            files["edge_list.txt"] = self.entry.stand_in_graph
        return {"subgraphs.pth": files["subgraphs.pth"]} if self.origin == "no_graph" else files

    @property
    def content(self) -> str:
        """A digest of what the files hold and of how they are read. No path, size or date is part of it."""
        files = [(Path(path).name, sha256) for path, sha256 in self.own_files.items()] or self.raw_files
        options = self.entry.model_dump(mode="json", exclude={"label", "path"}, exclude_defaults=True)
        for part in options.keys() & {"edges", "subgraphs", "features"}:
            options[part] = [Path(path).name for path in (options[part] if part == "subgraphs" else [options[part]])]
        if self.is_rewired:
            options["rewiring"] = REWIRING_VERSION
        if self.has_glass_features:
            options["features"] = GLASS_FEATURES[str(self.paper_name)].sha256
        if self.original:
            options["rebuilding"] = [REBUILDING_VERSION, str(self.embeddings_file)]
        return digest(self.origin, files, options, GENERATORS_VERSION if self.origin == "generated" else None)

    @cached_property
    def dataset_file(self) -> Path:
        version = READERS_VERSION if self.origin == "own" else CATALOGUE_VERSION
        return Path("results/data", self.slug, digest(self.content, version)[:10], "dataset.safetensors")

    @cached_property
    def features_file(self) -> Path:
        return self.dataset_file.with_stem(f"features-{digest(self.pretraining.model_dump())[:10]}")

    @cached_property
    def folds_file(self) -> Path:
        return self.dataset_file.with_stem(f"folds-{digest(self.folds.model_dump())[:10]}")

    @property
    def glass_features_file(self) -> Path:
        (name,) = GLASS_FEATURES[str(self.paper_name)].sha256
        return Path("results/raw/benchmark", str(self.paper_name), name)

    @property
    def is_rebuilt_from_glass(self) -> bool:
        return self.rebuilt_from in GLASS_FEATURES

    @property
    def embeddings_file(self) -> Path:
        """The embeddings from which a rebuilt dataset has its graph. They are its node features too."""
        assert self.original
        return self.original.glass_features_file if self.is_rebuilt_from_glass else self.original.features_file

    def changed(self, change: str | None) -> "PlannedDataset | None":
        """Return the copy of this dataset that an extra row asks for, or None if it has no such copy."""
        if change is None:
            return self
        copy = self.replace(name=f"{self.name}_{change}", copy_of=self.name, is_auxiliary=True)
        if change == "rewired":
            return copy.replace(is_rewired=True)
        if self.origin == "no_graph" and self.paper_name in GLASS_FEATURES:
            return copy.replace(has_glass_features=True)
        return None

    def hashed(self) -> "PlannedDataset":
        """Return this dataset with the hashes that its files have now."""
        paths = find_files(self.folder, self.entry).all() if self.origin == "own" else []
        return self.replace(own_files={str(path): file_sha256(path, Path("results/hashes")) for path in paths})


def _planned(name: str, entry: DatasetEntry, config: Config) -> PlannedDataset:
    of_paper = name in BLOB_IDS and not entry.is_own
    of_benchmark = name in BENCHMARK_DATASETS and not entry.is_own
    if of_benchmark and not entry.label:
        entry = entry.model_copy(update={"label": BENCHMARK_DATASETS[name].label})
    source: Origin = config.data_source if of_paper else "benchmark" if of_benchmark else "generated"
    if entry.stand_in_graph:
        if source != "github":
            raise InputError(
                f"Config: dataset_settings.{name}: `stand_in_graph` is for a dataset of the paper, "
                "with `data_source: github`."
            )
        source = "stand_in"
    return PlannedDataset(
        name=name,
        entry=entry,
        origin="own" if entry.is_own else source,
        pretraining=Pretraining(settings=config.features.within(config.epochs)),
        folds=Folds(count=config.folds),
        paper_name=name if of_paper else None,
    )


def known_datasets(config: Config) -> dict[str, PlannedDataset]:
    """Return every dataset that the config could select, by name."""
    entries = dict.fromkeys([*BLOB_IDS, *BENCHMARK_DATASETS, *GENERATORS], DatasetEntry())
    for name, entry in config.dataset_settings.items():
        if name not in entries and not entry.is_own:
            raise InputError(
                f"Config: dataset_settings: unknown dataset {name!r}. {suggestion(name, entries)} "
                "A dataset of your own needs a `path`, or `edges` and `subgraphs`."
            )
        entries[name] = entry
    known = {name: _planned(name, entry, config) for name, entry in entries.items()}
    rebuilt = [_rebuilt(known[name]) for name in _REBUILT if known[name].paper_name]
    return known | {dataset.name: dataset for dataset in rebuilt if dataset.name not in known}


def _rebuilt(original: PlannedDataset) -> PlannedDataset:
    return original.replace(name=f"{original.name}_rebuilt", origin="rebuilt", paper_name=None, original=original)


def selected_datasets(config: Config, known: dict[str, PlannedDataset]) -> dict[str, PlannedDataset]:
    """An item of `datasets` is a known name, or a folder, which is named after its last part."""
    selected: dict[str, PlannedDataset] = {}
    # The benchmark's names are ordinary words, so a folder keeps such a name unless an experiment says otherwise.
    named = [
        experiment for name, experiment in config.experiment_settings.items() if name in (config.experiments or ())
    ]
    prefers_known = any(experiment.prefers_known_datasets for experiment in named)
    taken = {name for name, dataset in known.items() if prefers_known or dataset.origin != "benchmark"}
    for item in dict.fromkeys(config.datasets):
        folder = Path(item).expanduser()
        if item in taken or (item in known and not folder.is_dir()):
            dataset = known[item]
        elif item and folder.is_dir():
            name = folder.resolve().name
            # A folder never takes on the settings or the published figures of a dataset of the same name.
            dataset = _planned(item if name in taken or name in selected else name, DatasetEntry(path=item), config)
        else:
            raise InputError(
                f"Config: datasets: {item!r} is neither a known dataset nor a folder. {suggestion(item, known)}"
            )
        selected[dataset.name] = dataset.hashed()
    return selected


def floor_datasets(config: Config, known: dict[str, PlannedDataset]) -> dict[str, PlannedDataset]:
    """Return the subgraphs and labels of some of the paper's datasets, each as a dataset with no edges."""
    found = {}
    for name in config.floor_datasets or ():
        if name not in known or not known[name].paper_name:
            raise InputError(
                f"Config: floor_datasets: {name!r} is not a dataset of the paper. {suggestion(name, BLOB_IDS)}"
            )
        dataset = known[name].replace(name=f"{name}_no_graph", origin="no_graph", is_auxiliary=True)
        found[dataset.name] = dataset
    return found

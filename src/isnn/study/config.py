"""The workflow's configuration: config.yaml, then a preset, then the user's own values."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from isnn.errors import InputError
from isnn.io.migrations import upgrade_archive_config, upgrade_config
from isnn.io.settings import CommaList, Epochs, Settings, suggestion
from isnn.methods.registry import MethodEntry
from isnn.readers.options import Name, ReadOptions, as_text
from isnn.runs.identity import FeatureSettings

ExperimentName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
Seeds = Annotated[int, Field(gt=0, le=1000)]
# These say where and how one call ran, or which methods it took.
_KEYS_OF_ONE_CALL = {
    *("methods", "data_mirror", "upstream_archive", "records", "reuse", "confirm", "device", "threads"),
    *("checkpoint_seconds", "saved_models", "cuda_graph"),
    *("slurm_partition", "slurm_gpu_partition", "slurm_account", "slurm_gres"),
}
# These hold names. YAML and Snakemake read one such as 0042017 or 2024_117 as a number, and so change it.
_KEYS_OF_NAMES = (
    *("datasets", "data_mirror", "upstream_archive", "records", "reuse"),
    *("slurm_partition", "slurm_gpu_partition", "slurm_account"),
)
# A value of one of these keys is one whole, so a later one replaces it and is not merged into it.
_REPLACED_KEYS = ("grid", "sweep")


def _dataset_names(value: Any) -> Any:
    """YAML and Snakemake read the name of a folder such as 2024 as a number."""
    return list(map(as_text, value)) if isinstance(value, list) else as_text(value)


DatasetNames = Annotated[CommaList[str], BeforeValidator(_dataset_names)]


class DatasetEntry(ReadOptions):
    label: Name | None = None
    path: Name | None = None
    swap_val_test: bool = False
    groups: Name | None = None
    # For a rehearsal: the git blob id of a graph that `data_mirror` has in place of this dataset's own.
    stand_in_graph: Annotated[str, Field(pattern=r"^[0-9a-f]{40}$")] | None = None

    @property
    def is_own(self) -> bool:
        return bool(self.path or self.edges)

    @model_validator(mode="after")
    def _check_files(self) -> Self:
        if not self.path and (self.edges or self.subgraphs or self.features) and not (self.edges and self.subgraphs):
            raise ValueError("a dataset of your own needs a `path`, or both `edges` and `subgraphs`")
        return self


class ExtraRow(Settings):
    """A method once more in an experiment, with some parameters fixed or on other data."""

    method: str
    params: dict[str, Any] = {}  # noqa: RUF012
    # A copy of the dataset whose edges are rewired at random or, if it has no graph, one with GLASS's features.
    data: Literal["rewired", "glass_features"] | None = None
    # These take the place of the experiment's.
    grid: dict[str, CommaList[Any]] | None = None
    seeds_per_fold: Seeds | None = None


class Experiment(Settings):
    title: Name | None = None
    methods: CommaList[str]
    extra_rows: list[ExtraRow] = []  # noqa: RUF012
    # None is every selected dataset. If none of those listed is selected, the first selected one stands in.
    datasets: DatasetNames | None = None
    # The experiment runs on these in place of `datasets`, whichever are selected.
    fixed_datasets: DatasetNames | None = None
    # Whether it runs on the config's `floor_datasets` instead, of which it reads no graph.
    on_floor_datasets: bool = False
    # Whether, while `experiments` names it, a known dataset goes before a folder that has the same name.
    prefers_known_datasets: bool = False
    metrics: CommaList[Literal["micro_f1", "auroc", "seconds"]] = ["micro_f1"]  # noqa: RUF012
    # The values to try of some parameters. Each combination has a cell, and the first parameter is the curve's axis.
    sweep: dict[str, CommaList[Any]] = {}  # noqa: RUF012
    # Parameters that every method has in this experiment, whatever its own settings and its tuning say.
    params: dict[str, Any] = {}  # noqa: RUF012
    # A grid that tunes every row of this experiment in place of its method's own, even without `tune`.
    grid: dict[str, CommaList[Any]] = {}  # noqa: RUF012
    # At most this many of the seeds.
    seeds: Seeds | None = None
    # At most this many of the epochs.
    epochs: Epochs | None = None
    timed: bool = False
    shuffled_control: bool = False
    # At most this many seeds for that control.
    control_seeds: Seeds | None = None
    # One run for each fold, in place of one for each seed.
    cross_validated: bool = False
    seeds_per_fold: Seeds = 1
    # On these datasets, each seed draws its own split: a half trains, a quarter validates and a quarter tests.
    redrawn_on: DatasetNames | None = None
    # Whether several labels are decided at the threshold that is best on validation, in place of one half.
    chooses_threshold: bool = False
    # For a method and a dataset, how many of the folds or seeds to run, where all would take too long.
    fewer_folds: dict[str, dict[Name, Seeds]] = {}  # noqa: RUF012
    # Methods, with their variants, to which `tune` does not apply here.
    untuned: CommaList[str] | None = None
    # Whether methods that the user adds get rows here.
    open: bool = False

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        if self.extra_rows and self.sweep:
            raise ValueError("an experiment can't have both `extra_rows` and a `sweep`")
        if self.seeds_per_fold > 1 and not self.cross_validated:
            raise ValueError("`seeds_per_fold` needs `cross_validated`")
        if self.redrawn_on and self.cross_validated:
            raise ValueError("an experiment can't have both `redrawn_on` and `cross_validated`")
        return self


class Config(Settings):
    preset: str
    datasets: DatasetNames
    methods: CommaList[str] | None = None
    experiments: CommaList[str] | None = None
    floor_datasets: CommaList[str] | None = None
    seeds: Seeds
    folds: Annotated[int, Field(ge=3, le=100)] = 10
    epochs: Epochs
    patience: PositiveInt | None = None
    tune: bool = False
    tuning_seeds: Seeds = 1

    data_source: Literal["github", "upstream"] = "github"
    data_mirror: str | None = None
    upstream_archive: str | None = None
    records: str | None = None
    reuse: CommaList[str] | None = None
    confirm: bool = False

    device: str = "auto"
    threads: PositiveInt = 1
    checkpoint_seconds: NonNegativeFloat = 60
    saved_models: NonNegativeInt = 1
    cuda_graph: bool = False
    slurm_partition: str | None = None
    slurm_gpu_partition: str | None = None
    slurm_account: str | None = None
    slurm_gres: Annotated[str, Field(pattern=r"^\w+(:[\w.]+)?(:\d+[TGM]?)?$")] | None = None

    features: FeatureSettings = FeatureSettings()
    dataset_settings: dict[Name, DatasetEntry] = {}  # noqa: RUF012
    method_settings: dict[str, MethodEntry] = {}  # noqa: RUF012
    experiment_settings: dict[ExperimentName, Experiment]

    @property
    def selected_experiments(self) -> list[str]:
        """The experiments of the report, in the order of `experiment_settings`."""
        wanted = self.experiments or ["all"]
        return [name for name in self.experiment_settings if name in wanted or "all" in wanted]

    def protocol(self) -> dict[str, Any]:
        """Return the keys that say what is run, without those that say where, how, or with which methods."""
        return self.model_dump(mode="json", exclude=_KEYS_OF_ONE_CALL)

    def partition_for(self, gpu: bool) -> str | None:
        """Return the SLURM partition of a job with or without a GPU, or None for the cluster's default."""
        return (self.slurm_gpu_partition if gpu else None) or self.slurm_partition

    @model_validator(mode="after")
    def _known_experiments(self) -> Self:
        for name in self.experiments or ():
            if name != "all" and name not in self.experiment_settings:
                raise ValueError(f"experiments: there is no {name!r}. {suggestion(name, self.experiment_settings)}")
        return self

    @field_validator("device", mode="before")
    @classmethod
    def _known_device(cls, device: Any) -> Any:
        if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", str(device)):
            raise ValueError(f"unknown device {device!r}. Use auto, cpu, cuda or cuda:N")
        return device

    @field_validator(
        "data_mirror",
        "upstream_archive",
        "records",
        "slurm_partition",
        "slurm_gpu_partition",
        "slurm_account",
        mode="before",
    )
    @classmethod
    def _number_is_text(cls, value: Any) -> Any:
        return str(value) if isinstance(value, int) else value


def load_config(base_file: Path, presets: Path, overrides: Mapping[str, Any]) -> Config:
    base = _read(base_file)
    if "format_version" in overrides and isinstance(overrides.get("config"), Mapping):
        # An archive's config.json was given as a config file.
        own = {key: value for key, value in overrides.items() if key not in ("format_version", "config")}
        overrides = merged(upgrade_archive_config(overrides), own)
    overrides = upgrade_config(overrides)
    name = str(overrides.get("preset", base.get("preset")))
    known = {path.stem: path for path in presets.glob("*.yaml")}
    if name not in known:
        raise InputError(f"Config: preset: there is no preset {name!r}. {suggestion(name, known)}")
    return Config.parse(merged(merged(base, _preset(known[name])), overrides), "Config")


def _preset(path: Path) -> dict[str, Any]:
    """A preset that names another under `extends` has all of that one's settings that it does not change."""
    preset = _read(path)
    parent = preset.pop("extends", None)
    return merged(_preset(path.with_stem(parent)), preset) if parent else preset


def overrides_from(files: Sequence[Path], settings: Sequence[str]) -> dict[str, Any]:
    """Read what Snakemake's `--configfile` and `--config` take."""
    overrides: dict[str, Any] = {}
    for path in files:
        overrides = merged(overrides, _read(path))
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"Config: {setting!r} is not of the form KEY=VALUE.")
        try:
            # Validation turns text into numbers, and YAML would misread a name such as 010 or no.
            value = None if text in ("", "None", "null") else yaml.load(text, yaml.BaseLoader)
        except yaml.YAMLError:
            value = text
        overrides = merged(overrides, {key: value})
    return overrides


def with_names_as_typed(config: Mapping[str, Any], files: Sequence[Path], settings: Sequence[str]) -> dict[str, Any]:
    """Return Snakemake's config, with each name that it took for a number as the user gave it."""
    misread = _misread_names(config)
    typed = overrides_from(files, settings) if misread else {}
    return {**config, **{key: typed[key] for key in misread if key in typed}}


def _misread_names(config: Mapping[str, Any]) -> list[str]:
    def is_text(value: Any) -> bool:
        return all(map(is_text, value)) if isinstance(value, list) else isinstance(value, str | None)

    return [key for key in _KEYS_OF_NAMES if not is_text(config.get(key))]


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key, and anything else replaces."""
    result = dict(base)
    for key, value in changes.items():
        both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping) and key not in _REPLACED_KEYS
        result[key] = merged(result[key], value) if both else value
    return result


def _read(path: Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold keys and values.")
    for key in _misread_names(content):
        content[key] = yaml.load(path.read_bytes(), yaml.BaseLoader).get(key, content[key])
    return content

"""The methods of a plan, with their settings resolved for each dataset."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any

from isnn.errors import InputError, RunError
from isnn.io.settings import Value, suggestion
from isnn.methods import registry
from isnn.study.config import Config


class PlannedMethod(Value):
    """What a plan needs to know of a method. Planning fixes its version, whatever happens to its file later."""

    name: str
    label: str
    source: str
    implementation: str
    version: str
    cost: float
    is_fitted_once: bool
    uses_covariates: bool
    uses_features: bool
    uses_gpu: bool
    may_use_groups: bool
    precomputes: bool
    pretrains: bool
    uses_held_out_labels: bool

    def load(self) -> registry.Implementation:
        implementation = registry.load(self.source)
        if implementation.version != self.version:
            raise RunError(f"{self.source} has changed since the workflow started. Run the same command again.")
        return implementation


@dataclass(frozen=True)
class ConfiguredMethod:
    """A method with the entries that set it up, from its root's to its own."""

    name: str
    source: str
    chain: list[registry.MethodEntry]
    config: Config

    @cached_property
    def implementation(self) -> registry.Implementation:
        return registry.load(self.source)

    @cached_property
    def planned(self) -> PlannedMethod:
        own = (table[self.name] for table in (self.config.method_settings, registry.catalog()) if self.name in table)
        return PlannedMethod(
            name=self.name,
            label=next((entry.label for entry in own if entry.label), self.name),
            source=self.source,
            implementation=self.implementation.name,
            version=self.implementation.version,
            cost=next((entry.cost for entry in reversed(self.chain) if entry.cost), 1.0),
            is_fitted_once=self.implementation.is_fitted_once,
            uses_covariates=self.implementation.uses_covariates,
            uses_features=self.implementation.uses_features,
            uses_gpu=self.implementation.uses_gpu,
            may_use_groups=self.implementation.may_use_groups,
            precomputes=self.implementation.precompute is not None,
            pretrains=self.implementation.pretrains,
            uses_held_out_labels=self.implementation.reads_held_out_labels,
        )

    def params(self, dataset: str, changes: Mapping[str, Any], where: str | None = None) -> dict[str, Any]:
        """Return every parameter on a dataset. `where` is the key of the config that a mistake is blamed on.

        A value that is a mapping gives one value a dataset. Datasets that it omits keep the earlier value.
        """
        values: dict[str, Any] = {}
        for entry in self.chain:
            for key, value in entry.params.items():
                if not isinstance(value, Mapping):
                    values[key] = value
                elif dataset in value:
                    values[key] = value[dataset]
        values |= changes
        where = where or f"method_settings.{self.name}"
        params = self.implementation.params.parse(values, f"Config: {where}").model_dump(mode="json")
        if "patience" not in values and params["patience"] is None:
            params["patience"] = self.config.patience
        return params

    def tuning_owner(
        self, methods: Mapping[str, "ConfiguredMethod"], dataset: str
    ) -> tuple["ConfiguredMethod", set[str]] | None:
        """Return the method whose grid tunes this one, and the parameters that this one takes from it.

        A variant with no grid takes its base's values, so that an ablation changes one thing. What it sets stays.
        """
        tuned = [place for place, entry in enumerate(self.chain) if entry.grid]
        if not self.config.tune or not tuned:
            return None
        entry, later = self.chain[tuned[-1]], self.chain[tuned[-1] + 1 :]
        owner = next(name for name, own in self.config.method_settings.items() if own is entry)
        return methods[owner], set(entry.grid_for(dataset)) - {key for one in later for key in one.params}

    def grid(self, dataset: str) -> dict[str, list[Any]]:
        return self.config.method_settings.get(self.name, registry.MethodEntry()).grid_for(dataset)


def grid_points(grid: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def value_text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def parameter_text(name: str) -> str:
    return "γ" if name == "gamma" else name


def values_text(values: Mapping[str, object]) -> str:
    return ", ".join(f"{parameter_text(name)} = {value_text(value)}" for name, value in values.items())


def known_methods(config: Config, datasets: Collection[str]) -> dict[str, ConfiguredMethod]:
    """Return every method. All are checked now, so that a mistake does not wait for the day that it is selected."""
    methods = {}
    for name in dict.fromkeys([*registry.catalog(), *config.method_settings]):
        try:
            method = methods[name] = ConfiguredMethod(name, *registry.lineage(name, config.method_settings), config)
        except InputError as error:
            raise InputError(f"Config: method_settings: {error}") from None
        named = {"": ""}
        for entry in method.chain:
            for part, values in (("params", entry.params), ("grid", entry.grid)):
                for key, value in values.items():
                    named |= dict.fromkeys(value, f"{part}.{key}") if isinstance(value, Mapping) else {}
        for dataset, key in named.items():
            if dataset and dataset not in datasets:
                raise InputError(
                    f"Config: method_settings.{name}.{key}: unknown dataset {dataset!r}. "
                    + suggestion(str(dataset), datasets)
                )
            method.params(dataset, {})
            if not dataset or method.grid(dataset) != method.grid(""):
                for point in grid_points(method.grid(dataset)):
                    method.params(dataset, point)
    return methods

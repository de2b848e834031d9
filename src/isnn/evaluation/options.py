"""What a user asks of an evaluation. All of it is checked before any file is read."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from isnn.data.dataset import Dataset
from isnn.data.folds import FEWEST_FOLDS, MOST_FOLDS
from isnn.errors import InputError
from isnn.io.machine import usable_cores
from isnn.io.settings import CommaList, Epochs, Settings, suggestion
from isnn.methods import registry
from isnn.runs.fitting import MetricName

BASELINE = "majority"
"""This names the scores of always predicting the majority class, which takes no run."""
SELECTED = "selected"
"""This names the scores of picking the best method, each time without the fold that it is then scored on."""
Control = Literal["shuffled", "covariates", "default_metric"]
"""The claims take further runs of a method: on a graph whose edges say nothing, on nothing but the covariates and the
subgraphs' sizes, and, if `--metric` would choose another epoch, on the real data with the default metric."""
_CONTROL_WORDS = {
    None: "",
    "shuffled": " on the shuffled graph",
    "covariates": " on the covariates and sizes alone",
    "default_metric": " with the default metric",
}


@dataclass(frozen=True)
class Candidate:
    resolved: registry.ResolvedMethod
    control: Control | None = None

    @property
    def name(self) -> str:
        return self.resolved.name

    @property
    def implementation(self) -> registry.Implementation:
        return registry.load(self.resolved.source)

    @property
    def label(self) -> str:
        return self.name + _CONTROL_WORDS[self.control]

    def sees_graph(self, dataset: Dataset) -> bool:
        """Pretrained features are made from the edges, so a method that gets them sees the graph too."""
        return self.implementation.uses_edges or (self.implementation.uses_features and dataset.features is None)


class EvaluationOptions(Settings):
    methods: CommaList[str]
    folds: Annotated[int, Field(ge=FEWEST_FOLDS, le=MOST_FOLDS)] | None = None
    metric: MetricName | None = None
    seed: Annotated[int, Field(ge=0, lt=2**62)] = 0
    epochs: Epochs = 1500
    jobs: Annotated[int, Field(gt=0, le=1024)] | None = None
    device: str = "cpu"
    settings: list[str] | None = None
    """Each is KEY=VALUE, for the methods that have that parameter."""

    @property
    def cores(self) -> int:
        return self.jobs or usable_cores()

    def candidates(self) -> list[Candidate]:
        """Return the methods. Of two methods that tie, the earlier one wins."""
        wanted = dict.fromkeys(name for name in self.methods if name not in ("", BASELINE))
        found = list(map(Candidate, _resolved(list(wanted), parsed_settings(self.settings))))
        names = [SELECTED, BASELINE, *(candidate.name for candidate in found)]
        for candidate in found:
            name = candidate.name
            if candidate.implementation.reads_held_out_labels:
                raise InputError(f"{name} uses held-out labels, so its score says nothing about new subgraphs.")
            if names.count(name) > 1:
                raise InputError(f"Two methods would be called {name!r}. Give your method's file another name.")
        if not found:
            raise InputError(f"--methods names no method to compare with {BASELINE}, which is always scored.")
        return found


def parsed_settings(settings: list[str] | None) -> dict[str, str]:
    """Turn what was given with --set into a mapping."""
    parsed = {}
    for setting in settings or []:
        key, has_value, value = setting.partition("=")
        if not has_value:
            raise InputError(f"--set takes KEY=VALUE, not {setting!r}.")
        parsed[key.strip()] = value.strip()
    return parsed


def _resolved(methods: list[str], settings: dict[str, str]) -> list[registry.ResolvedMethod]:
    """Give each method those of the settings that it has."""
    parameters = {method: registry.resolve(method, {}).params for method in methods}
    known = {key for own in parameters.values() for key in own}
    if methods and (unknown := [key for key in settings if key not in known]):
        raise InputError(f"--set: none of the methods has a parameter {unknown[0]!r}. {suggestion(unknown[0], known)}")
    return [
        registry.resolve(method, {key: value for key, value in settings.items() if key in own})
        for method, own in parameters.items()
    ]

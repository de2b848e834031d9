"""What a run is. `fit`, the workflow and the archive all name a run by this one value."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Self

from pydantic import PositiveFloat, PositiveInt, SerializerFunctionWrapHandler, model_serializer

from isnn.io.files import digest
from isnn.io.migrations import UNKNOWN_VERSION, upgrade_run
from isnn.io.settings import Settings, Value
from isnn.methods.registry import PLUG_IN, Implementation
from isnn.stats.metrics import Metric

# The versions of the shared code that shapes results. Raise one whenever its results change by more than rounding.
# tests/runs/test_versions.py fails until you do.
LOOP_VERSION = 1
PRETRAINING_VERSION = 1
FOLDS_VERSION = 1
# Scores and tuning's choices are derived from finished runs, so a new version of these trains nothing again.
SCORING_VERSION = 1
TUNING_VERSION = 1

# At their defaults these fields are no part of a key, so that adding one renames no stored run.
_OPTIONAL_FIELDS = ("selected_on", "kept_epoch", "chooses_threshold")
# What a message calls the fields that a user never types.
_FIELD_WORDS = {
    "dataset_sha256": "the hash of the data",
    "method_version": "the method's version",
    "loop_version": "the training loop's version",
    "pretraining": "the pretraining of the node features",
    "selected_on": "the metric that chooses the epoch",
}


class FeatureSettings(Settings):
    """The settings of the link-prediction GIN that makes node features where none are supplied."""

    width: PositiveInt = 64
    epochs: PositiveInt = 200
    lr: PositiveFloat = 0.01
    edges_per_step: PositiveInt = 32768

    def within(self, epochs: int) -> Self:
        return self.model_copy(update={"epochs": min(self.epochs, epochs)})


class Pretraining(Value):
    """Pretrained features count by how they are made, as two machines may round them differently."""

    settings: FeatureSettings
    version: int = PRETRAINING_VERSION


class Folds(Value):
    count: int
    version: int = FOLDS_VERSION
    redrawn: bool = False
    """If so, each seed draws folds of its own, and is tested on the first."""

    def fold_of(self, seed: int) -> int:
        """Seeds beyond the last fold go through the folds again."""
        return 0 if self.redrawn else seed % self.count

    @model_serializer(mode="wrap")
    def _without_default(self, serialise: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """At its default, `redrawn` is no part of a key either."""
        return {name: value for name, value in serialise(self).items() if name != "redrawn" or value}


class RunIdentity(Value):
    """Everything that decides a run's result, and nothing about where, when or on what hardware it ran."""

    method: str
    implementation: str
    method_version: str
    loop_version: int = LOOP_VERSION
    params: dict[str, Any]
    seed: int
    epochs: int
    timed: bool = False
    """A timed run trains for exactly `epochs` epochs, whatever the method's own limit and patience."""
    shuffled: bool = False
    """A shuffled run has its held-out labels permuted, as a control."""
    fold: int | None = None
    """In cross-validation, this fold is the test split."""
    folds: Folds | None = None
    dataset_sha256: str
    pretraining: Pretraining | None = None
    """This is None where the dataset has features of its own, or the method uses none."""
    selected_on: Metric = "micro_f1"
    """The validation score that chooses the epoch."""
    kept_epoch: int | None = None
    """A run that trains on all labelled rows has no validation score, and keeps this epoch."""
    chooses_threshold: bool = False
    """Whether several labels are decided at the threshold that is best on validation, in place of one half."""

    @cached_property
    def setting_key(self) -> str:
        """The digest that all seeds or folds of one setting share. Only such runs may be averaged."""
        fields = RunIdentity.model_fields
        unset = {name for name in _OPTIONAL_FIELDS if getattr(self, name) == fields[name].default}
        return digest(self.model_dump(mode="json", include=set(fields) - {"seed", "fold", *unset}))

    @property
    def key(self) -> tuple[str, int, int | None]:
        return self.setting_key, self.seed, self.fold

    def may_be_of(self, method: Implementation) -> bool:
        """Say whether nothing shows that other code than this method's made the run."""
        return self.implementation == method.name and self.method_version in (method.version, UNKNOWN_VERSION)

    def differences(self, wanted: "RunIdentity") -> list[str]:
        """Say in a phrase each how this stored identity differs from the one that is wanted now."""
        there, now = (one.model_dump(mode="json", include=set(RunIdentity.model_fields)) for one in (self, wanted))
        for values in (there, now):
            params = values.pop("params")
            values |= params if self.method == wanted.method else {}
        if self.implementation == wanted.implementation == PLUG_IN:
            for values in (there, now):
                values["the hash of the method's file"] = values.pop("method_version")[:12]
        changed = [key for key in now if there.get(key) != now[key]]
        return [f"{_FIELD_WORDS.get(key, key)} was {there.get(key)} and is now {now[key]}" for key in changed]

    @classmethod
    def from_stored(cls, values: Mapping[str, Any], method: Implementation) -> Self:
        """Read what this or an earlier release stored. A parameter that was added since then has its default."""
        stored = cls.model_validate(upgrade_run(values, method.name))
        if not stored.may_be_of(method):
            return stored
        defaults = method.params().model_dump(mode="json")
        return stored.replace(params=defaults | stored.params)


def fewest_differences(pairs: Iterable[tuple[RunIdentity, RunIdentity]]) -> list[str]:
    """Return the differences of the closest of some pairs of a stored identity and a wanted one."""
    return min((stored.differences(wanted) for stored, wanted in pairs), key=len, default=[])

"""What a user can say about a dataset's files, on the command line, in Python and in the workflow's config."""

import json
import os
import shlex
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from isnn.io.settings import Settings, split_commas, suggestion
from isnn.readers.conditions import Condition
from isnn.readers.missing import MissingValues

EDGE_ROLES = ("source", "target", "weight")
MEMBER_ROLES = ("node", "nodes")
DESCRIBING_ROLES = ("label", "split", "fold", "group", "time")
SUBGRAPH_ROLES = (*MEMBER_ROLES, "subgraph", *DESCRIBING_ROLES)
ROLES = (*EDGE_ROLES, *SUBGRAPH_ROLES, "feature", "ignore")
NONE = "none"
"""In place of a column's name or of the features' file, this says that there is none."""
UnknownNodes = Literal["error", "drop", "isolate"]
Repeats = Literal["once", "sum", "max"]
Format = Literal[
    "edge-list",
    "sif",
    "gmt",
    "gmt-no-descriptions",
    "subgnn",
    "row-names",
    "no-feature-ids",
    "rows-from-0",
    "rows-from-1",
    "hash-ids",
    "hash-comments",
    "na-text",
    "na-missing",
    "split-labels",
    "exact-labels",
    "merge-rows",
    "no-member-values",
]
"""Each word settles something that a file's ending and header leave open. docs/formats.md explains them."""
Columns = Mapping[str, tuple[str, ...]]
"""For each role, the names that its column has. There are several when the files differ."""


def as_text(value: Any) -> Any:
    """A path is text, and so is a name such as 2024, which YAML reads as a number."""
    return str(value) if isinstance(value, os.PathLike | int | float) and not isinstance(value, bool) else value


def _as_list(value: Any) -> Any:
    return [] if value is None else value if isinstance(value, list | tuple) else [value]


def _as_columns(value: Any) -> dict[str, list[str]]:
    if isinstance(value, Mapping):
        pairs = [(str(role), name) for role, names in value.items() for name in _as_list(names) or [NONE]]
    else:
        pairs = []
        for item in _as_list(value):
            role, equals, name = str(item).partition("=")
            if not equals:
                raise ValueError(f"expected ROLE=NAME, such as label=topic, and found {item!r}")
            pairs.append((role.strip(), name))
    columns: dict[str, list[str]] = {}
    for role, name in pairs:
        if role not in ROLES:
            raise ValueError(f"unknown role {role!r}. {suggestion(role, ROLES)}")
        # Snakemake passes a nested null as text.
        columns.setdefault(role, []).append(NONE if str(name).strip() in ("", "None", "null") else str(name).strip())
    return columns


def _as_names(value: Any) -> list[Any]:
    names = (str(name).strip() for name in _as_list(split_commas(value)))
    return list(dict.fromkeys(filter(None, names)))


def _as_words(value: Any) -> list[str]:
    return list(dict.fromkeys(str(word).strip() for word in _as_list(value)))


def _as_conditions(value: Any) -> list[str]:
    """A mapping has the value, or the values, to keep in each column. There, None stands for a missing value."""
    if isinstance(value, Mapping):
        pairs = ((column, one) for column, values in value.items() for one in _as_list(values) or [None])
        value = [f"{column}={'' if one is None else one}" for column, one in pairs]
    return list(dict.fromkeys(str(Condition.parse(str(item))) for item in _as_list(value)))


Name = Annotated[str, BeforeValidator(as_text)]


class ReadOptions(Settings):
    """Which files are the dataset, which of their columns take which role, and how their rows are taken."""

    edges: Name | None = None
    subgraphs: Annotated[tuple[Name, ...], BeforeValidator(_as_list)] = ()
    features: Name | None = None
    column: Annotated[dict[str, tuple[str, ...]], BeforeValidator(_as_columns)] = {}  # noqa: RUF012, pydantic copies it
    format: Annotated[tuple[Format, ...], BeforeValidator(_as_list)] = ()
    missing: Annotated[tuple[str, ...], BeforeValidator(_as_words)] = ()
    where: Annotated[tuple[str, ...], BeforeValidator(_as_conditions)] = ()
    unknown_nodes: UnknownNodes = "error"
    directed: bool | None = None
    repeats: Repeats | None = None
    covariates: Annotated[tuple[str, ...], BeforeValidator(_as_names)] = ()

    @model_validator(mode="before")
    @classmethod
    def _keep_a_missing_word(cls, values: Any) -> Any:
        """For any other option, the text None or null means that it is not given."""
        if isinstance(values, Mapping) and isinstance(values.get("missing"), str):
            return {**values, "missing": [values["missing"]]}
        return values

    @property
    def missing_values(self) -> MissingValues:
        return MissingValues(self.missing, without_usual="na-text" in self.format)

    @property
    def conditions(self) -> list[Condition]:
        return [Condition.parse(text) for text in self.where]

    def without_labels(self) -> Self:
        """Return these options for subgraphs whose labels, splits, folds, groups and times are not read."""
        declined = dict.fromkeys(DESCRIBING_ROLES, (NONE,))
        return self.model_copy(update={"column": self.column | declined})

    def spell(self, **settings: str | bool | Sequence[str] | Mapping[str, object]) -> str:
        """Return settings as this user would type them, for the advice in a message."""
        return ", ".join(
            f"{key}={value if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)}"
            for key, value in settings.items()
        )


class CommandOptions(ReadOptions):
    """Options that came from the command line, where advice must name flags."""

    def spell(self, **settings: str | bool | Sequence[str] | Mapping[str, object]) -> str:
        flags = []
        for key, setting in settings.items():
            if isinstance(setting, bool):
                flags.append(f"--{key}" if setting else f"--un{key}")
                continue
            values = _as_list(setting)
            if isinstance(setting, Mapping):
                values = [f"{role}={name}" for role, names in setting.items() for name in _as_list(names)]
            flags += [f"--{key.replace('_', '-')} {shlex.quote(value)}" for value in values]
        return " ".join(flags)

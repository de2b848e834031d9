"""What a user can say about a dataset's files, on the command line, in Python and in the workflow's config."""

import json
import os
import shlex
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator

from isnn.io.settings import Settings, split_commas, suggestion

EDGE_ROLES = ("source", "target", "weight")
ROLES = (*EDGE_ROLES, "subgraph", "node", "nodes", "label", "split", "fold", "group", "time")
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


Name = Annotated[str, BeforeValidator(as_text)]


class ReadOptions(Settings):
    """Which files are the dataset, which of their columns take which role, and how their rows are taken."""

    edges: Name | None = None
    subgraphs: Annotated[tuple[Name, ...], BeforeValidator(_as_list)] = ()
    features: Name | None = None
    column: Annotated[dict[str, tuple[str, ...]], BeforeValidator(_as_columns)] = {}  # noqa: RUF012, pydantic copies it
    format: Annotated[tuple[Format, ...], BeforeValidator(_as_list)] = ()
    unknown_nodes: UnknownNodes = "error"
    directed: bool | None = None
    repeats: Repeats | None = None
    covariates: Annotated[tuple[str, ...], BeforeValidator(_as_names)] = ()

    def without_labels(self) -> Self:
        """Return these options for subgraphs whose labels, splits, folds and groups are not read."""
        declined = dict.fromkeys(("label", "split", "fold", "group", "time"), (NONE,))
        return self.model_copy(update={"column": self.column | declined})

    def spell(self, **settings: str | bool | Mapping[str, object]) -> str:
        """Return settings as this user would type them, for the advice in a message."""
        return ", ".join(
            f"{key}={value if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)}"
            for key, value in settings.items()
        )


class CommandOptions(ReadOptions):
    """Options that came from the command line, where advice must name flags."""

    def spell(self, **settings: str | bool | Mapping[str, object]) -> str:
        flags = []
        for key, setting in settings.items():
            if isinstance(setting, bool):
                flags.append(f"--{key}" if setting else f"--un{key}")
                continue
            values = [setting] if isinstance(setting, str) else [f"{role}={name}" for role, name in setting.items()]
            flags += [f"--{key.replace('_', '-')} {shlex.quote(value)}" for value in values]
        return " ".join(flags)

"""The command `isnn inspect`."""

import json
from pathlib import Path
from typing import Any

from isnn.cli.arguments import Inspect
from isnn.data.folder import DatasetReader
from isnn.errors import InputError
from isnn.io.console import counted
from isnn.readers.covariates import Covariates
from isnn.readers.options import CommandOptions

_TASK_WORDS = {
    "binary": "each subgraph has one of two classes",
    "multiclass": "each subgraph has one class",
    "multilabel": "a subgraph may have several classes",
}


def run(given: Inspect) -> None:
    reader = DatasetReader(given.data_dir, CommandOptions.from_attributes(given), given.groups)
    try:
        dataset = reader.read()
    except InputError:
        # How the files were understood often shows why one was refused.
        if not given.as_json:
            _print_files([file.summary() for file in reader.files if file.format], reader.unused)
        raise
    summary = dataset.summary()
    files = [file.summary() for file in reader.files]
    if given.as_json:
        print(json.dumps(summary | {"files": files, "unused_files": list(map(str, reader.unused))}, indent=1))
        return
    _print_files(files, reader.unused)
    del summary["sha256_without_groups"]
    summary["classes"] = dict(zip(summary["classes"], summary.pop("class_sizes"), strict=True))
    summary["features"] = summary["features"] or "none (they are optional)"
    summary["covariates"] = _covariates(dataset.covariates)
    summary["task"] = f"{dataset.task} ({_TASK_WORDS[dataset.task]})"
    for key, value in summary.items():
        if isinstance(value, bool):
            value = "yes" if value else "no"
        text = ", ".join(f"{name} {count:g}" for name, count in value.items()) if isinstance(value, dict) else value
        print(f"{key.replace('_', ' '):14}{text}")


def _covariates(covariates: Covariates | None) -> str:
    if covariates is None:
        return "none"
    described = []
    for column, gaps in zip(covariates.columns, covariates.gap_counts, strict=True):
        kind = "numbers" if column.categories is None else f"{len(column.categories):,} categories"
        described.append(f"{column.name} ({kind}, {counted(gaps, 'gap')})")
    return ", ".join(described)


def _print_files(files: list[dict[str, Any]], unused: list[Path]) -> None:
    for file in files:
        print(f"{file['path']} ({file['part']})")
        lines = [("format", file["format"]), ("header", _header(file))]
        if file["columns"]:
            lines.append(("columns", ", ".join(f"{role} = {name}" for role, name in file["columns"].items())))
        lines += [("skipped", text) for text in file["skipped"] or ["nothing"]]
        lines += [("note", text) for text in file["notes"]]
        print(*(f"  {key:12}{text}" for key, text in lines), sep="\n", end="\n\n", flush=True)
    if unused:
        print("These files look like data, but were not used. To use one, give --edges, --subgraphs or --features.")
        print(*(f"  {path}" for path in unused), sep="\n", end="\n\n", flush=True)


def _header(file: dict[str, Any]) -> str:
    if file["header_line"] is None:
        return "none"
    names = [name or "(no name)" for name in file["header"]]
    more = f" and {len(names) - 8} more" if len(names) > 8 else ""
    return f"line {file['header_line']}: {', '.join(names[:8])}{more}"

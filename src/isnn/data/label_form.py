"""The form that the estimator's labels had, in which it gives its predictions back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from isnn.data.graph_objects import as_array
from isnn.data.in_memory import label_values
from isnn.data.matching import unwrapped
from isnn.errors import DamagedFileError, InputError
from isnn.io.files import read_json, write_json

_FILE = "labels.json"


@dataclass(frozen=True)
class LabelForm:
    """A dataset's classes are text. These are the user's own values for them, sorted as scikit-learn sorts them."""

    classes: np.ndarray
    kind: Literal["single", "collections", "indicator"]
    dtype: np.dtype
    """This is the type of the array that `labels_for` returns."""

    @classmethod
    def of(cls, y: Any) -> Self:
        y = _without_keys(y)
        if _is_indicator(y):
            flags = as_array(y)
            return cls(np.arange(flags.shape[1]), "indicator", flags.dtype)
        entries = _entries(y)
        try:
            classes = sorted({value for entry in entries for value in label_values(entry)})
        except TypeError as error:
            raise InputError(f"The labels must be of one type that can be sorted ({error}).") from None
        values = np.array(classes)
        if any(isinstance(entry, list | tuple | set | frozenset | np.ndarray) for entry in entries):
            return cls(values, "collections", np.dtype(object))
        # A list has no type of its own. An array of objects, as pandas gives for text, keeps its type only for text.
        own = getattr(y, "dtype", None)
        if isinstance(own, np.dtype) and (own.kind != "O" or values.dtype.kind == "U"):
            values = values.astype(own)
        return cls(values, "single", values.dtype)

    @property
    def names(self) -> list[str]:
        return [str(value) for value in self.classes.tolist()]

    def names_of(self, rows: Sequence[Sequence[Any]]) -> list[list[str]]:
        """Return each row's classes as text. Values that are equal, like 1 and 1.0, get one name."""
        names = dict(zip(self.classes.tolist(), self.names, strict=True))
        return [[names[value] for value in row] for row in rows]

    def labels_for(self, predicted: np.ndarray) -> np.ndarray:
        """`predicted` has a column of booleans for each of `classes`."""
        if self.kind == "indicator":
            return predicted.astype(self.dtype)
        if self.kind == "single":
            return self.classes[predicted.argmax(axis=1)]
        return np.fromiter((self.classes[row].tolist() for row in predicted), object, len(predicted))

    def write(self, folder: Path) -> None:
        """Classes that JSON has no type for are not stored, and so come back as text."""
        classes = self.classes.tolist()
        if all(isinstance(value, str | int | float) for value in classes):
            types = {"classes_dtype": self.classes.dtype.str, "dtype": self.dtype.str}
            write_json(folder / _FILE, {"classes": classes, "kind": self.kind, **types})

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        if not (path := folder / _FILE).exists():
            return None
        stored = read_json(path)
        try:
            return cls(np.array(stored["classes"], stored["classes_dtype"]), stored["kind"], np.dtype(stored["dtype"]))
        except (KeyError, TypeError, ValueError) as error:
            raise DamagedFileError(f"{path} is damaged: {error!r}.") from None


def label_lists(y: Any) -> list[list[Any]]:
    """Return each row's classes. Those of an indicator matrix are the numbers of its columns."""
    y = _without_keys(y)
    if not _is_indicator(y):
        return [label_values(entry) for entry in _entries(y)]
    flags = as_array(y)
    if not np.isin(flags, (0, 1)).all():
        raise InputError("`y` has 2 axes, so it must have a column for each class, holding only 0 and 1.")
    return [np.flatnonzero(row).tolist() for row in flags]


def _without_keys(y: Any) -> Any:
    return list(y.values()) if isinstance(y, Mapping) else unwrapped(y)


def _is_indicator(y: Any) -> bool:
    if hasattr(y, "ndim"):
        return y.ndim == 2 and y.shape[1] > 1
    rows = y if isinstance(y, Sequence) and all(isinstance(row, list | tuple | np.ndarray) for row in y) else []
    widths = {len(row) for row in rows}
    return len(widths) == 1 and min(widths) > 1 and all(value in (0, 1) for row in rows for value in row)


def _entries(y: Any) -> list[Any]:
    if getattr(y, "ndim", 1) == 2:
        return as_array(y)[:, 0].tolist()
    if isinstance(y, str) or not hasattr(y, "__len__") or getattr(y, "ndim", 1) != 1:
        raise InputError(f"`y` must have one entry for each subgraph, and is {type(y).__name__}.")
    return y.tolist() if hasattr(y, "tolist") else list(y)

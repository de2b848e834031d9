"""Typed values, and the strict settings in which an unknown key or a bad value is refused by name."""

import difflib
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from isnn.errors import InputError

Item = TypeVar("Item")


def split_commas(value: Any) -> Any:
    return [item.strip() for item in value.split(",")] if isinstance(value, str) else value


# On a command line, `a,b` is easier to type than `[a, b]`.
CommaList = Annotated[list[Item], BeforeValidator(split_commas), Field(min_length=1)]
Epochs = Annotated[int, Field(gt=0, le=1_000_000)]
Fraction = Annotated[float, Field(ge=0, lt=1)]
OpenFraction = Annotated[float, Field(gt=0, lt=1)]


def suggestion(name: str, known: Iterable[str]) -> str:
    names = sorted(known)
    close = difflib.get_close_matches(name, names, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(names)}."


class Value(BaseModel):
    """A typed value that the package makes, stores as JSON and reads back. Keys of a later release are ignored."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some fields changed. Unlike `model_copy`, it carries no cached property over."""
        return type(self)(**{name: getattr(self, name) for name in type(self).model_fields} | changes)

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """Read a pickle as JSON is read: a field that it lacks has its default, and one that is gone is ignored."""
        super().__setstate__(self.model_construct(**state["__dict__"]).__getstate__())


class Settings(BaseModel):
    """Values are coerced, because YAML reads `1e-4` as text and Snakemake passes nested values as text."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, values: Any) -> Any:
        if not isinstance(values, Mapping):
            return values
        for key, value in values.items():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggestion(str(key), cls.model_fields)}")
            if isinstance(value, bool) and cls.model_fields[key].annotation not in (bool, bool | None):
                raise ValueError(f"{key}: it can't be true or false")
        return {key: None if value in ("null", "None") else value for key, value in values.items()}

    @classmethod
    def from_attributes(cls, holder: object) -> Self:
        """Parse those attributes of a command's arguments, or of an estimator, that have the name of a field."""
        return cls.parse({name: value for name, value in vars(holder).items() if name in cls.model_fields}, "Options")

    @classmethod
    def parse(cls, values: Mapping[str, Any], where: str) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            problems = []
            for problem in error.errors():
                key = ".".join(str(part) for part in problem["loc"])
                if problem["type"] == "value_error":
                    text = problem["msg"].removeprefix("Value error, ")
                else:
                    text = f"{problem['msg']}, not {problem['input']!r}"
                problems.append(f"{key}: {text}" if key else text)
            raise InputError(f"{where}: {'; '.join(problems)}") from None

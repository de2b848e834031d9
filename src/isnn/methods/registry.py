"""Finds a method by its name, or in a user's file."""

import hashlib
import importlib.util
import inspect
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, Self

from pydantic import PositiveFloat, PositiveInt, create_model, model_validator

from isnn.errors import InputError
from isnn.io.settings import CommaList, Settings, suggestion
from isnn.methods.catalog_file import read_catalog
from isnn.methods.common.predictor import Fitted, Predictor
from isnn.nn.params import MethodParams

PLUG_IN = "file"


class MethodEntry(Settings):
    """An entry of the config's `method_settings`. Those of catalog.yaml have the same keys, and a summary."""

    label: str | None = None
    base: str | None = None
    file: str | None = None
    # A built-in method whose code runs in place of the base's, with the base's settings and tuning.
    # A built-in variant that has code of its own names itself.
    implementation: str | None = None
    # The time of an epoch as a multiple of ISNN's. It sizes cluster jobs and the estimate of time left.
    cost: PositiveFloat | None = None
    params: dict[str, Any] = {}  # noqa: RUF012
    # As in `params`, a mapping gives each dataset its own. One that it leaves out is not tuned in that parameter.
    grid: dict[str, dict[str, CommaList[Any]] | CommaList[Any]] = {}  # noqa: RUF012

    def grid_for(self, dataset: str) -> dict[str, list[Any]]:
        own = {key: values.get(dataset) if isinstance(values, dict) else values for key, values in self.grid.items()}
        return {key: values for key, values in own.items() if values}

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if self.base and self.file:
            raise ValueError("give either `base`, the method that this one varies, or `file`, its code, and not both")
        if self.implementation and not self.base:
            raise ValueError("`implementation` needs a `base`, which is the method whose settings it runs with")
        return self


class CatalogEntry(MethodEntry):
    summary: str
    """What the method is, for someone who has never heard of it."""


@dataclass(frozen=True)
class Implementation:
    """What a method's file defines. The docstring of `isnn.methods` and docs/extending.md describe each name."""

    name: str
    """The name of a built-in method's file, or PLUG_IN."""
    version: str
    """A built-in method's declared version, or the SHA-256 of a user's file."""
    module: ModuleType
    params: type[MethodParams]
    fit: Callable[..., Iterator[Fitted]] | None
    """A method that is fitted once has this and a `predictor`. Any other has `build`, and trains in epochs."""
    predictor: Callable[..., Predictor] | None
    """This makes a saved model's arrays predict. Without it, the method's network does."""
    precompute: Callable[..., Any] | None
    supernode_edges: Callable[..., Any] | None
    supernode_edges_from_held_out_labels: Callable[..., Any] | None

    def __reduce__(self) -> tuple[Callable[[str], "Implementation"], tuple[str]]:
        """Another process loads the method from its source, as a module can't be sent there."""
        return load, (self.source,)

    @property
    def source(self) -> str:
        """What `load` takes to find this method."""
        return str(self.module.__file__) if self.name == PLUG_IN else self.name

    @property
    def is_fitted_once(self) -> bool:
        return self.fit is not None

    @property
    def build(self) -> Callable[..., Any]:
        if hasattr(self.module, "build"):
            return self.module.build
        return importlib.import_module(f"{self.module.__name__}.network").build

    @property
    def reads_held_out_labels(self) -> bool:
        return self.supernode_edges_from_held_out_labels is not None

    @property
    def pretrains(self) -> bool:
        return self.supernode_edges is not None or self.reads_held_out_labels

    @property
    def uses_features(self) -> bool:
        return getattr(self.module, "USES_FEATURES", True)

    @property
    def uses_own_features(self) -> bool:
        """Without `uses_features`, this asks for the dataset's own features where it has any."""
        return getattr(self.module, "USES_OWN_FEATURES", False)

    @property
    def uses_edges(self) -> bool:
        return getattr(self.module, "USES_EDGES", True)

    @property
    def uses_gpu(self) -> bool:
        return not self.is_fitted_once and getattr(self.module, "USES_GPU", True)

    @property
    def uses_weights(self) -> bool:
        return self.name != PLUG_IN or getattr(self.module, "USES_WEIGHTS", False)

    @property
    def uses_covariates(self) -> bool:
        """Only a built-in method can, as it needs a predictor that takes those of new subgraphs."""
        return self.name != PLUG_IN and getattr(self.module, "USES_COVARIATES", False)

    @property
    def may_use_groups(self) -> bool:
        """Whether it may split the training rows again, and so read `train_groups`. A user's method always may."""
        return self.name == PLUG_IN or getattr(self.module, "USES_GROUPS", False)


@cache
def catalog() -> dict[str, CatalogEntry]:
    return {name: CatalogEntry.parse(entry, name) for name, entry in read_catalog().items()}


def lineage(name: str, entries: Mapping[str, MethodEntry]) -> tuple[str, list[MethodEntry]]:
    """Return a method's source, for `load`, and the entries that set it up, from its root's to its own."""
    chain: list[MethodEntry] = []
    seen, replacement = set(), None
    while name not in seen:
        seen.add(name)
        own = [table[name] for table in (catalog(), entries) if name in table]
        chain = own + chain
        origin = next((entry for entry in reversed(own) if entry.base or entry.file), MethodEntry())
        if origin.file:
            return replacement or str(Path(origin.file).expanduser().resolve()), chain
        if not origin.base:
            if name not in catalog():
                known = {*catalog(), *(key for key, entry in entries.items() if entry.base or entry.file)}
                hint = (
                    " A new method needs a `base` or a `file`: the method that it varies, or its code." if own else ""
                )
                raise InputError(f"Unknown method {name!r}. {suggestion(name, known)}{hint}")
            return replacement or name, chain
        if origin.implementation == name and name in catalog() and not replacement:
            replacement = name
        elif origin.implementation and not replacement:
            replacement = lineage(origin.implementation, {})[0]
        name = origin.base
    raise InputError(f"The method {name!r} is its own base.")


def load(source: str) -> Implementation:
    """Load a built-in method by the name of its file, or a user's Python file as it is now."""
    if source in catalog():
        return _built_in(source)
    if not Path(source).is_file():
        raise InputError(f"{source}: there is no such Python file.")
    return _plug_in(source, Path(source).read_bytes())


@cache
def _built_in(name: str) -> Implementation:
    module = importlib.import_module(f"isnn.methods.{name}")
    own_file = f"{module.__name__}.predictor"
    has_own_file = hasattr(module, "__path__") and importlib.util.find_spec(own_file)
    predictor = getattr(importlib.import_module(own_file) if has_own_file else module, "predictor", None)
    return _described(name, str(module.VERSION), module, getattr(module, "fit", None), predictor)


@cache
def _plug_in(path: str, code: bytes) -> Implementation:
    """The bytes that are hashed are the bytes that run. An import could take stale bytecode in their place."""
    version = hashlib.sha256(code).hexdigest()
    module = ModuleType(f"isnn_method_{version[:12]}")
    module.__file__, sys.modules[module.__name__] = path, module
    exec(compile(code, path, "exec"), vars(module))
    params = getattr(module, "Params", MethodParams)
    if not (isinstance(params, type) and issubclass(params, MethodParams)):
        raise InputError(f"{path}: Params must extend isnn.MethodParams.")
    if hasattr(module, "build"):
        return _described(PLUG_IN, version, module, fit=None, predictor=None)
    if not inspect.isfunction(getattr(module, "estimator", None)):
        raise InputError(f"{path} must define build(problem, params) or estimator(problem, params).")
    if hasattr(module, "supernode_edges") or hasattr(module, "supernode_edges_from_held_out_labels"):
        raise InputError(f"{path} defines supernode_edges, which works only beside build, and not beside estimator.")
    from isnn.methods.common.estimator import EstimatorMethod

    # The class stays in the module under this name, where another process finds it.
    one_fit: Any = (PositiveInt | None, 1)
    vars(module)["Params"] = create_model("Params", __base__=params, __module__=module.__name__, max_epochs=one_fit)
    method = EstimatorMethod(module.estimator, path)
    return _described(PLUG_IN, version, module, method.fit, method.predictor)


def _described(
    name: str, version: str, module: ModuleType, fit: Callable[..., Any] | None, predictor: Callable[..., Any] | None
) -> Implementation:
    return Implementation(
        name,
        version,
        module,
        params=getattr(module, "Params", MethodParams),
        fit=fit,
        predictor=predictor,
        precompute=getattr(module, "precompute", None),
        supernode_edges=getattr(module, "supernode_edges", None),
        supernode_edges_from_held_out_labels=getattr(module, "supernode_edges_from_held_out_labels", None),
    )


class ResolvedMethod(NamedTuple):
    name: str
    source: str
    params: dict[str, Any]


def resolve(method: str, overrides: Mapping[str, Any]) -> ResolvedMethod:
    """Find a method by its built-in name or its file's path, and give each of its parameters a value."""
    name = Path(method).stem if method.endswith(".py") else method
    source, chain = (str(Path(method).resolve()), []) if method.endswith(".py") else lineage(name, {})
    values = {key: value for entry in chain for key, value in entry.params.items()}
    declared = load(source).params
    try:
        params = declared.parse({**values, **overrides}, name)
    except InputError as error:
        listing = shlex.join(["isnn", "methods", method])
        raise InputError(f"{error}\nTo see what the method's parameters mean, run: {listing}") from None
    return ResolvedMethod(name, source, params.model_dump(mode="json"))

"""The command `isnn methods`."""

import json
from typing import Any

from isnn.cli.arguments import Methods
from isnn.cli.method_list import main_methods, variants, wrapped
from isnn.methods.registry import Implementation, catalog, load, resolve
from isnn.nn.params import MethodParams

_HOW_TO_SET = (
    "To change one, give --set NAME=VALUE to `isnn fit` or `isnn evaluate`, or NAME=VALUE to SubgraphClassifier. "
    "The workflow takes them from `method_settings` in its config, which may have other defaults."
)


def run(given: Methods) -> None:
    if given.name is None:
        print(main_methods(), variants(), "To see a method's parameters, run: isnn methods NAME", sep="\n\n")
    else:
        _print_method(given.name)


def _print_method(name: str) -> None:
    method = resolve(name, {})
    meanings = meanings_of(load(method.source))
    if name in catalog():
        print(wrapped(f"{name}: {catalog()[name].summary}"), end="\n\n")
    if not meanings:
        print("It has no parameters.")
        return
    print("Its parameters, with their defaults:")
    for key, meaning in meanings.items():
        print(f"  {key}={_as_typed(method.params[key])}")
        if meaning:
            print(wrapped(meaning, indent=6))
    print(f"\n{wrapped(_HOW_TO_SET)}")


def meanings_of(method: Implementation) -> dict[str, str | None]:
    """Return what each parameter means, with the method's own before those that every method has.

    A method that is fitted once has no optimiser and no epochs. So of the parameters that every method has, it lists
    only those to which it gives a meaning of its own, and the scale of the features if it is given any.
    """
    params = method.params
    shared = {key: field.description for key, field in MethodParams.model_fields.items()}
    own_first = sorted(params.model_fields, key=lambda key: key in shared)
    meanings = {key: _meaning(params, key) for key in own_first}
    if not method.is_fitted_once:
        return meanings
    if method.uses_features:
        del shared["feature_scale"]
    return {key: meaning for key, meaning in meanings.items() if (key, meaning) not in shared.items()}


def _meaning(params: type[MethodParams], key: str) -> str | None:
    """A class that only changes a default keeps the description that one of its bases has."""
    fields = (getattr(base, "model_fields", {}).get(key) for base in params.__mro__)
    return next((field.description for field in fields if field and field.description), None)


def _as_typed(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(_as_typed, value))
    return value if isinstance(value, str) else json.dumps(value)

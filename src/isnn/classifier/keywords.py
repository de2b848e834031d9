"""Other names for the arguments whose names scikit-learn fixes."""

from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def also_named(*names: str) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Let the argument that scikit-learn calls X also be given by a name that says what it is, as in other methods."""

    def decorate(method: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @wraps(method)
        def renaming(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            for name in names:
                if name in keywords and "X" not in keywords:
                    keywords["X"] = keywords.pop(name)
            return method(*arguments, **keywords)

        return renaming

    return decorate

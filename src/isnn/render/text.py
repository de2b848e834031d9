"""How numbers and lists of names are written."""

from collections.abc import Sequence


def number(value: float, metric: str = "micro_f1") -> str:
    digits = 2 if metric == "seconds" else 3
    return f"{value:.{digits}f}"


def signed(value: float) -> str:
    return f"{value:+z.3f}".replace("-", "−")


def listed(names: Sequence[str], last: str = "and") -> str:
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} {last} {names[-1]}"

"""Sentences are written whole, as Jinja templates. These are the filters that write their numbers and names."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import jinja2
import pandas as pd

from isnn.io.console import counted
from isnn.render.text import listed, number, signed

_NO_INTERVAL = "too few runs for an interval"


def interval_text(score: Any) -> str:
    if pd.isna(score.ci_low):
        return ""
    return f"{number(score.ci_low, score.metric)}–{number(score.ci_high, score.metric)}"


def score_text(score: Any) -> str:
    """Write a row of the scores as its mean with its interval."""
    interval = _NO_INTERVAL if pd.isna(score.ci_low) else f"95% interval: {interval_text(score)}"
    return f"{number(score.mean, score.metric)} ({interval})"


def lead_interval_text(pair: Any) -> str:
    return _NO_INTERVAL if pd.isna(pair.ci_low) else f"95% interval: {signed(pair.ci_low)} to {signed(pair.ci_high)}"


def lead_text(pair: Any) -> str:
    """Write a row of the paired tests as its difference with its interval."""
    return f"{signed(pair.difference)} ({lead_interval_text(pair)})"


def span_text(counts: Iterable[int]) -> str:
    """Write some whole numbers as "3" or as "3 to 45"."""
    ordered = sorted(counts)
    return " to ".join(f"{count:,}" for count in dict.fromkeys([ordered[0], ordered[-1]]))


FILTERS: dict[str, Callable[..., str]] = {
    "counted": counted,
    "lead": lead_text,
    "lead_interval": lead_interval_text,
    "listed": lambda names, last="and": listed(list(names), last),
    "number": number,
    "score": score_text,
    "signed": signed,
    "span": span_text,
}


def sentences(template: str, **values: Any) -> str:
    """Fill in a template, and return one paragraph of plain text."""
    return " ".join(_compiled(template).render(values).split())


@cache
def _compiled(template: str) -> jinja2.Template:
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    environment.filters.update(FILTERS)
    return environment.from_string(template)

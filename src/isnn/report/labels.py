"""How names and numbers are written, in tables, figures and prose alike."""

from collections.abc import Sequence
from typing import Any

from isnn.report.comparisons import Comparison
from isnn.report.results import Bundle, Result

METRICS = {"micro_f1": "Micro-F1", "auroc": "AUROC", "seconds": "Seconds"}
LEAK_MARK = "†"


def method_label(bundle: Bundle, name: str) -> str:
    method = bundle["methods"][name]
    return method["label"] + (f" {LEAK_MARK}" if method["uses_held_out_labels"] else "")


def dataset_label(bundle: Bundle, name: str) -> str:
    dataset = bundle["datasets"][name]
    return dataset["label"] + (" (generated data)" if dataset["kind"] == "generated" else "")


def comparison_label(bundle: Bundle, comparison: Comparison, with_dataset: bool) -> str:
    first, second = comparison.first, comparison.second
    if first.gamma is None:
        parts = [f"{method_label(bundle, first.method)} − {method_label(bundle, second.method)}"]
    else:
        parts = [method_label(bundle, first.method), f"γ = {first.gamma:g} − γ = {second.gamma:g}"]
    parts += ["cross-validated"] if first.cross_validated else []
    return ", ".join([bundle["datasets"][first.dataset]["label"], *parts] if with_dataset else parts)


def machine_name(origin: dict[str, Any]) -> str:
    return f"{origin['hardware']['gpu'] or origin['hardware']['cpu']}, threads: {origin['threads']}"


def number(value: float | None, metric: str, spread: float | None = None) -> str:
    digits = 2 if metric == "seconds" else 3
    return " ± ".join(f"{one:.{digits}f}" for one in (value, spread) if one is not None)


def interval_text(result: Result) -> str:
    return "–".join(number(end, result.metric) for end in result.interval or ())


def signed(value: float) -> str:
    return f"{value:+z.3f}".replace("-", "−")


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))

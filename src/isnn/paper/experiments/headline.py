"""The first screen's scores: ISNN's published one beside ours, on every dataset that ran. It has no runs of its own."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import pandas as pd

from isnn.paper.authorship import BASELINES
from isnn.paper.claims import Parts
from isnn.paper.experiment import REPRODUCES, Experiment
from isnn.paper.experiments.table2 import main_figures
from isnn.paper.figures import score_dots
from isnn.paper.protocol import features_of, patience_of
from isnn.paper.study import LEAK_MARK, in_order, with_published
from isnn.render.chart import Chart, Dot, dot_plot
from isnn.study.datasets import PlannedDataset

_SOURCES = ("table2", "table3", "rivals", "audit", "table7")
_RELEASED = {
    "isnn_released_train_labels": "Eₛ from training labels",
    "isnn_released": f"Eₛ from held-out labels too {LEAK_MARK}",
}


class Headline(Experiment):
    has_runs = False
    summary = {  # noqa: RUF012
        REPRODUCES: """
            {% for dataset, isnn, best, baselines in experiment.results() %}
              <p>
              {% if not isnn %}
                ISNN has no score on the fixed split of {{ dataset.label }} in this report.
              {% elif isnn.reproduced is none %}
                On {{ isnn.dataset_title }}, ISNN has a test micro-F1 of {{ isnn | score }}.
                {% if dataset.paper_name %}
                  These runs can't be compared with the published {{ isnn.published | number }}.
                {% else %} The paper has no figures for this dataset.
                {% endif %}
              {% else %}
                <strong>On {{ dataset.label }}, ISNN's published score is {{ "not" if not isnn.reproduced }}
                reproduced.</strong>
                {{ "Built as the paper describes it, ISNN has a test micro-F1 of" if loop.first else "We get" }}
                {{ isnn | score }}, which is
                {{ isnn.off_by | abs | number }} {{ "above" if isnn.off_by > 0 else "below" }} the published
                {{ isnn.published | number }}.
                {% if experiment.stops_early(isnn) %} These runs stop early, unlike the paper's. {% endif %}
              {% endif %}
              {% if best %} The best baseline here, {{ best.label }}, has {{ best.mean | number }}. {% endif %}
              {% if baselines.held %}
                We reproduce {{ baselines.reproduced or "none" }} of the
                {{ baselines.held | counted("published score") }} of baselines
                {%- if baselines.higher %}; ours are higher for {{ baselines.higher }}{% endif %}
                {%- if baselines.lower %}{{ " and" if baselines.higher else "; ours are" }} lower for
                  {{ baselines.lower }}
                {%- endif %}.
              {% endif %}
              </p>
            {% endfor %}
            {{ figure("headline", titled=false) }}

            {% set not_run = experiment.datasets_not_run | map(attribute="label") | list %}
            {% if not_run or experiment.is_narrowed or experiment.has_own_features %}
              <p>
              {% if experiment.has_own_features %} We pretrained the node features, so they are not the paper's own.
              {% endif %}
              {% if not_run %} No method was run on the real graph of {{ not_run | listed("or") }}. {% endif %}
              {% if experiment.is_narrowed %} This call ran only some of the methods or experiments. {% endif %}
              </p>
            {% endif %}
        """
    }

    def joint_parts(self) -> Parts:
        return {"figures/headline": self.figure} if self.datasets else {}

    @cached_property
    def datasets(self) -> list[PlannedDataset]:
        """Those that have runs on their fixed split, but for the rebuilt ones."""
        planned = {
            cell.dataset for name in _SOURCES for cell in self.studies.of(name).plan.cells.get(name, ()) if cell.jobs
        }
        return [one for name, one in self.studies.datasets.items() if name in planned and one.origin != "rebuilt"]

    @cached_property
    def _scores(self) -> pd.DataFrame:
        return with_published(self.studies.by_method(*_SOURCES), main_figures())

    def results(self) -> Iterator[tuple[PlannedDataset, Any, Any, dict[str, int]]]:
        """Yield each dataset with ISNN's score, the best baseline's, and counts of how the baselines reproduce."""
        for dataset in self.datasets:
            scores = self._scores[self._scores["dataset"] == dataset.name]
            baselines = in_order(scores, "method", BASELINES)
            held = baselines.dropna(subset="off_by")
            missed = held.loc[~held["reproduced"].astype(bool), "off_by"]
            counts = {"held": len(held), "reproduced": len(held) - len(missed)}
            counts |= {"higher": (missed > 0).sum(), "lower": (missed < 0).sum()}
            yield dataset, _first(scores.query("method == 'isnn'")), _first(baselines.nlargest(1, "mean")), counts

    def stops_early(self, score: Any) -> bool:
        return any(map(patience_of, score.records))

    @property
    def datasets_not_run(self) -> list[PlannedDataset]:
        run = {name for study in self.studies.all for name in study.plan.run_datasets}
        return [dataset for dataset in self.study.plan.datasets_not_run if dataset.name not in run]

    @property
    def is_narrowed(self) -> bool:
        of_paper = [*(f"table{number}" for number in range(2, 10)), "figure4", "audit"]
        return bool(self.study.config.methods) or not all(map(self.studies.having, of_paper))

    @property
    def has_own_features(self) -> bool:
        records = self._scores.query("paper_name.notna() and not is_rebuilt")["records"].explode()
        return any(record.pretraining for record in records)

    def figure(self) -> Chart:
        groups = []
        for dataset, isnn, best, _ in self.results():
            scores = self._scores[self._scores["dataset"] == dataset.name]
            labels = {"isnn": "ISNN"} | ({best.method: f"Best baseline: {best.label}"} if best else {})
            described = _labelled(scores, labels) if isnn or best else scores.query("not uses_held_out_labels").head()
            released = _labelled(scores, _RELEASED)
            features = [features_of(own["records"].explode()) for own in (described, released)]
            apart = ", with other node features" if all(features) and features[0] != features[1] else ""
            groups.append((f"{dataset.label}, as the paper describes", _with_diamonds(described)))
            groups.append((f"{dataset.label}, our port of the released code{apart}", score_dots(released)))
        caption = ["Mean test micro-F1, with 95% intervals."]
        has_diamonds = any(dot.published for _, dots in groups for dot in dots)
        if has_diamonds:
            caption.append("A diamond is the published score.")
        if any(dot.leaks for _, dots in groups for dot in dots):
            caption.append(f"{LEAK_MARK} uses validation and test labels, so it is not a fair score.")
        caption += self.studies.warnings_on(dataset.name for dataset in self.datasets)
        # The README shows the picture without its caption.
        axis = "Test micro-F1 (◇ as published)" if has_diamonds else "Test micro-F1"
        return dot_plot("", "The scores at a glance", " ".join(caption), axis, groups)


def _first(scores: pd.DataFrame) -> Any:
    return next(scores.itertuples(), None)


def _labelled(scores: pd.DataFrame, labels: dict[str, str]) -> pd.DataFrame:
    return in_order(scores.assign(label=scores["method"].map(labels)), "method", labels)


def _with_diamonds(scores: pd.DataFrame) -> list[Dot]:
    dots = zip(score_dots(scores), scores["published"], strict=True)
    return [dot._replace(published=published) if pd.notna(published) else dot for dot, published in dots]

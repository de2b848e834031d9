"""The audit of the released code, whose E_s is built from validation and test labels."""

from typing import Any

import pandas as pd

from isnn.paper.experiment import Experiment, Section
from isnn.paper.experiments.table2 import main_figures
from isnn.paper.figures import effects_plot
from isnn.paper.pairs import Design
from isnn.paper.study import LEAK_MARK, with_published
from isnn.paper.tables import SCORE_COLUMNS
from isnn.render.chart import Chart
from isnn.study.methods import values_text

_CELLS = pd.DataFrame(
    [
        ("isnn_released", "as released", "from all labels"),
        ("isnn_released_train_labels", "as released", "from training labels"),
        ("isnn_released_empty", "as released", "none"),
        ("isnn_all_labels", "as described", "from all labels"),
        ("isnn", "as described", "from training labels"),
        ("isnn_empty", "as described", "none"),
    ],
    columns=["method", "setting", "supernode_edges"],
)
_SHORT_NAMES = {"from all labels": "All labels", "from training labels": "Training labels", "none": "No Eₛ"}


def _by_edges(cells: pd.DataFrame) -> pd.DataFrame:
    cells = cells.merge(_CELLS)
    return cells.assign(side=cells["method"], label=cells["supernode_edges"].map(_SHORT_NAMES))


def _design(setting: str) -> Design:
    leaking, honest, empty = _CELLS.loc[_CELLS["setting"] == setting, "method"]
    return Design(f"Settings {setting}", ["audit"], [(leaking, honest), (honest, empty)], sides=_by_edges)


class AuditTable(Experiment):
    """Its rows are grouped by the settings, and named after their Eₛ."""

    section = Section(10, "the-audit", "The audit of the released code")
    row_heading = "Eₛ"

    def scores(self) -> pd.DataFrame:
        return with_published(super().scores(), main_figures()).merge(_CELLS, how="left")

    def shown(self) -> pd.DataFrame:
        shown = super().shown().assign(published=None, published_plus_minus=0)
        shown[["group", "label"]] = [_place(row) for row in shown.itertuples()]
        return shown

    def csv(self) -> pd.DataFrame:
        scores = self.scores()
        scales = [(row.records[0].params if row.n else row.swept).get("feature_scale") for row in scores.itertuples()]
        own = scores[[*SCORE_COLUMNS, "setting", "supernode_edges"]].assign(feature_scale=scales)
        return own.join(super().csv().drop(columns=own.columns, errors="ignore"))


class Audit(AuditTable):
    title = "The audit: two settings, each with three Eₛ"
    remarks = ("Shuffled held-out labels can't be predicted, so an honest method has an AUROC of 0.5 on them.",)
    figure_name = "audit_effects"
    designs = (_design("as released"), _design("as described"))
    tests_name = "tests_audit"
    tests_title = "the audit"
    in_appendix = ("settings", "embeddings")
    html = """
        <p>The paper joins each test supernode to its closest training supernode. In the released code (MLonGraph/ISNN,
        commit 0138a00), <code>get_subgraph_adj</code> and <code>get_subgraph_adj_multi_label</code> in
        <code>ISNN.py</code> make that search class by class over all subgraphs. So a validation or test subgraph is
        joined to a training subgraph of its own true class. Outside this audit, no held-out label reaches a graph, a
        feature or a weight of ours.</p>
        <p>The released code also differs from the paper in other settings. So we take each set of settings, as released
        and as described, and change Eₛ alone. As a control we shuffle the held-out labels, so that nothing can predict
        them. AUROC, the chance that a subgraph of a class is ranked above one of another, is then 0.5 unless the labels
        leak.</p>
        {{ figure("audit_effects") }} {{ show("audit") }} {{ show("tests_audit", folded=true) }}
        <h3>Limits of this evidence</h3>
        <ul>
          <li>Nothing here shows which code produced the paper's tables, and nothing here speaks to anyone's
          intent.</li>
          <li>The effect depends on the node features, and on the standard deviation that they are scaled to: the
          feature scale.</li>
          <li><strong>Two of our defaults were fixed after test scores of PPI-BP had been seen.</strong> The feature
          scale of 0.03 is the one of three at which the released code scored highest on its test split. A kernel ridge
          model, which is a relative of our own ISNN+, was scored on that split too.</li>
        </ul>
    """
    summary = """
        {% set released, described = experiment.leaks() %}
        <p><strong>The released code.</strong>
        The authors' released code builds its graph from validation and test labels.
        {% if released %}
          Built that way on {{ released.first_dataset_title }}, ISNN scores {{ released.first_mean | number }};
          with that one thing changed to training labels, {{ released.second_mean | number }}.
          {% if released.effect != "holds" %} These runs do not show a gain from those labels.
          {% elif described %}
            It needs the released settings too: with the paper's, those labels give {{ described.first_mean | number }}.
          {% endif %}
          {% set others = experiment.at_other_scales(released.dataset) %}
          {% if others and released.first_mean > others | max %}
            And {{ released.first_mean | number }} is the best of {{ others | length + 1 }} feature scales.
          {% endif %}
          We can't tell which code made the paper's tables.
        {% else %}
          The audit that measures the effect of that has no result in this report.
        {% endif %}
        </p>
    """

    @property
    def has_figure(self) -> bool:
        return self.is_tested

    def figure(self) -> Chart:
        return effects_plot("What Eₛ changes, with all else the same", self.families)

    def leaks(self) -> list[Any]:
        """Return each setting's pair of all labels and training labels, on the first dataset that has one, or None."""
        released, described = (family.pairs.query("first_uses_held_out_labels") for family in self.families)
        described = described[described["dataset"].isin(released["dataset"].head(1))]
        return [next(pairs.itertuples(), None) for pairs in (released, described)]

    def at_other_scales(self, dataset: str) -> list[float]:
        scores = self.study.finished("audit_scales").query("uses_held_out_labels")
        return list(scores.loc[scores["dataset"] == dataset, "mean"])


def _place(row: Any) -> tuple[str, str]:
    """Return the heading of a score's group of rows, and the label of its own row."""
    if pd.isna(row.setting):
        return row.group, row.label
    group = f"Settings {row.setting}, {values_text(row.swept)}" if row.swept else f"Settings {row.setting}"
    edges = row.supernode_edges.capitalize()
    return group, f"{edges} {LEAK_MARK}" if row.uses_held_out_labels else edges

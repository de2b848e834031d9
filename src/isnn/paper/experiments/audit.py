"""The audit of the released code, whose E_s is built from validation and test labels."""

from typing import Any

import pandas as pd

from isnn.paper.authorship import BASELINES
from isnn.paper.claims import PairedClaim, Parts
from isnn.paper.experiment import SOURCE_OF_SCORE, Experiment, Section
from isnn.paper.experiments.table2 import main_figures
from isnn.paper.experiments.table4 import designs_of_edges
from isnn.paper.figures import effects_plot, figure_of, line_panels
from isnn.paper.pairs import Design
from isnn.paper.protocol import protocol_of
from isnn.paper.study import LEAK_MARK, median_curves, with_published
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


def by_edges(cells: pd.DataFrame) -> pd.DataFrame:
    cells = cells.merge(_CELLS)
    return cells.assign(side=cells["method"], label=cells["supernode_edges"].map(_SHORT_NAMES))


def _design(setting: str) -> Design:
    leaking, honest, empty = _CELLS.loc[_CELLS["setting"] == setting, "method"]
    return Design(f"Settings {setting}", ["audit"], [(leaking, honest), (honest, empty)], sides=by_edges)


class HeldOutLabels(PairedClaim):
    name = "held_out_labels"
    text = "Held-out labels raise the score of the released construction"
    place = 1
    terms = """The authors' released code builds Eₛ from validation and test labels too. We run our port of it with
        that Eₛ, and with Eₛ from training labels alone. The audit below has the details."""
    designs = (_design("as released")._replace(pairs=[("isnn_released", "isnn_released_train_labels")]),)
    evidence = """
        In our port of the released code they add {{ pair | lead }}, from {{ pair.second_mean | number }} to
        {{ pair.first_mean | number }}
    """


class EdgesHelp(PairedClaim):
    name = "edges"
    text = "Eₛ adds to ISNN's score"
    place = 2
    terms = "ISNN-empty is ISNN with no edge between supernodes. Both are built as the paper describes."
    designs = designs_of_edges([("isnn", "isnn_empty")], ["audit", "table4", "table7", "table2"])


class AuditTable(Experiment):
    """Its rows are grouped by the settings, and named after their Eₛ."""

    section = Section(10, "the-audit", "The audit of the released code")
    row_heading = "Eₛ"

    def scores(self) -> pd.DataFrame:
        return with_published(super().scores(), main_figures()).merge(_CELLS, how="left")

    def shown(self) -> pd.DataFrame:
        shown = super().shown().assign(published=None, published_plus_minus=0, off_by=None)
        shown[["group", "label"]] = [_place(row) for row in shown.itertuples()]
        return shown

    def csv(self) -> pd.DataFrame:
        scores = self.scores()
        scales = [(row.records[0].params if row.n else row.swept).get("feature_scale") for row in scores.itertuples()]
        own = scores[[*SCORE_COLUMNS, "setting", "supernode_edges"]].assign(feature_scale=scales)
        return own.join(super().csv().drop(columns=own.columns, errors="ignore"))


class Audit(AuditTable):
    title = "The audit: two settings, each with three Eₛ"
    remarks = (
        "As a control we shuffle the held-out labels, so that nothing can predict them. AUROC is then 0.5 unless they "
        "reach the model.",
    )
    figure_name = "audit_effects"
    designs = (_design("as released"), _design("as described"))
    tests_name = "tests_audit"
    tests_title = "the audit"
    in_appendix = ("settings", "embeddings")
    claims = (HeldOutLabels, EdgesHelp)
    html = """
        <p>The paper joins each test supernode to its closest training supernode. In the released code (MLonGraph/ISNN,
        commit 0138a00), <code>get_subgraph_adj</code> and <code>get_subgraph_adj_multi_label</code> in
        <code>ISNN.py</code> make that search class by class over all subgraphs. So a validation or test subgraph is
        joined to a training subgraph of its own true class. That code also differs from the paper in other settings.
        So we take the settings as released and as described, and change Eₛ alone. All of these runs are of our own
        port, and not of the authors' code.</p>
        {{ figure("audit_effects") }} {{ figure("audit_epochs") }}
        <p>This shows what those labels can do, and not that they did it: nothing here shows which code produced the
        paper's tables, or speaks to anyone's intent. The score with held-out labels also depends on how long training
        lasts and on the node features, so its distance from a published score means little. <strong>Our feature scale
        of 0.03 was fixed after test scores had been seen:</strong> it is the one of three at which the released
        construction scored highest on PPI-BP. Outside this audit, no held-out label reaches a graph, a feature or a
        weight of ours.</p>
        {{ show("audit", folded=true) }} {{ show("tests_audit", folded=true) }}
    """
    summary = {  # noqa: RUF012
        SOURCE_OF_SCORE: """
            {% set leaks = experiment.made_claims.held_out_labels.on_real_graphs %}
            <p>The authors' released code builds the edges between subgraphs, Eₛ, from validation and test labels.
            {% for family in leaks.values() %}
              {% set pair = family.telling_pair %}
              {% if loop.first %}
                <strong>In our port of that code, those labels add {{ pair.difference | signed }} on
                {{ pair.first_dataset_title }}</strong>
                ({{ pair | lead_interval }}), from {{ pair.second_mean | number }} to {{ pair.first_mean | number }}.
              {% else %}
                {{ "They add" if loop.index == 2 else "and" if loop.last }} {{ pair | lead }} on
                {{ pair.first_dataset_title }}{{ "." if loop.last else "," }}
              {% endif %}
            {% else %}
              This report has not measured what they add. The target <code>audit</code> does.
            {% endfor %}
            {% set explained = experiment.explained_leads() %}
            {% if explained %}
              That is enough to explain the paper's lead over its baselines on {{ explained | listed }}, but we can't
              tell which code made its tables.
            {% elif leaks %}
              We can't tell which code made the paper's tables.
            {% endif %}
            {% if leaks %} <a href="#the-audit">Details</a> {% endif %}
            </p>
            <p>
            {% for family in experiment.made_claims.edges.on_real_graphs.values() %}
              {% set pair = family.telling_pair %}
              {{ "Built as the paper describes it, Eₛ adds" if loop.first else "and" if loop.last }}
              {{ pair | lead }} on {{ pair.first_dataset_title }}{{ "." if loop.last else "," }}
            {% endfor %}
            </p>
        """
    }

    @property
    def has_figure(self) -> bool:
        return self.is_tested

    def parts(self) -> Parts:
        return super().parts() | {"figures/audit_epochs": self.epochs_figure}

    def figure(self) -> Chart:
        return effects_plot("What Eₛ changes, with all else the same", self.families)

    def epochs_figure(self) -> Chart:
        scores = by_edges(self.study.finished("audit"))
        points = median_curves(scores, ["val_micro_f1"])
        rows = list(points.itertuples())
        points = points.assign(
            title=[f"{row.dataset_title}\nSettings {row.setting}" for row in rows],
            label=[f"{row.label} {LEAK_MARK}" if row.uses_held_out_labels else row.label for row in rows],
        )
        axes = ("epoch", "Epoch"), ("median", "Validation micro-F1")
        panels = line_panels(points, "title", *axes, y_limits=(0, 1), has_markers=False)
        caption = [
            "The median over seeds, with Eₛ from all labels, from training labels, or left out.",
            f"{LEAK_MARK} builds Eₛ from the labels that it is scored on.",
            *self.study.warnings_on(scores["dataset"]),
            *protocol_of(scores),
        ]
        csv = points[["dataset", "method", "setting", "supernode_edges", "epoch", "median"]]
        return figure_of("The validation score against the epoch", " ".join(caption), panels, csv)

    def explained_leads(self) -> list[str]:
        """Name the datasets on which the held-out labels clearly add as much as the paper's lead over its baselines."""
        claim = self.made_claims["held_out_labels"]
        assert isinstance(claim, PairedClaim)
        figures = main_figures().query("metric == 'micro_f1'").pivot(index="paper_name", columns="method")["published"]
        leads = figures["isnn"] - figures[BASELINES].max(axis="columns")
        pairs = (family.telling_pair for family in claim.on_real_graphs.values())
        return [
            pair.first_dataset_label
            for pair in pairs
            if pair.outcome == "ahead" and pair.first_is_comparable and pair.difference >= leads.get(pair.dataset, 1)
        ]


def _place(row: Any) -> tuple[str, str]:
    """Return the heading of a score's group of rows, and the label of its own row."""
    if pd.isna(row.setting):
        return row.group, row.label
    group = f"Settings {row.setting}, {values_text(row.swept)}" if row.swept else f"Settings {row.setting}"
    edges = row.supernode_edges.capitalize()
    return group, f"{edges} {LEAK_MARK}" if row.uses_held_out_labels else edges

"""The audit's released settings, at several feature scales."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from isnn.paper.experiments.audit import AuditTable, by_edges
from isnn.paper.pairs import Design
from isnn.study.methods import values_text


def _by_edges_and_scale(cells: pd.DataFrame) -> pd.DataFrame:
    cells = by_edges(cells)
    scales = [values_text(swept) for swept in cells["swept"]]
    sides = [f"{side}, {scale}" for side, scale in zip(cells["side"], scales, strict=True)]
    return cells.assign(side=sides)


class AuditScales(AuditTable):
    title = "The released settings at several feature scales"
    tests_name = "tests_audit_scales"
    tests_title = "the held-out labels at each feature scale"
    html = """
        {% set leads = experiment.leads() %}
        {% if leads %}
          <p>We also vary the feature scale, which is the standard deviation that the node features are scaled
          to. We don't have the paper's features, and so don't know theirs.
          {% for pair in leads %}
            With {{ pair.family }}, the held-out labels add {{ pair | lead }} on {{ pair.first_dataset_label }}.
          {% endfor %}
          {{ tables.tests_audit_scales.footnotes | join(" ") }}
          </p>
        {% endif %}
        {{ show("audit_scales", folded=true) }} {{ show("tests_audit_scales", folded=true) }}
    """

    @cached_property
    def designs(self) -> Sequence[Design]:  # type: ignore[override]
        scales = dict.fromkeys(values_text(swept) for swept in self.study.planned_cells(self.name)["swept"])
        pairs = {scale: (f"isnn_released, {scale}", f"isnn_released_train_labels, {scale}") for scale in scales}
        return [Design(scale, [self.name], [pair], sides=_by_edges_and_scale) for scale, pair in pairs.items()]

    def leads(self) -> list[object]:
        return [family.telling_pair for family in self.families if family.telling_pair]

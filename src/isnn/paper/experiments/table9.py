"""Table 9: Table 8 on a second dataset."""

from isnn.paper.experiment import PAPERS_TABLES, Experiment


class Table9(Experiment):
    title = "ISNN's sensitivity to γ on a second dataset"
    paper_table = 9
    section = PAPERS_TABLES
    html = """
        {% if experiment.repeats_table8 %}
          <p class="note">Table 9 is Table 8 for a second dataset, and is left out, as it would have the same runs
          here.</p>
        {% else %}
          {{ show("table9", folded=true) }}
        {% endif %}
    """

    @property
    def repeats_table8(self) -> bool:
        return set(self.study.planned_cells("table9")["jobs"]) == set(self.study.planned_cells("table8")["jobs"])

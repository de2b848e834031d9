"""Figure 4: the soft models against γ."""

from dataclasses import replace

from isnn.paper.experiment import PAPERS_TABLES, Experiment
from isnn.render.chart import Panels


class Figure4(Experiment):
    title = "The numbers of Figure 4"
    section = PAPERS_TABLES
    html = '{{ figure("figure4", folded=true) }} {{ show("figure4", folded=true) }}'

    def curve(self) -> Panels:
        return replace(super().curve(), title="The soft models against γ", paper_number=4)

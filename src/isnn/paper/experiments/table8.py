"""Table 8: ISNN against γ, and the claim that a large γ hurts."""

import pandas as pd

from isnn.paper.claims import PairedClaim
from isnn.paper.experiment import PAPERS_TABLES, Experiment
from isnn.paper.pairs import IN_FOLDS, ON_SPLIT, Design

# The largest γ of the paper's own tuning grid.
ORDINARY_GAMMA = 0.01
_TABLES = ["table8", "table9"]
_PAIRS = [(f"{method}, ordinary", f"{method}, largest") for method in ("isnn", "soft_ignn", "soft_eignn")]


def _by_gamma(cells: pd.DataFrame) -> pd.DataFrame:
    cells = cells[cells["gamma"] >= ORDINARY_GAMMA].sort_values("gamma", ascending=False, kind="stable")
    sides = [f"{row.method}, {'ordinary' if row.gamma == ORDINARY_GAMMA else 'largest'}" for row in cells.itertuples()]
    return cells.assign(side=sides, label=[f"{row.method_label} (γ = {row.gamma:g})" for row in cells.itertuples()])


class Gamma(PairedClaim):
    name = "gamma"
    text = "A large γ hurts"
    whose = "paper"
    place = 7
    terms = "The paper finds that the score falls once γ is well above the values that it tunes among."
    designs = (
        Design(IN_FOLDS, ["cv_gamma"], _PAIRS, sides=_by_gamma, paper_tables=_TABLES),
        Design(ON_SPLIT, [*_TABLES, "figure4"], _PAIRS, sides=_by_gamma, paper_tables=_TABLES, needs_every_pair=False),
    )
    folded = ("cv_gamma",)


class Table8(Experiment):
    title = "ISNN's sensitivity to γ"
    paper_table = 8
    claims = (Gamma,)
    section = PAPERS_TABLES
    html = '{{ show("table8", folded=true) }}'

"""Table 4: supernode edges that use no label, and the two claims about E_s."""

import pandas as pd

from isnn.paper.claims import NO_GAIN_EVIDENCE, PairedClaim
from isnn.paper.experiment import PAPERS_TABLES, Experiment
from isnn.paper.experiments.table8 import ORDINARY_GAMMA
from isnn.paper.pairs import IN_FOLDS, ON_SPLIT, Design
from isnn.stats.verdicts import MARGIN

_STRUCTURAL = ("isnn_position", "isnn_neighborhood", "isnn_structure")


def designs_of_edges(pairs: list[tuple[str, str]], on_split: list[str], expects_gain: bool = True) -> list[Design]:
    """The paper's ISNN is that of its Table 2, as its Table 7 has the figures of another dataset."""
    design = Design(ON_SPLIT, on_split, pairs, paper_tables=["table2", "table4"], expects_gain=expects_gain)
    late = f"{IN_FOLDS} at the released γ, with a late epoch"
    return [
        design._replace(title=late, experiments=["cv_edges_again", "cv_edges"], second_look="cv_edges_again"),
        design._replace(title=f"{IN_FOLDS} with ISNN's usual settings", experiments=["cv"]),
        design._replace(needs_every_pair=False),
    ]


class LabelAware(PairedClaim):
    name = "label_aware"
    text = "Label-aware Eₛ beats Eₛ that uses no label"
    whose = "paper"
    place = 4
    terms = """The paper's Eₛ is label-aware: it joins training supernodes of one class, and each held-out one to the
        nearest of them all. The others join supernodes by position (ISNN-P), neighbourhood (N) or structure (S), or at
        random (rand). A late epoch is one that is chosen long after Eₛ is built, so that it has a chance to
        matter."""
    designs = designs_of_edges(
        [("isnn", other) for other in (*_STRUCTURAL, "isnn_random")], ["table7", "table4", "table2"]
    )
    folded = ("cv_edges", "cv_edges_again")


class Structural(PairedClaim):
    name = "structural"
    text = "Structural Eₛ is no better than random Eₛ"
    whose = "paper"
    place = 5
    terms = f"""The structural Eₛ are those by position (ISNN-P), neighbourhood (N) and structure (S). The paper says
        that they gain nothing over random edges, so the claim is supported if a gain of {MARGIN} is ruled out."""
    designs = designs_of_edges([(one, "isnn_random") for one in _STRUCTURAL], ["table4"], expects_gain=False)
    evidence = NO_GAIN_EVIDENCE


class Table4(Experiment):
    title = "Supernode edges that use no label"
    paper_table = 4
    remarks = ("The paper's table calls ISNN-N “IGNN-N”.",)
    claims = (LabelAware, Structural)
    section = PAPERS_TABLES
    is_folded = True

    def notes(self, shown: pd.DataFrame) -> list[str]:
        return [*super().notes(shown), *note_on_equal_rows(shown)]


def note_on_equal_rows(shown: pd.DataFrame) -> list[str]:
    """Explain why variants of Eₛ have the very same scores, if their γ is that small."""
    scores = shown.query("metric == 'micro_f1' and n > 0")
    gamma = max((record.params.get("gamma", 1) for record in scores["records"].explode()), default=1)
    if gamma >= ORDINARY_GAMMA or not scores.duplicated(["dataset", "mean", "sd"]).any():
        return []
    return [
        f"Rows are equal as these runs have γ = {gamma:g}. Eₛ acts only through the penalty that γ weights, so here "
        "it changes next to no prediction."
    ]

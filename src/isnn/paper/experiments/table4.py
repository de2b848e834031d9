"""Table 4: supernode edges that use no label, and the two claims about E_s."""

import pandas as pd

from isnn.paper.claims import PairedClaim
from isnn.paper.experiment import PAPERS_TABLES, Experiment
from isnn.paper.experiments.table8 import ORDINARY_GAMMA
from isnn.paper.pairs import IN_FOLDS, ON_SPLIT, Design
from isnn.stats.verdicts import MARGIN, verdict_on_no_gain

_STRUCTURAL = ("isnn_position", "isnn_neighborhood", "isnn_structure")


def _designs(pairs: list[tuple[str, str]], on_split: list[str]) -> list[Design]:
    late = f"{IN_FOLDS}, at the released γ and selecting late"
    return [
        Design(late, ["cv_edges_again", "cv_edges"], pairs, second_look="cv_edges_again"),
        Design(f"{IN_FOLDS}, with ISNN's usual settings", ["cv"], pairs),
        Design(ON_SPLIT, on_split, pairs),
    ]


class LabelAware(PairedClaim):
    name = "label_aware"
    text = "Label-aware Eₛ beats other Eₛ"
    terms = """The paper's Eₛ is label-aware: it joins training supernodes of one class, and each held-out one to the
        nearest of them all. The others join supernodes by position (ISNN-P), neighbourhood (N) or structure (S), at
        random (rand), or not at all (empty). Selecting late means choosing an epoch long after Eₛ is built, so that it
        has a chance to matter."""
    designs = _designs(
        [("isnn", other) for other in (*_STRUCTURAL, "isnn_random", "isnn_empty")], ["table4", "table7", "table2"]
    )
    folded = ("cv_edges", "cv_edges_again")
    has_published_differences = True


class Structural(PairedClaim):
    name = "structural"
    text = "Structural Eₛ is no better than random Eₛ"
    terms = f"""The structural Eₛ are those by position, neighbourhood and structure. The paper says that they gain
        nothing over random edges, so the claim holds if a gain of {MARGIN} is ruled out."""
    designs = _designs([(structural, "isnn_random") for structural in _STRUCTURAL], ["table4"])
    rule = staticmethod(verdict_on_no_gain)
    has_published_differences = True


class Table4(Experiment):
    title = "Supernode edges that use no label"
    paper_table = 4
    remarks = ("The paper heads ISNN-N as IGNN-N.",)
    claims = (LabelAware, Structural)
    section = PAPERS_TABLES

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

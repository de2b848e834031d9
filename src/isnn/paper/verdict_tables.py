"""The tables of all claims' verdicts. Those on rebuilt graphs stand apart."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from isnn.paper.claims import GENERATED, Claim, Judgement, PairedClaim, Parts
from isnn.paper.experiment import Experiment
from isnn.paper.paired_tables import tests_table
from isnn.paper.studies import Studies
from isnn.paper.tables import entry, spread, table_of
from isnn.render.table import Table

WHOSE = {"paper": "The paper's claims", "ours": "Our own questions"}
_CAPTION = "A claim is blank for a dataset that its experiments did not run on. The CSV file has the evidence."


def claims_of(experiments: Sequence[Experiment]) -> list[Claim]:
    """The paper's come first."""
    claims = [claim for experiment in experiments for claim in experiment.made_claims.values()]
    return sorted(claims, key=lambda claim: (list(WHOSE).index(claim.whose), claim.place))


def verdict_parts(studies: Studies, claims: Sequence[Claim]) -> Parts:
    parts: Parts = {"tables/claims": lambda: claims_table(studies, claims)}
    paired = [claim for claim in claims if isinstance(claim, PairedClaim)]
    has_rebuilt = any(map(studies.is_rebuilt, studies.datasets))
    if has_rebuilt and any(studies.is_rebuilt(name) for claim in paired for name in claim.planned_datasets):
        parts["tables/claims_rebuilt"] = lambda: rebuilt_claims_table(studies, claims)
        parts["tables/tests_rebuilt"] = lambda: rebuilt_tests_table(studies, paired)
    return parts


def claims_table(studies: Studies, claims: Sequence[Claim]) -> Table:
    """It shows the verdicts on real graphs, and its CSV file has them all."""
    verdicts = _verdicts(claims)
    return _table(studies, "All verdicts in one table", verdicts[~verdicts["on_rebuilt_graph"]], verdicts)


def rebuilt_claims_table(studies: Studies, claims: Sequence[Claim]) -> Table:
    verdicts = _verdicts(claims).query("on_rebuilt_graph")
    return _table(studies, "The verdicts on rebuilt graphs", verdicts, verdicts)


def rebuilt_tests_table(studies: Studies, claims: Sequence[Claim]) -> Table:
    families = [
        family.titled(claim.text) for claim in claims for family in claim.families if studies.is_rebuilt(family.dataset)
    ]
    return tests_table(studies, "the claims on rebuilt graphs", families)


def _verdicts(claims: Sequence[Claim]) -> pd.DataFrame:
    judgements = [judgement for claim in claims for judgement in claim.judgements]
    return pd.DataFrame(judgements, columns=Judgement._fields).astype({"on_rebuilt_graph": bool})


def _table(studies: Studies, title: str, shown: pd.DataFrame, csv: pd.DataFrame) -> Table:
    entries = [entry(row.verdict, link=f"#{row.anchor}") for row in map(Judgement._make, shown.to_numpy())]
    shown = shown.assign(group=shown["whose"].map(WHOSE), entry=entries)
    grid = spread(shown, ["group", "claim", "text"], ["dataset", "dataset_label"], "Claim")
    places = [[*studies.datasets, GENERATED].index(name) for name in shown["dataset"].unique()]
    grid = grid.iloc[:, [0, *(1 + np.argsort(places))]]
    return table_of(title, _CAPTION, grid, csv, studies.warnings_on(shown["dataset"]))

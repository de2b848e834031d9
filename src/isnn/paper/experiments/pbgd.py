"""What Algorithm 1 costs beside V-PBGD, which the paper's Remark 3.9 compares it with."""

from collections.abc import Iterator
from itertools import product
from statistics import fmean

import numpy as np
import pandas as pd

from isnn.paper.claims import UNFINISHED, Claim
from isnn.paper.experiment import Experiment
from isnn.paper.figures import figure_of, line_panels
from isnn.paper.prose import interval_text, sentences
from isnn.paper.protocol import protocol_of
from isnn.paper.study import Study, median_curves
from isnn.paper.tables import SCORE_COLUMNS, entry, table_of
from isnn.render.chart import Chart
from isnn.render.table import Table
from isnn.render.text import number
from isnn.runs.record import Record
from isnn.stats.intervals import Estimate, difference_of
from isnn.stats.verdicts import TIME_FACTOR, Verdict

# A saving of time below this factor is no saving.
LEAST_SAVING = 1.05
# Each algorithm has a method that is timed, and one with the same results that records its stationarity.
_ALGORITHMS = pd.DataFrame(
    [("Algorithm 1", "isnn", "isnn_traced"), ("V-PBGD", "isnn_vpbgd", "isnn_vpbgd")],
    columns=["algorithm", "method", "tracer"],
)
_COSTS = {"gradients": "Gradient evaluations", "seconds": "Seconds"}
_CURVES = {"val_micro_f1": "Validation micro-F1", "stationarity": "Gradient's norm"}


def _algorithms(study: Study) -> pd.DataFrame:
    """Return the scores and costs of those that were both timed and traced, on the experiment's first dataset."""
    scores = study.finished("pbgd")
    scores = scores[scores["dataset"].isin(scores["dataset"].head(1))]
    is_traced = scores["records"].map(lambda records: "gradients" in records[0].diagnostics).astype(bool)
    traced = scores.loc[is_traced, ["method", "records"]].set_axis(["tracer", "traced"], axis="columns")
    timed = study.finished("pbgd", metric="seconds")[["cell", "records"]].rename(columns={"records": "timed"})
    found = _ALGORITHMS.merge(scores[~is_traced], on="method").merge(timed, on="cell").merge(traced, on="tracer")
    return found.drop_duplicates("algorithm").assign(
        gradients_per_epoch=found["traced"].map(lambda records: _mean_over_epochs(records, "gradients")),
        seconds_per_epoch=found["timed"].map(lambda records: fmean(one.seconds_per_epoch for one in records)),
        stationarity=found["traced"].map(lambda records: _mean_over_epochs(records, "stationarity")),
    )


def _mean_over_epochs(records: list[Record], name: str) -> float:
    return fmean(record.diagnostics[name]["mean"] or 0 for record in records)


class Cheaper(Claim):
    name = "pbgd"
    text = "Algorithm 1 is cheaper than V-PBGD"
    whose = "paper"
    place = 10
    terms = f"""V-PBGD is the earlier algorithm that the paper's Remark 3.9 compares with. The claim is supported if its
        epoch takes significantly longer, by a factor of at least {LEAST_SAVING}, and is not clearly better for it."""
    evidence = """
        An epoch of V-PBGD has {{ "%g" % gradients }} times the gradients and takes {{ "%.2f" % ratio }} times as long
        (95% interval: {{ "%.2f" % low }} to {{ "%.2f" % high }}),
        {% if is_as_good %} with no clear gain in its score or in how near it gets to a stationary point.
        {% else %} but it scores higher or gets nearer to a stationary point.
        {% endif %}
    """
    experiments = ("pbgd",)
    folded = ("pbgd",)

    @property
    def is_planned(self) -> bool:
        planned = self.studies.of("pbgd").planned_cells("pbgd")["method"]
        return bool(_ALGORITHMS[["method", "tracer"]].isin(list(planned)).all(axis=None))

    def judge(self) -> Iterator[tuple[str, Verdict, str]]:
        study = self.studies.of("pbgd")
        dataset = study.planned_cells("pbgd")["dataset"].iloc[0]
        found = _algorithms(study)
        if len(found) < len(_ALGORITHMS):
            yield dataset, "can't tell", UNFINISHED
            return
        ours, rival = found.itertuples()
        runs = zip(ours.timed, rival.timed, strict=False)
        logs = np.log([theirs.seconds_per_epoch / own.seconds_per_epoch for own, theirs in runs])
        lead = difference_of(ours.samples, rival.samples)
        if len(logs) < 2 or lead is None:
            yield ours.dataset, "can't tell", "There are too few runs for an interval."
            return
        ratio = rival.seconds_per_epoch / ours.seconds_per_epoch
        low, high = np.exp(Estimate(np.log(ratio), logs.var(ddof=1) / len(logs), len(logs) - 1).interval())
        is_as_good = lead.interval()[1] > 0 and ours.stationarity / rival.stationarity <= TIME_FACTOR

        verdict: Verdict = "can't tell"
        if high < 1:
            verdict = "contradicted"
        elif high < LEAST_SAVING:
            verdict = "not supported"
        elif low > 1 and ratio >= LEAST_SAVING and is_as_good:
            verdict = "supported"
        gradients = rival.gradients_per_epoch / ours.gradients_per_epoch
        costs = {"gradients": gradients, "ratio": ratio, "low": low, "high": high}
        yield ours.dataset, verdict, sentences(self.evidence, is_as_good=is_as_good, **costs)

    def figure(self) -> Chart:
        found = _algorithms(self.studies.of("pbgd"))
        traced = found.assign(records=found["traced"], n=found["traced"].map(len), label=found["algorithm"])
        points = median_curves(traced, list(_CURVES))
        for cost in _COSTS:
            points[cost] = points["epoch"] * points[f"{cost}_per_epoch"]
        panels = []
        for curve, cost in product(_CURVES, _COSTS):
            own = points[points["curve"] == curve]
            style = {"log_x": True, "log_y": curve == "stationarity", "has_markers": False}
            panels += line_panels(own, "dataset_title", (cost, _COSTS[cost]), ("median", _CURVES[curve]), **style)
        caption = "Medians over seeds. Seconds are epochs times the usual time of one."
        csv = points[["algorithm", "curve", "epoch", *_COSTS, "median"]]
        return figure_of("Score and stationarity against cost", caption, panels, csv, height=2.4)


class Pbgd(Experiment):
    title = "Algorithm 1 and V-PBGD"
    claims = (Cheaper,)
    section = None

    def table(self) -> Table:
        found = _algorithms(self.study)
        if found.empty:
            return super().table()
        shown = {
            "Algorithm": found["algorithm"],
            "Test micro-F1": [entry(number(row.mean), interval_text(row), link=row.link) for row in found.itertuples()],
            "Gradients per epoch": found["gradients_per_epoch"].map("{:g}".format),
            "Milliseconds per epoch": (1000 * found["seconds_per_epoch"]).map("{:.1f}".format),
            "Stationarity": found["stationarity"].map("{:.3g}".format),
        }
        return table_of(
            self.heading,
            "Means over seeds, with the score's 95% interval. Stationarity is the norm of the exact gradient of the "
            "penalised objective, as the mean over all epochs. Times are from runs that do not compute it.",
            pd.DataFrame(shown),
            found[[*SCORE_COLUMNS, "gradients_per_epoch", "seconds_per_epoch", "stationarity"]],
            [*self.study.warnings_on(found["dataset"]), *protocol_of(found)],
        )

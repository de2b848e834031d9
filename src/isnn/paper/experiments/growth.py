"""How an epoch's time grows with the graph, beside the formula of the paper's Appendix D."""

from collections.abc import Iterator

import pandas as pd

from isnn.data.growth_tasks import BASE_NAME, SIZES, Size
from isnn.paper.claims import GENERATED, UNFINISHED, Claim
from isnn.paper.experiment import Experiment
from isnn.paper.figures import figure_of, line_panels
from isnn.paper.prose import sentences
from isnn.paper.protocol import protocol_of
from isnn.paper.study import Study, on_usual_machine, usual_machine
from isnn.paper.tables import entry, spread, table_of
from isnn.render.chart import Chart
from isnn.render.table import Table
from isnn.stats.verdicts import TIME_FACTOR, Verdict

_CAPTION = "The median over seeds, on random graphs that grow in one size at a time."
# Each axis has its graphs from the smallest up. That one is on every axis.
_GRAPHS = pd.DataFrame(
    {"dataset": name, "axis": axis, "amount": getattr(size, axis), **size._asdict()}
    for axis in Size._fields
    for name, size in SIZES.items()
    if name == BASE_NAME or axis in name
)


def _times(study: Study) -> pd.DataFrame:
    """Return each method's time on each graph of each axis, with the paper's ratio of ISNN's operations to GCN's."""
    scores = study.by_method("growth")
    runs, _ = on_usual_machine(study.runs_behind(scores))
    times = scores.merge(runs.groupby("cell", as_index=False)["seconds_per_epoch"].median())
    ratios = []
    for row in times.itertuples():
        summary, width = study.source.summaries[row.dataset], row.records[0].params["width"]
        added = summary.subgraphs * (width + summary.subgraph_size.get("mean", 0))
        ratios.append(1 + added / (summary.nodes * width + summary.edges))
    return _GRAPHS.merge(times.assign(expected_ratio=ratios))


class LikeGcn(Claim):
    name = "growth"
    text = "ISNN scales like a GCN"
    whose = "paper"
    place = 11
    terms = f"""The paper's Appendix D gives ISNN the cost of a GCN, and a term for the subgraphs. The claim is
        supported if with no size ISNN's epoch grows over {TIME_FACTOR} times as much as those allow."""
    evidence = """
        At worst, with {{ worst.amount | int }} times the {{ worst.name }}, ISNN's epoch grows
        {{ "%.1f" % worst.isnn }}-fold and GCN-plain's {{ "%.1f" % worst.gcn_plain }}-fold, which is
        {{ "%.2f" % worst.excess }} times what the paper's formula allows
        {%- if lacking %}, but not all sizes have run{% endif %}.
    """
    experiments = ("growth",)
    folded = ("growth",)

    @property
    def is_planned(self) -> bool:
        return {"isnn", "gcn_plain"} <= set(self.studies.of("growth").planned_cells("growth")["method"])

    def judge(self) -> Iterator[tuple[str, Verdict, str]]:
        study = self.studies.of("growth")
        times = _times(study)
        graphs = times.query("method == 'isnn'").rename(columns={"seconds_per_epoch": "isnn"})
        gcn = times.query("method == 'gcn_plain'").rename(columns={"seconds_per_epoch": "gcn_plain"})
        graphs = graphs.merge(gcn[["axis", "dataset", "gcn_plain"]])
        axes = graphs.groupby("axis", sort=False)[["amount", "isnn", "gcn_plain", "expected_ratio"]]
        factors = (axes.last() / axes.first()).query("amount > 1")
        if factors.empty:
            yield GENERATED, "can't tell", UNFINISHED
            return
        factors["excess"] = factors["isnn"] / factors["gcn_plain"] / factors["expected_ratio"]
        worst = factors.loc[factors["excess"].idxmax()]
        lacking = len(factors) < len(Size._fields) or not study.source.has_finished("growth")
        verdict: Verdict = "contradicted" if worst["excess"] > TIME_FACTOR else "can't tell" if lacking else "supported"
        yield GENERATED, verdict, sentences(self.evidence, worst=worst, lacking=lacking)

    def figure(self) -> Chart:
        times = _times(self.studies.of("growth"))
        points = times.assign(title="More " + times["axis"], milliseconds=1000 * times["seconds_per_epoch"])
        axes = ("amount", "Size"), ("milliseconds", "Milliseconds for an epoch")
        panels = line_panels(points, "title", *axes, log_x=True, y_limits=(0, None), has_ticks_at_points=True)
        csv = times[["axis", "amount", "method", "seconds_per_epoch"]].rename(columns={"amount": "size"})
        return figure_of("An epoch's time against the sizes", _CAPTION, panels, csv, height=2.4)


class Growth(Experiment):
    title = "Milliseconds for an epoch"
    claims = (LikeGcn,)
    section = None

    def table(self) -> Table:
        times = _times(self.study)
        times["graph"] = [f"{row.amount:,} {row.axis}" for row in times.itertuples()]
        times["entry"] = [entry(f"{1000 * row.seconds_per_epoch:.1f}", link=row.link) for row in times.itertuples()]
        runs, notes = on_usual_machine(self.study.runs_behind(self.study.by_method("growth")))
        base = SIZES[BASE_NAME]
        return table_of(
            self.heading,
            f"{_CAPTION} The smallest has {base.nodes:,} nodes, {base.edges:,} edges and {base.subgraphs:,} subgraphs.",
            spread(times, ["graph"], ["method", "method_label"], "Size"),
            times[["dataset", "method", "axis", *Size._fields, "n", "seconds_per_epoch", "expected_ratio"]],
            [f"Timed on {usual_machine(runs['machine'])}.", *notes, *protocol_of(times)],
        )

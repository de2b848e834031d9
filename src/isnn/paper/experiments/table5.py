"""Table 5: the time of training, and the claim that ISNN adds little. Each rival is judged apart."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from isnn.paper.claims import UNFINISHED, Claim, Parts
from isnn.paper.experiment import PAPERS_TABLES, Experiment
from isnn.paper.prose import sentences
from isnn.paper.protocol import protocol_of
from isnn.paper.study import OTHER_HARDWARE
from isnn.paper.tables import entry, table_of
from isnn.render.table import Table
from isnn.stats.intervals import Estimate
from isnn.stats.verdicts import TIME_FACTOR, Outcome, Verdict, verdict_on_gain

_ANSWERS = {"ahead": "yes", "behind": "no", "can't tell": "can't tell"}
_RATIO_COLUMNS = ["dataset", "dataset_label", "rival", "label", "link", "ratio", "ci_low", "ci_high", "outcome"]


class Time(Claim):
    name = "time"
    text = "ISNN adds little time"
    whose = "paper"
    place = 8
    terms = f"""Each rival of the paper's Table 5 is judged apart. ISNN adds little to a rival's time if it takes
        significantly less than {TIME_FACTOR} times as long, for the same number of epochs."""
    experiments = ("table5",)
    rivals: Mapping[str, str] = {"ssnp": "SSNP", "ignn_plain": "IGNN-plain", "eignn_iterated": "EIGNN by iteration"}
    evidence = """
        ISNN takes
        {% for row in ratios.itertuples() -%}
          {% if not loop.first %}{{ " and" if loop.last else "," }}{% endif %}
          {{ "%.2f" % row.ratio }} times as long as {{ row.label }}
          {%- if row.ci_low <= limit <= row.ci_high %} (the 95% interval includes the limit of {{ limit }}){% endif %}
        {%- endfor %}
        {%- if ratios.ci_low.isna().any() %}, with too few runs for an interval{% endif %}
        {%- if untimed %}, and there is no comparable time of {{ untimed | listed("or") }}{% endif %}.
    """

    @cached_property
    def datasets(self) -> list[str]:
        """Those on which ISNN and a rival are timed."""
        study = self.studies.of("table5")
        methods = study.planned_cells("table5").groupby("dataset", sort=False)["method"].agg(set)
        return [name for name, own in methods.items() if "isnn" in own and own & self.rivals.keys()]

    @property
    def is_planned(self) -> bool:
        return bool(self.datasets)

    @cached_property
    def ratios(self) -> pd.DataFrame:
        """ISNN's mean time over each rival's. A run on other hardware than most of its dataset's has no time."""
        timed = self.studies.by_method("table5", metric="seconds")
        isnn = {row.dataset: row for row in timed.query("method == 'isnn'").itertuples()}
        rivals = timed[timed["method"].isin(list(self.rivals)) & timed["dataset"].isin(list(isnn))]
        rows = [
            (
                row.dataset,
                row.dataset_label,
                row.method,
                self.rivals[row.method],
                row.link,
                *_ratio(isnn[row.dataset], row),
            )
            for row in rivals.itertuples()
        ]
        return pd.DataFrame(rows, columns=_RATIO_COLUMNS)

    def judge(self) -> Iterator[tuple[str, Verdict, str]]:
        scores = self.studies.of("table5").scores.query("experiment == 'table5'")
        for dataset in self.datasets:
            ratios = self.ratios[self.ratios["dataset"] == dataset]
            if ratios.empty:
                statuses = scores.loc[scores["dataset"] == dataset, "status"]
                is_apart = any(OTHER_HARDWARE in status for status in statuses)
                yield dataset, "can't tell", "The methods were timed on different hardware." if is_apart else UNFINISHED
                continue
            untimed = [label for name, label in self.rivals.items() if name not in set(ratios["rival"])]
            outcomes: list[Outcome] = ["can't tell" for _ in untimed]
            verdict = verdict_on_gain([*ratios["outcome"], *outcomes])
            yield dataset, verdict, sentences(self.evidence, ratios=ratios, untimed=untimed, limit=TIME_FACTOR)

    def parts(self) -> Parts:
        return {f"tables/tests_{self.name}": self.table} if self.is_planned else {}

    def table(self) -> Table:
        rows = []
        for row in self.ratios.itertuples():
            interval = "too few runs" if pd.isna(row.ci_low) else f"{row.ci_low:.2f}–{row.ci_high:.2f}"
            ratio = entry(f"{row.ratio:.2f}", link=row.link)
            rows.append([row.dataset_label, row.label, ratio, interval, _ANSWERS[row.outcome]])
        columns = ["group", "Rival", "ISNN's time over the rival's", "95% interval", f"Under {TIME_FACTOR}?"]
        return table_of(
            f"Tests: {self.text}",
            "Ratios of the mean times of Table 5.",
            pd.DataFrame(rows, columns=columns).set_index("group"),
            self.ratios.drop(columns=["dataset_label", "label", "link"]),
            [*self.studies.warnings_on(self.datasets), *protocol_of(self.studies.finished("table5", metric="seconds"))],
        )


def _ratio(isnn: Any, rival: Any) -> tuple[float, float, float, Outcome]:
    """Return the ratio of two mean times, with its interval by the delta method on its logarithm."""
    ratio = isnn.mean / rival.mean
    variance = sum((one.sd / one.mean) ** 2 / one.n for one in (isnn, rival))
    low, high = np.exp(Estimate(np.log(ratio), variance, min(isnn.n, rival.n) - 1).interval())
    return ratio, low, high, "ahead" if high < TIME_FACTOR else "behind" if low > TIME_FACTOR else "can't tell"


class TimeAgainstClosedForm(Time):
    name = "closed_form"
    text = "ISNN also adds little time to EIGNN in closed form"
    whose = "ours"  # type: ignore[assignment]
    place = 6
    terms = """Our EIGNN-plain is solved in a closed form, in which no epoch touches the graph. That speed-up is ours,
        so it has no part in the verdict on the paper's claim."""
    rivals: Mapping[str, str] = {"eignn_plain": "EIGNN-plain in our closed form"}


class Table5(Experiment):
    title = "Training time"
    paper_table = 5
    remarks = (
        "The published times are for the authors' code, with 1,500 epochs on an NVIDIA A30 GPU, so ours are not held "
        "against them.",
        "Our EIGNN-plain is solved in a closed form, in which no epoch touches the graph. The paper has one time "
        "for EIGNN-plain, which stands beside each of our ways to solve it.",
    )
    marks_best = True
    claims = (Time, TimeAgainstClosedForm)
    section = PAPERS_TABLES
    is_folded = True
    in_appendix = ("convergence",)

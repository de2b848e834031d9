"""Every method on every dataset, with mean ranks, times, and one method's tests against the others."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from isnn.io.console import counted
from isnn.methods.registry import catalog
from isnn.paper.authorship import OUR_METHODS, whose
from isnn.paper.experiment import ADVICE, Experiment, Section
from isnn.paper.figures import figure_of, line_panels
from isnn.paper.paired_tables import tests_csv
from isnn.paper.pairs import Design, pairs_of
from isnn.paper.protocol import protocol_of
from isnn.paper.study import in_order, usual_machine
from isnn.paper.tables import SCORE_COLUMNS, entry, spread, table_of
from isnn.render.chart import Chart, Heatmap, Panel
from isnn.render.table import Entry, Table
from isnn.render.text import listed, number, signed
from isnn.stats.intervals import LEVEL

# A method this many hundredths below a dataset's best gets the palest colour.
_WIDEST_GAP = 30
_SECONDS_NOTE = (
    "The seconds are the processor time of one fold of {}, added up, without tuning and without pretraining "
    "node features. Those are the datasets on which the most methods ran on one machine, and a method that did not "
    "has no time."
)
_FEWER_FOLDS_NOTE = (
    "A mean over fewer folds can't be read against the others, as folds differ in how hard they are. "
    "The ranks and the bold compare two methods on the folds that both ran."
)


class Benchmark(Experiment):
    title = "The benchmark"
    marks_best = True
    figure_name: str | None = "benchmark_overview"
    tests_name = "tests_benchmark"
    is_about_paper = False
    section = Section(50, "the-benchmark", "Which method holds on other datasets")
    html = """
        <p>In each fold, one part of the subgraphs is the test, the next chooses the settings and the epoch, and the
        others train. Auto and ISNN+ are this project's own. Auto combines models that each see one side of a subgraph:
        which nodes it has, where it lies, its features, its shape and its border. The majority class is a guess that
        sees nothing.</p>
        {{ show("benchmark") }} {{ figure("benchmark_overview", folded=is_about_paper) }}
        {{ show("tests_benchmark", folded=is_about_paper) }}
        {% if study.plan.run_datasets.values() | selectattr("origin", "eq", "benchmark") | list %}
          <p class="note">PPI-BP and Diseases have sets of genes in the human interactome, TCGA the mutated genes of
          tumours, and Cirrhosis the species in stool samples. DocRED has relations between entities, and Wikispeedia
          the articles that a player visited. The sites of TCGA and the targets of Wikispeedia are held out whole. With
          several labels, each method has the threshold that is best on validation. Density, cut ratio, coreness and
          component are synthetic datasets, whose labels follow from one measure of a subgraph. Auto is given many such
          measures, these among them, so those datasets are easy for it. Auto was designed on training rows of these
          datasets, which recur in the folds, so its scores may be optimistic. The same holds for the rivals' published
          settings. The project's <code>docs/benchmark.md</code> credits each dataset's authors, and gives the source
          of each setting.</p>
        {% endif %}
    """
    summary = {  # noqa: RUF012
        ADVICE: """
            {% set advice = experiment.is_shown and experiment.advice() %}
            {% if advice %}
              {% set best, second = advice.best, advice.second %}
              <p><strong>{{ best.label }}, {{ advice.whose }},
              ranks first of {{ advice.methods }} on {{ advice.datasets | counted(best.kind ~ " dataset") }}.</strong>
              {% if advice.leads %}
                Its lead over a dataset's best other method runs from {{ advice.leads | min | signed }} to
                {{ advice.leads | max | signed }}, and it is significantly ahead of all on
                {{ advice.clear_on or "none" }} of them.
              {% endif %}
              {% if advice.is_ours and advice.has_known_datasets %}
                It was designed on these datasets, so its scores may be optimistic.
              {% endif %}
              {% if advice.is_outdated %} These runs are of an earlier version of it. {% endif %}
              {% if advice.is_timed %}
                It takes {{ "%.1f" % best.total_seconds }} s for one fold of
                {{ experiment.timed_datasets | listed }}{{ " together" if experiment.timed_datasets[1:] }},
                where {{ second.label }}, which ranks
                second, takes {{ "%.1f" % second.total_seconds }} s.
              {% else %}
                {{ second.label }} ranks second.
              {% endif %}
              {% for isnn in advice.isnn %}
                ISNN is number {{ isnn.place }}{{ ", and takes %.1f s" % isnn.total_seconds if isnn.has_time }}.
              {% endfor %}
              <a href="#the-benchmark">Details</a></p>
            {% endif %}
        """
    }
    added_designs = ()  # type: ignore[assignment]

    @cached_property
    def board(self) -> pd.DataFrame:
        """The micro-F1 of each method on each dataset, with the real datasets first and then the best mean rank."""
        kinds = {name: "synthetic" if one.is_synthetic else "real" for name, one in self.study.plan.datasets.items()}
        board = in_order(self.study.scores.query("metric == 'micro_f1' and is_run"), "experiment", [self.name])
        board = board.assign(kind=board["dataset"].map(kinds)).sort_values(["kind", "cell"])
        board["column"] = board.groupby("dataset", sort=False).ngroup()
        board["is_best"] = self.is_best(board)

        board["rank"] = board["cell"].map(self._ranks(board)).astype(float)
        board["mean_rank"] = board.groupby(["kind", "method"])["rank"].transform("mean")
        on_first_kind = board.drop_duplicates("method").set_index("method")["mean_rank"]
        board["main_rank"] = board["method"].map(on_first_kind)

        board["seconds_per_fold"] = board["cell"].map(self._seconds_per_fold(board)).astype(float)
        timed_methods = board.groupby("dataset")["seconds_per_fold"].transform("count")
        board["is_timed"] = (timed_methods == timed_methods.max()) & (timed_methods > 0)
        seconds = board[board["is_timed"]].groupby("method")["seconds_per_fold"]
        board["total_seconds"] = board["method"].map(seconds.agg(lambda own: own.sum(skipna=False))).astype(float)
        return board.sort_values(["column", "main_rank"])

    def _ranks(self, board: pd.DataFrame) -> dict[int, float]:
        """Return each cell's rank on its dataset. A method needs a fair score on all datasets of that kind."""
        is_fair = (board["n"] > 0) & ~board["uses_held_out_labels"]
        is_ranked = is_fair.groupby([board["kind"], board["method"]]).transform("all")
        ranks: dict[int, float] = {}
        for _, rivals in board[is_ranked].groupby("dataset"):
            leads = self.study.leads(rivals)
            # Scores that print alike share their ranks. Each is level with itself.
            behind, level = (leads < 0).sum(axis="columns"), (leads == 0).sum(axis="columns")
            ranks |= (behind + (level + 1) / 2).to_dict()
        return ranks

    def _seconds_per_fold(self, board: pd.DataFrame) -> pd.Series:
        """Return each cell's mean processor time, or else its time on the clock, on its dataset's usual machine."""
        runs = self.study.runs_behind(board)
        runs = runs[runs["machine"] == runs.groupby("dataset")["machine"].transform(usual_machine)]
        return runs["cpu_seconds"].fillna(runs["seconds"]).groupby(runs["cell"]).mean()

    @property
    def timed_datasets(self) -> list[str]:
        return list(self.board.loc[self.board["is_timed"], "dataset_label"].unique())

    @cached_property
    def _methods(self) -> list[str]:
        return list(self.study.planned_cells(self.name)["method"].unique())

    @cached_property
    def subjects(self) -> list[str]:
        """The methods that the user added or, with none, `auto`. They are never chosen by their scores."""
        added = [name for name in self._methods if name not in catalog()]
        return added or [name for name in self._methods if name == "auto"]

    @cached_property
    def designs(self) -> Sequence[Design]:  # type: ignore[override]
        """Holm's correction is over one subject's rivals on one dataset."""
        pairs = ([(subject, rival) for rival in self._methods if rival != subject] for subject in self.subjects)
        return [Design("", [self.name], own) for own in pairs]

    def advice(self) -> dict[str, Any] | None:
        """Say which method ranks first, whose it is and what it costs, and how clear its lead is if it was tested."""
        ranked = self.board.drop_duplicates("method").dropna(subset="main_rank")
        if len(ranked) < 2:
            return None
        ranked = ranked.assign(place=range(1, len(ranked) + 1), has_time=ranked["total_seconds"].notna())
        best, second = ranked.head(2).itertuples()
        datasets = self.board.loc[self.board["kind"] == best.kind, "dataset"].unique()
        tested = [one.pairs for one in self.families if one.dataset in datasets and one.telling_pair]
        tested = [pairs for pairs in tested if pairs["first_method"].iloc[0] == best.method]
        return {
            "best": best,
            "second": second,
            "isnn": list(ranked.iloc[2:].query("method == 'isnn'").itertuples()),
            "methods": len(ranked),
            "datasets": len(datasets),
            "whose": whose(best.method),
            "is_ours": best.method in OUR_METHODS,
            "has_known_datasets": any(self.study.plan.datasets[name].origin == "benchmark" for name in datasets),
            "is_outdated": best.records[0].method_version != self.study.plan.methods[best.method].version,
            "is_timed": best.has_time and second.has_time,
            "leads": [pairs["difference"].min() for pairs in tested],
            "clear_on": sum(((pairs["holm_p"] < LEVEL) & (pairs["difference"] > 0)).all() for pairs in tested),
        }

    def scores(self) -> pd.DataFrame:
        return in_order(super().scores().query("is_run"), "metric", self.settings.metrics)

    def csv(self) -> pd.DataFrame:
        scores = self.scores().merge(self.board[["cell", "mean_rank", "seconds_per_fold", "kind"]])
        scores["mean_rank"] = scores["mean_rank"].where(scores["metric"] == "micro_f1")
        return scores[[*SCORE_COLUMNS, "mean_rank", "seconds_per_fold", "kind"]]

    def table(self) -> Table:
        board, folds = self.board, self.study.config.folds
        ranks = board.assign(dataset="", dataset_label="Rank, " + board["kind"], entry=_texts(board["mean_rank"]))
        seconds = board.assign(dataset="", dataset_label="Seconds", entry=_texts(board["total_seconds"]))
        entries = [ranks, board.assign(entry=[_score_entry(row, folds) for row in board.itertuples()])]
        notes = self.notes(board)
        if board["n"].between(1, folds - 1).any():
            notes.append(_FEWER_FOLDS_NOTE)
        if board["total_seconds"].notna().any():
            entries.insert(1, seconds)
            notes.append(_SECONDS_NOTE.format(listed(self.timed_datasets)))
        return table_of(
            self.heading,
            f"Test micro-F1, as the mean ± the sample standard deviation over {folds} folds that all methods share. "
            "Real and synthetic datasets have mean ranks of their own.",
            spread(pd.concat(entries), ["method", "label"], ["dataset", "dataset_label"], "Method"),
            self.csv(),
            notes,
        )

    def tests_table(self) -> Table:
        pairs = in_order(pairs_of(self.families), "second_method", self.board["method"].unique())
        pairs = in_order(pairs, "dataset", self.board["dataset"].unique()).dropna(subset="difference")
        pairs["group"] = [f"The lead of {label}" if self.subjects[1:] else "" for label in pairs["first_label"]]
        pairs["entry"] = list(map(_test_entry, pairs.itertuples()))
        return table_of(
            f"Paired tests: {listed(list(pairs['first_label'].unique())) or 'a method'} against each other method",
            "The lead in test micro-F1, on the folds or seeds that both methods ran. The tests have Nadeau and "
            "Bengio's correction where training sets overlap, and Holm's within each dataset. A difference with "
            f"p < {LEVEL} is in bold.",
            spread(pairs, ["group", "second_method", "second_label"], ["dataset", "first_dataset_label"], "Against"),
            tests_csv(pairs),
            [*self.study.warnings_on(self.board["dataset"]), *protocol_of(self.board)],
        )

    def figure(self) -> Chart:
        scored = self.board.query("n > 0")
        gaps = {cell: gap for _, own in scored.groupby("dataset") for cell, gap in self.study.leads(own).max().items()}
        scored = scored.assign(gap_to_best=scored["cell"].map(gaps), entry=100 * scored["cell"].map(gaps))
        grid = spread(scored, ["method", "label"], ["dataset", "dataset_label"], "").set_index("")
        panels: list[Panel] = [Heatmap(grid, "Hundredths behind the best", palest=_WIDEST_GAP, darkest=0)]
        ranked = scored.drop_duplicates("method").dropna(subset=["main_rank", "total_seconds"])
        points = ranked.assign(title="Rank against time", seconds=ranked["total_seconds"].clip(lower=0.01))
        rank = f"Mean rank on {self.board['kind'].iloc[0]} data (1 is best)"
        axes = ("seconds", "Seconds, as in the table"), ("main_rank", rank)
        limits = (scored["method"].nunique() + 0.5, 0.4)
        panels += line_panels(points, "title", *axes, log_x=True, y_limits=limits, has_legend=False)
        csv = scored.sort_values("cell")[["dataset", "method", "mean", "main_rank", "total_seconds", "gap_to_best"]]
        return figure_of(
            "Every method on every dataset",
            "How far each method is behind a dataset's best, in hundredths of test micro-F1, on the folds that "
            "both ran.",
            panels,
            csv.rename(columns={"main_rank": "mean_rank"}),
            height=3.2,
        )


def _texts(numbers: pd.Series) -> pd.Series:
    return numbers.map("{:,.1f}".format, na_action="ignore")


def _score_entry(row: Any, folds: int) -> Entry:
    if not row.n:
        return entry(row.status, link=row.link)
    deviation = f"± {number(row.sd)}" if row.n > 1 else ""
    fewer = counted(row.n, "fold") if row.n < folds else ""
    lost = row.status if row.status != "ok" else ""
    return entry(number(row.mean), deviation, fewer, lost, best=row.is_best, link=row.link)


def _test_entry(pair: Any) -> Entry:
    p = "too few runs"
    if pair.test:
        p = "p < 0.001" if pair.holm_p < 0.001 else f"p = {pair.holm_p:.3f}"
    features = "other features" if pair.same_features is False else ""
    return entry(signed(pair.difference), p, features, best=pair.holm_p < LEVEL, link=f"runs.html#{pair.anchor}")

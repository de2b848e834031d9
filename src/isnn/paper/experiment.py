"""What an experiment shows. Its file in experiments/ has a subclass of this, and one with no file is shown as it is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from isnn.methods.registry import catalog
from isnn.paper.claims import Claim, Parts
from isnn.paper.figures import figure_of, line_panels
from isnn.paper.paired_tables import tests_table
from isnn.paper.pairs import IN_FOLDS, ON_SPLIT, Design, Family
from isnn.paper.protocol import protocol_of
from isnn.paper.studies import Studies
from isnn.paper.study import LEAK_MARK, METRICS, in_order, machine_of
from isnn.paper.tables import SCORE_COLUMNS, score_grid, table_of
from isnn.render.chart import Chart, Panels
from isnn.render.table import Table
from isnn.render.text import listed
from isnn.study import config
from isnn.study.methods import parameter_text, value_text, values_text

# Positive values that span this factor are drawn on a logarithmic axis.
_WIDE_RANGE = 50
_BEST_NOTE = "The best mean is in bold unless it is tied. That is no test of significance."
_PUBLISHED_NOTE = "A published score is reproduced if it is inside our 95% interval. “Higher” means that ours is."
LEAK_NOTE = (
    f"{LEAK_MARK} Builds its graph from validation and test labels. It is not a fair score, and is never ranked."
)


REPRODUCES = "What reproduces?"
SOURCE_OF_SCORE = "Where does ISNN's score come from?"
RANGE = "How far does ISNN see?"
ADVICE = "Which method should I use?"
QUESTIONS = (REPRODUCES, SOURCE_OF_SCORE, RANGE, ADVICE)
"""The first screen answers these."""


class Section(NamedTuple):
    """A part of the page. It is there if one of its experiments is."""

    place: int
    anchor: str
    title: str
    introduction: str = ""


PAPERS_TABLES = Section(
    20,
    "the-tables",
    "The paper's tables",
    "These are on each dataset's fixed split, and a table whose own dataset was not run has the first one that was. "
    "A score's 95% interval allows for the seeds and for the choice of test subgraphs. That second part is shared by "
    "all methods, so the claims' paired tests compare them better than these intervals do.",
)
OUR_COMPARISON = Section(
    30,
    "our-comparison",
    "Our own comparison",
    "We add four methods that the paper does not have. Membership is a linear classifier on which nodes a subgraph "
    "has, and ignores the graph. WLKS compares subgraphs by counts of their nodes' neighbourhood patterns, and S2N "
    "turns each subgraph into one node of a small graph; both are by Kim and Oh. ISNN+ is this project's own implicit "
    "model, with exact fixed points and a convex loss.",
)
OTHER_EXPERIMENTS = Section(40, "other-experiments", "Other experiments")


class Experiment:
    """A subclass sets the attributes that differ, and overrides the methods that do."""

    title = ""
    """That of its table, unless the config gives one."""
    paper_table: int | None = None
    remarks: Sequence[str] = ()
    """These stand below its table."""
    marks_best = False
    claims: Sequence[type[Claim]] = ()
    figure_name: str | None = None
    """The name of what `figure` draws. A sweep has a curve besides, under the experiment's own name."""
    designs: Sequence[Design] = ()
    """Paired tests that belong to no claim."""
    tests_name = ""
    tests_title = ""

    section: Section | None = OTHER_EXPERIMENTS
    """An experiment with none is shown by a claim."""
    html = "{{ show(experiment.name, folded=experiment.is_folded) }} {{ figure(experiment.name, titled=false) }}"
    """A template of its part of that section."""
    is_folded = False
    summary: Mapping[str, str] = {}
    """Templates of its parts of the answers to some `QUESTIONS`. They are filled in whether or not it is run."""
    appendix = ""
    """So is this template of its part of the appendix."""
    compares_methods = False
    """Whether it ranks methods on each dataset's own split. If so, all of the appendix shows its runs."""
    in_appendix: Sequence[str] = ()
    """Otherwise, these parts of the appendix do."""
    is_about_paper = True
    """A report of experiments that are not has no claims and no appendix."""
    has_runs = True
    """One that has none has no config either."""
    describes_data = False

    def __init__(self, name: str, studies: Studies) -> None:
        self.name = name
        self.studies = studies
        self.study = studies.of(name)
        self.made_claims = {claim.name: claim(studies) for claim in self.claims}

    @property
    def settings(self) -> config.Experiment:
        return self.study.config.experiment_settings[self.name]

    @property
    def is_shown(self) -> bool:
        return self.describes_data or self.name in self.study.plan.cells

    @property
    def is_on_page(self) -> bool:
        return self.is_shown

    def parts(self) -> Parts:
        """Return the tables and figures that need no other experiment's runs. Its target makes these."""
        parts: Parts = {f"tables/{self.name}": self.table}
        if self.settings.sweep:
            parts[f"figures/{self.name}"] = self.curve
        if self.has_figure:
            parts[f"figures/{self.figure_name}"] = self.figure
        if self.is_tested:
            parts[f"tables/{self.tests_name}"] = self.tests_table
        if self.added_designs:
            parts[f"tables/tests_added_{self.name}"] = self.added_tests_table
        for claim in self.made_claims.values():
            if set(claim.experiments) == {self.name}:
                parts |= claim.parts()
        return parts

    def joint_parts(self) -> Parts:
        """Return those that draw on other experiments too. The report makes these, even if this one is not run."""
        joint = (claim for claim in self.made_claims.values() if set(claim.experiments) != {self.name})
        return {path: make for claim in joint for path, make in claim.parts().items()}

    @property
    def has_figure(self) -> bool:
        return self.figure_name is not None

    def figure(self) -> Chart:
        raise NotImplementedError

    @cached_property
    def is_tested(self) -> bool:
        return any(design.planned_datasets(self.study) for design in self.designs)

    @cached_property
    def families(self) -> Sequence[Family]:
        return [family for design in self.designs for family in design.tested(self.study)]

    def tests_table(self) -> Table:
        return tests_table(self.studies, self.tests_title, self.families)

    @cached_property
    def added_designs(self) -> list[Design]:
        """Each method that the user added is tested against every other fair one of the table, in its first metric."""
        if self.name not in self.study.plan.cells or not self.settings.open:
            return []
        metric = self.settings.metrics[0]
        cells = self.study.planned_cells(self.name).query("not uses_held_out_labels")
        methods = list(cells["method"].unique()) if metric != "seconds" and not self.settings.sweep else []
        title = IN_FOLDS if self.settings.cross_validated else ON_SPLIT
        designs = []
        for added in (method for method in methods if method not in catalog() and len(methods) > 1):
            pairs = [(added, rival) for rival in methods if rival != added]
            designs.append(
                Design(f"{title}: {self.study.plan.methods[added].label}", [self.name], pairs, metric=metric)
            )
        return designs

    @cached_property
    def added_families(self) -> list[Family]:
        return [family for design in self.added_designs for family in design.tested(self.study)]

    def added_tests_table(self) -> Table:
        return tests_table(self.studies, f"your methods against the others ({self.heading})", self.added_families)

    def scores(self) -> pd.DataFrame:
        """Return the scores of its cells in its own metrics, whether or not they are run."""
        scores = self.study.scores[self.study.scores["experiment"] == self.name]
        return in_order(scores, "metric", self.settings.metrics).sort_values("cell", kind="stable")

    def shown(self) -> pd.DataFrame:
        """Return the scores that its table shows, each with the `group` and the `label` of its row."""
        # Micro-F1 on shuffled labels follows the sizes of the classes, and says nothing.
        scores = self.scores().query("is_run and not (shuffled and metric == 'micro_f1')")
        scores = scores.assign(is_best=self.is_best(scores))
        if self.settings.sweep:
            return scores.assign(group=scores["method_label"], label=scores["swept"].map(values_text))
        return scores.assign(group="")

    def csv(self) -> pd.DataFrame:
        scores = self.scores()
        swept = self._swept(scores).drop(columns="gamma", errors="ignore")
        return pd.concat([scores[SCORE_COLUMNS], swept], axis="columns")

    def _swept(self, scores: pd.DataFrame) -> pd.DataFrame:
        return pd.DataFrame(list(scores["swept"]), scores.index, list(self.settings.sweep), dtype=object)

    def table(self) -> Table:
        """A dataset that was not run is left out, but keeps its rows in the CSV file."""
        shown = self.shown()
        has_one_measure = len(shown[["metric", "shuffled"]].drop_duplicates()) == 1
        grid = score_grid(shown, self.row_heading, datasets_across=has_one_measure and not self.settings.extra_rows)
        table = table_of(self.heading, self.caption(shown), grid, self.csv(), self.notes(shown))
        return replace(table, paper_number=self.paper_table)

    @property
    def heading(self) -> str:
        return self.settings.title or self.title or f"The experiment {self.name}"

    @property
    def row_heading(self) -> str:
        return "Setting" if self.settings.sweep else "Method"

    def caption(self, shown: pd.DataFrame) -> str:
        settings = self.settings
        if settings.metrics != ["seconds"]:
            measure = f"{listed([METRICS[metric] for metric in settings.metrics])} on the test subgraphs"
        elif settings.timed:
            measure = f"Seconds for exactly {self.study.epochs_of(self.name):,} epochs, validation included"
        else:
            measure = "Seconds for a run"
        runs = "all runs in the folds, which all methods share" if settings.cross_validated else "seeds"
        datasets = listed(list(shown["dataset_label"].unique()))
        counts = " or ".join(map(str, sorted(shown["expected"].unique())))
        return (
            f"{measure}, as the mean ± the sample standard deviation over {runs}. On {datasets}. "
            f"Runs in a cell: {counts}."
        )

    def notes(self, shown: pd.DataFrame) -> list[str]:
        notes = self.study.warnings_on(shown["dataset"])
        if shown["is_best"].any():
            notes.append(_BEST_NOTE)
        if shown["off_by"].notna().any():
            notes.append(_PUBLISHED_NOTE)
        if (shown["published_plus_minus"] > 0).any():
            notes.append("A published figure has the paper's ± in brackets, which for a score is a standard error.")
        if shown["uses_held_out_labels"].any():
            notes.append(LEAK_NOTE)
        return [*notes, *self.remarks, *protocol_of(shown), *self._machines(shown)]

    def _machines(self, shown: pd.DataFrame) -> list[str]:
        """Name the hardware of a table's times. All of one dataset's are from the same."""
        times = shown.query("metric == 'seconds' and n > 0")
        machines = times["records"].map(lambda records: machine_of(records[0]))
        datasets = times["dataset_label"].groupby(machines, sort=False).unique()
        notes = [f"The times on {listed(list(labels))} are from {machine}." for machine, labels in datasets.items()]
        return [*notes, "So times can't be compared between those datasets."] if len(notes) > 1 else notes

    def is_best(self, scores: pd.DataFrame) -> pd.Series:
        """A score is marked only if it prints better than every rival. One that uses held-out labels is no rival."""
        is_best = pd.Series(False, scores.index)
        if self.marks_best:
            for _, rivals in scores.query("n > 0 and not uses_held_out_labels").groupby(["dataset", "metric"]):
                wins = rivals["cell"].map((self.study.leads(rivals) > 0).sum(axis="columns"))
                is_best[rivals.index] = (wins > 0) & (wins == len(rivals) - 1)
        return is_best

    def curve(self) -> Panels:
        """Draw a sweep's first metric against its first parameter, with a line for each method and other value."""
        parameter, *others = self.settings.sweep
        metric = self.settings.metrics[0]
        scores = self.study.finished(self.name, metric=metric)
        swept = self._swept(scores)
        labels = [
            ", ".join([row.method_label, *(values_text({name: row.swept[name]}) for name in others)])
            for row in scores.itertuples()
        ]
        points = scores.assign(label=labels, x=swept[parameter].infer_objects(), band=scores["sd"])
        is_wide = False
        if points["x"].dtype.kind in "if":
            points = points.sort_values("x", kind="stable")
            is_wide = 0 < _WIDE_RANGE * points["x"].min() <= points["x"].max()
        else:
            points["x"] = points["x"].map(value_text)
        measure = METRICS[metric] if metric == "seconds" else f"Test {METRICS[metric]}"
        panels = line_panels(
            points, "dataset_title", ("x", parameter_text(parameter)), ("mean", measure), log_x=is_wide
        )
        caption = "The mean over the runs, with a band of one standard deviation."
        csv = pd.concat([scores[["dataset", "method"]], swept, scores[["mean", "sd"]]], axis="columns")
        return figure_of(self.heading, " ".join([caption, *self.study.warnings_on(scores["dataset"])]), panels, csv)

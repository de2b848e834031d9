"""Table 5: the time of training, and the claim that ISNN adds little."""

from isnn.paper.claims import NOT_RUN, Claim, Judgement
from isnn.paper.experiment import PAPERS_TABLES, Experiment
from isnn.paper.figures import scores_plot
from isnn.paper.study import OTHER_HARDWARE
from isnn.render.chart import Chart
from isnn.stats.verdicts import TIME_FACTOR, Effect, Reproduced

FEWEST_RUNS = 5


class Time(Claim):
    name = "time"
    text = "ISNN adds little time"
    terms = f"""This holds if ISNN takes at most {TIME_FACTOR} times as long as the fastest other method of the paper's
        Table 5. A verdict takes {FEWEST_RUNS} runs of each method."""
    evidence = """
        {% for row in ratios %}
          On {{ row.dataset_title }}, ISNN takes {{ "%.2f" % row.ratio }} times as long as {{ row.method_label }}, the
          fastest of the others.
        {% endfor %}
        {% if ratios %} That rests on {{ fewest | counted("run") }} a method, on the fixed split. {% endif %}
        {% if is_on_other_hardware %}
          Some methods were timed on other hardware than the rest, so they can't be compared.
        {% elif is_lacking %}
          Some methods were not timed.
        {% endif %}
    """
    experiments = ("table5",)

    def against_published(self) -> tuple[Reproduced, str]:
        why = "The paper's times are for its own code on an NVIDIA A30 GPU, and ours are for our implementations."
        return "not comparable", why

    def judge(self) -> Judgement:
        """A run on other hardware than most of its dataset's has no time, so it can only leave the claim undecided."""
        timed = self.study.by_method("table5", metric="seconds")
        isnn = timed.query("method == 'isnn'").set_index("dataset")["mean"]
        fastest = timed.loc[timed.query("method != 'isnn'").groupby("dataset", sort=False)["mean"].idxmin()]
        ratios = fastest.assign(ratio=isnn.reindex(fastest["dataset"]).to_numpy() / fastest["mean"]).dropna(
            subset="ratio"
        )
        cells = self.study.scores.query("experiment == 'table5' and metric == 'seconds'")
        lacking = cells[cells.groupby("dataset")["is_run"].transform("any")].query("n == 0")
        is_on_other_hardware = any(OTHER_HARDWARE in status for status in lacking["status"])

        effect: Effect = "undecided"
        if ratios.empty and not is_on_other_hardware:
            return NOT_RUN
        if not ratios.empty and timed["n"].min() >= FEWEST_RUNS:
            if ratios["ratio"].max() > TIME_FACTOR:
                effect = "reversed"
            elif lacking.empty:
                effect = "holds"
        return effect, {
            "ratios": list(ratios.itertuples()),
            "fewest": timed["n"].min(),
            "is_on_other_hardware": is_on_other_hardware,
            "is_lacking": not lacking.empty,
        }

    def figure(self) -> Chart:
        epochs = self.study.epochs_of("table5")
        caption = f"Seconds for {epochs:,} epochs. Where there are several runs, the line is a 95% interval."
        return scores_plot(
            f"The claim: {self.text}", caption, "Seconds", self.study.by_method("table5", metric="seconds")
        )


class Table5(Experiment):
    title = "Training time"
    paper_table = 5
    remarks = ("The published times are for 1,500 epochs on an NVIDIA A30 GPU.",)
    marks_best = True
    claims = (Time,)
    section = PAPERS_TABLES
    in_appendix = ("convergence",)

"""The paper's methods and four others in cross-validation. It sharpens verdicts, and tests ISNN+."""

from isnn.paper.experiment import OUR_COMPARISON, Experiment
from isnn.paper.figures import scores_plot
from isnn.paper.pairs import IN_FOLDS, Design
from isnn.render.chart import Chart

_RIVALS = ("membership", "wlks", "s2n", "glass", "ssnp", "isnn")


class CrossValidation(Experiment):
    title = "Cross-validation"
    marks_best = True
    figure_name = "comparison"
    designs = (Design(IN_FOLDS, ["cv"], [("isnn_plus", rival) for rival in _RIVALS]),)
    tests_name = "tests_plus"
    tests_title = "ISNN+ against its rivals"
    section = OUR_COMPARISON
    in_appendix = ("settings",)
    html = """
        <p>Cross-validation tests every labelled subgraph, so it compares methods better than the fixed split does.
        {% if "benchmark" in tables %}
          For the choice of a method, go by <a href="#the-benchmark">the benchmark</a>, which has more datasets, and
          more methods on these folds.
        {% endif %}
        {% if "paper" in kinds %}
          ISNN+ was designed on PPI-BP's training and validation rows, which recur in the folds, so its score there may
          be optimistic, as may those of the baselines with their published settings. A kernel ridge model that is
          related to ISNN+ had been scored on the test split too.
        {% endif %}
        </p>
        {{ figure("comparison", folded=true) }} {{ show("cv", folded=true) }} {{ show("tests_plus", folded=true) }}
    """

    def figure(self) -> Chart:
        scores = self.study.by_method("cv").query("not uses_held_out_labels")
        ranked = scores.sort_values(["dataset_number", "mean"], ascending=[True, False])
        caption = "Mean test micro-F1 over the folds, with 95% intervals. The paired tests compare two methods."
        return scores_plot("The cross-validated scores, ranked", caption, "Test micro-F1", ranked)

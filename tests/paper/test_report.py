"""From records to tables, figures and the page. The records here are made up, to have known answers."""

import re

import numpy as np
import pytest
import scipy.stats
from helpers import ROOT, assert_latex_fits, read_csv
from report_helpers import first_screen, made_up_input, pages_of, without
from sklearn.metrics import confusion_matrix

from isnn.paper.appendix import confusion
from isnn.paper.outputs import experiment_outputs, report_outputs, reported
from isnn.paper.report import Report
from isnn.paper.study import median_curves
from isnn.paper.verdict_tables import claims_of
from isnn.render.drawing import draw
from isnn.render.panels import short_names
from isnn.render.table import Entry, Table

HOSTILE = r"<script>x</script> & 5% $\frac{_^}$ #~ [1] 蛋白质 café"
SCORES = {"isnn": [0.6, 0.62, 0.7], "glass": [0.63, None, 0.63], "isnn_released": [0.9] * 3}


@pytest.fixture(scope="module")
def report():
    source = made_up_input(
        lambda job, seed: SCORES.get(job.method.name, [0.3, 0.4, 0.5])[seed % 3],
        seconds=lambda job: 1 if job.method.name == "ssnp" else 2,
        classes=("$_$", HOSTILE, "_c"),
        method_settings={"soft_ignn": {"label": HOSTILE}},
        dataset_settings={"ppi_bp": {"label": HOSTILE}},
        experiment_settings={"table2": {"methods": ["soft_ignn", "ignn_plain", "glass", "isnn", "isnn_released"]}},
    )
    return Report(source)


@pytest.fixture(scope="module")
def page(report, tmp_path_factory):
    return report.write(tmp_path_factory.mktemp("report"))


@pytest.fixture(scope="module")
def folder(page):
    return page.with_name("tables")


@pytest.mark.parametrize("methods", [["isnn"], ["mlp", "soft_ignn", "ignn_plain"], ["membership"]])
def test_the_workflow_expects_exactly_the_tables_and_figures_that_have_something_to_show(methods):
    source = made_up_input(lambda job, seed: 0.5, 12, methods=methods)
    report, plan = Report(source), source.plan
    expected = [*report_outputs(plan), *(part for name in reported(plan) for part in experiment_outputs(plan, name))]
    made = [*(f"tables/{name}" for name in report.tables), *(f"figures/{name}" for name in report.figures)]
    assert sorted(made) == sorted(expected)
    # With `membership` alone, no claim has a verdict.
    assert all(table.rows for table in report.tables.values() if table.name != "claims")
    # The made-up records have no map of embeddings.
    assert all(chart.csv_rows for chart in report.figures.values() if chart.name != "embeddings")


@pytest.mark.parametrize("finished_seeds", [0, 1])
@pytest.mark.parametrize(
    "options", [{"floor_datasets": "em_user"}, {"preset": "field", "tune": False, "datasets": "density"}]
)
def test_every_experiment_is_shown_before_its_runs_have_finished(tmp_path, monkeypatch, options, finished_seeds):
    if "preset" in options:
        options = options | {"experiments": "benchmark,field"}
    source = without(made_up_input(lambda job, seed: 0.5, 12, **options), lambda record: record.seed >= finished_seeds)
    report = Report(source)
    assert "Not finished" in pages_of(report, tmp_path, monkeypatch)
    assert report.tables.keys() >= source.plan.cells.keys()
    assert '<td colspan="3">missing</td>' in (tmp_path / "runs.html").read_text()
    assert {one.verdict for claim in claims_of(report.experiments) for one in claim.judgements} <= {"can't tell"}


def test_a_sweep_of_two_parameters_has_a_column_for_each_and_a_line_for_each_value_of_the_second(tmp_path, monkeypatch):
    sweep = {"methods": "glass", "sweep": {"layers": [3, 1, 2], "pooling": ["sum", "mean"]}, "title": HOSTILE}
    source = made_up_input(
        lambda job, seed: job.params["layers"] / 10 + 0.5 * (job.params["pooling"] == "mean"),
        experiments="depth",
        experiment_settings={"depth": sweep},
    )
    report = Report(source)
    lines = draw(report.figures["depth"]).axes[0].lines
    assert [line.get_label() for line in lines] == ["GLASS, pooling = sum", "GLASS, pooling = mean"]
    np.testing.assert_allclose(lines[1].get_xydata(), [[1, 0.6], [2, 0.7], [3, 0.8]])
    page = pages_of(report, tmp_path, monkeypatch)
    report.tables["depth"].write(tmp_path / "tables")
    assert "layers = 3, pooling = mean" in page and 'id="figure-depth"' in page and "<script" not in page
    rows = [row for row in read_csv(tmp_path / "tables/depth.csv") if row["dataset"] == "ppi_bp"]
    assert [(row["layers"], row["pooling"], row["n"]) for row in rows[:2]] == [("3", "sum", "3"), ("3", "mean", "3")]


def test_statistics_match_scipy_and_leave_diverged_runs_out(folder):
    rows = {(row["dataset"], row["method"]): row for row in read_csv(folder / "table2.csv")}
    isnn, glass, scores = rows["ppi_bp", "isnn"], rows["ppi_bp", "glass"], SCORES["isnn"]
    expected = [0.64, scipy.stats.tstd(scores), 0.731]
    assert [float(isnn[key]) for key in ("mean", "sd", "published")] == pytest.approx(expected)
    # GLASS's seeds agree, and 63 of 100 subgraphs still leave this much open.
    wilson = scipy.stats.binomtest(63, 100).proportion_ci(method="wilson")
    assert (float(glass["ci_low"]), float(glass["ci_high"])) == pytest.approx(wilson, abs=0.003)
    assert (glass["n"], glass["mean"], glass["status"]) == ("2", "0.63", "1 diverged")
    assert [rows["em_user", "isnn"][key] for key in ("n", "mean", "published", "status")] == [
        "0",
        "",
        "0.914",
        "not run",
    ]
    assert rows["ppi_bp", "ignn_plain"]["solver_misses"] == "3"


def test_every_published_number_has_its_place(folder):
    for row in read_csv(ROOT / "src/isnn/paper/published.csv"):
        if row["experiment"] != "table2":  # this report's Table 2 has other rows
            keys = ("dataset", "method", "metric")
            (found,) = (
                one
                for one in read_csv(folder / f"{row['experiment']}.csv")
                if all(one[key] == row[key] for key in keys) and float(one["gamma"] or 0) == float(row["gamma"] or 0)
            )
            assert float(found["published"]) == float(row["value"])


def test_the_released_variant_is_marked_and_never_ranked(report, folder):
    def best(name):
        return [label for label, entries in report.tables[name].rows if any(entry.best for entry in entries)]

    assert (best("table2"), best("table5"), best("audit")) == (["ISNN"], ["SSNP"], [])
    assert not report.figures["headline"].dots[0].leaks
    assert not any(dot.leaks for dot in report.figures["comparison"].dots)
    latex = (folder / "table2.tex").read_text()
    assert r"\textbf{0.640" in latex and "never ranked" in latex
    assert "standard deviation" in latex and "standard error" in latex
    for row in read_csv(folder / "audit.csv"):
        assert (row["uses_held_out_labels"] == "True") == (row["method"] in ("isnn_released", "isnn_all_labels"))
        assert bool(row["published"]) == (row["method"] == "isnn" and row["shuffled"] == "False")


@pytest.mark.parametrize(
    ("winner", "sentence"),
    [
        ("isnn", "ISNN is the paper's own method."),
        ("glass", "GLASS is one of the paper's baselines."),
        ("mine", "mine is your own method."),
    ],
)
def test_the_summary_says_whose_the_best_method_is(tmp_path, monkeypatch, winner, sentence):
    source = made_up_input(
        lambda job, seed: 0.8 if job.method.name == winner else 0.5,
        experiments="table2",
        method_settings={"mine": {"base": "mlp"}},
        experiment_settings={"table2": {"methods": ["isnn", "glass", "mine"]}},
    )
    assert sentence in first_screen(pages_of(Report(source), tmp_path, monkeypatch))


def test_equal_scores_are_not_marked_as_best():
    tables = Report(made_up_input(lambda job, seed: 0.5, experiments="table2,table5")).tables
    assert not any(entry.best for table in tables.values() for _, entries in table.rows for entry in entries)


def test_the_pages_keep_names_as_text_and_say_once_what_was_not_run(page):
    for text in (page.read_text(), page.with_name("runs.html").read_text()):
        assert "<script" not in text and "&lt;script&gt;x" in text
    assert not re.search(r"<td[^>]*>not run", page.read_text())
    assert page.read_text().split('id="appendix"')[0].count("HPO-NEURO") == 1
    assert 'id="table9"' not in page.read_text()


def test_runs_csv_has_every_run_and_the_notebook_draws_from_it(page, folder):
    rows = [row for row in read_csv(folder / "runs.csv") if (row["experiment"], row["method"]) == ("table2", "glass")]
    assert [(row["status"], row["test_micro_f1"]) for row in rows] == [("ok", "0.63"), ("diverged", ""), ("ok", "0.63")]
    notebook = page.with_name("records.ipynb").read_text()
    assert "image/png" in notebook and "0.731" in notebook


def test_figure_4_draws_the_means_and_has_no_panel_for_what_was_not_run(report, page):
    (drawn,) = draw(report.figures["figure4"]).axes
    assert list(drawn.lines[0].get_xdata()) == pytest.approx([1e-4, 1e-3, 1e-2, 0.1, 1])
    assert list(drawn.lines[0].get_ydata()) == pytest.approx([0.4] * 5)
    assert page.with_name("figures").joinpath("figure4.pdf").read_bytes().startswith(b"%PDF")


def test_the_headline_puts_each_score_beside_its_own_name(report):
    (axes,) = draw(report.figures["headline"]).axes
    names = [label.get_text().rpartition(": ")[0] for label in axes.get_yticklabels()]
    points = {(names[line.get_ydata()[0]], line.get_marker()): line.get_xdata()[0] for line in axes.lines}
    found = [points["ISNN", "o"], points["ISNN", "D"], points["Eₛ from held-out labels too †", "s"]]
    assert found == pytest.approx([0.64, 0.731, 0.9])


def test_confusions_match_scikit_learn_and_curves_end_when_most_seeds_have(report):
    scores = report.studies.finished("table2").query("method == 'isnn'")
    (isnn,) = scores.itertuples()
    true, predicted = np.hstack(
        [np.argmax([one.test.labels.array, one.test.probabilities.array], 2) for one in isnn.records]
    )
    np.testing.assert_allclose(confusion(isnn.records), confusion_matrix(true, predicted, normalize="true"))
    assert median_curves(scores, ["residual"]).set_index("epoch")["median"].to_dict() == {1: 2, 2: 2}


def test_a_tables_pdf_has_the_bold_that_it_promises_and_no_pdf_has_bitmap_fonts(page, folder):
    assert b"STIXGeneral-Bold" in (folder / "table2.pdf").read_bytes()
    assert not any(b"/Type3" in path.read_bytes() for path in page.parent.glob("*/*.pdf"))
    assert r"\caption{The soft models against $\gamma$ (the paper's Figure 4)." in (
        page.with_name("figures").joinpath("figure4.tex").read_text()
    )


def test_only_a_sweeps_table_and_curve_share_a_name(report):
    shared = report.tables.keys() & report.figures.keys()
    assert shared == {one.name for one in report.experiments if one.has_runs and one.is_shown and one.settings.sweep}


def test_long_class_names_stay_apart_in_figures():
    start, end = "regulation of cell ", " of the inner membrane"
    names = short_names([f"{start}death", f"{start}growth", f"{start}A{end}", f"{start}B{end}", "蛋", "白"])
    assert len(set(names)) == 6 and max(map(len, names)) <= 24


def test_the_latex_fits_a_two_column_paper_whatever_the_names_and_however_many_datasets(folder, tmp_path):
    assert_latex_fits(folder.glob("*.tex"), tmp_path)
    paper = Report(made_up_input(lambda job, seed: 0.3 + seed / 10, 30, preset="paper", experiments="all"))
    for table in paper.tables.values():
        table.write(tmp_path / "tables")
    assert_latex_fits(tmp_path.glob("tables/*.tex"), tmp_path)
    assert "Float too large" not in (tmp_path / "all.log").read_text(errors="replace")


def test_a_table_that_is_longer_than_a_page_goes_on_under_its_groups_heading():
    rows = [("Group", []), *((f"row{number}", [Entry("1", ["a note"])]) for number in range(80))]
    floats = Table("long", "Long", "", ["Name", "Value"], rows, [], []).latex().split(r"\end{table}")[:-1]
    assert len(floats) == 3 and all(r"\emph{Group}" in one for one in floats)
    assert re.findall(r"row(\d+)", "".join(floats)) == [str(number) for number in range(80)]

"""From records to tables and the page. The records here are made up, to have known answers."""

import re
import shutil
import subprocess

import pytest
import scipy.stats
from helpers import ROOT, read_csv

from isnn.experiments.config import load_config
from isnn.experiments.plan import Plan
from isnn.report.figures import gamma_figure, write_figures
from isnn.report.page import write_page
from isnn.report.tables import all_tables, write_tables

HOSTILE = r"<script>x</script> & 5% $\frac{_^}$ #~ [1]"
SCORES = {"isnn": [0.6, 0.62, 0.7], "glass": [0.63, None, 0.63], "isnn_released": [0.9] * 3}


def record(job, score):
    hardware = {"cpu": "a CPU", "gpu": None}
    return {
        "status": "diverged" if score is None else "ok",
        "metrics": {"test": {"micro_f1": score, "auroc": score}},
        "seconds": 1 if job.method == "ssnp" else 2,
        "diagnostics": {"solver_misses": {"max": job.method == "ignn_plain"}},
        "provenance": {"commit": None, "versions": {}, "hardware": hardware, "threads": 1, "peak_memory_bytes": 1e9},
    }


@pytest.fixture(scope="module")
def bundle():
    overrides = {
        "preset": "ppi_bp",
        "seeds": 3,
        "method_settings": {"soft_ignn": {"label": HOSTILE}},
        "dataset_settings": {"ppi_bp": {"label": HOSTILE}},
        "experiment_settings": {"table2": {"methods": ["soft_ignn", "ignn_plain", "glass", "isnn", "isnn_released"]}},
    }
    plan = Plan(load_config(ROOT / "config.yaml", ROOT / "workflow/presets", overrides))
    jobs = {key: [record(job, s) for s in SCORES.get(job.method, [0.3, 0.4, 0.5])] for key, job in plan.jobs.items()}
    return plan.describe() | {"jobs": jobs, "tuning": []}


@pytest.fixture(scope="module")
def folder(bundle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    write_tables(bundle, folder)
    write_figures(bundle, folder)
    write_page(bundle, folder / "figure4.png", folder / "report.html")
    return folder


def test_statistics_match_scipy_and_leave_diverged_runs_out(folder):
    rows = {(row["dataset"], row["method"]): row for row in read_csv(folder / "table2.csv")}
    isnn, glass, scores = rows["ppi_bp", "isnn"], rows["ppi_bp", "glass"], SCORES["isnn"]
    expected = [0.64, scipy.stats.tstd(scores), *scipy.stats.ttest_1samp(scores, 0).confidence_interval(), 0.731]
    assert [float(isnn[key]) for key in ("mean", "sd", "ci_low", "ci_high", "published")] == pytest.approx(expected)
    assert (glass["n"], glass["mean"], glass["status"]) == ("2", "0.63", "1 diverged")
    assert [rows["em_user", "isnn"][key] for key in ("n", "mean", "published", "status")] == [
        "0",
        "",
        "0.914",
        "not run",
    ]
    assert rows["ppi_bp", "ignn_plain"]["solver_misses"] == "3"


def test_every_published_number_has_its_place(folder):
    for row in read_csv(ROOT / "src/isnn/report/published.csv"):
        if row["table"] != "2":  # this bundle's Table 2 has other rows
            keys = ("dataset", "method", "metric")
            (found,) = (
                one
                for one in read_csv(folder / f"table{row['table']}.csv")
                if all(one[key] == row[key] for key in keys) and float(one["gamma"] or 0) == float(row["gamma"] or 0)
            )
            assert float(found["published"]) == float(row["value"])


def test_the_released_variant_is_marked_and_never_ranked(bundle, folder):
    tables = all_tables(bundle)
    ranks = {label: entries[0].rank for label, entries in tables["table2"].rows}
    assert (ranks["ISNN"], ranks["GLASS"], ranks["ISNN as released †"]) == (1, 2, None)
    assert not any(entry.rank for _, entries in tables["audit"].rows for entry in entries)
    assert [entries[0].rank for _, entries in tables["table5"].rows] == [1, 2, 2, 2]
    latex = (folder / "table2.tex").read_text()
    assert r"\textbf{0.640" in latex and r"\underline{0.630" in latex and "never ranked" in latex
    for row in read_csv(folder / "audit.csv"):
        assert (row["uses_held_out_labels"] == "True") == (row["method"] == "isnn_released")
        assert bool(row["published"]) == (row["method"] == "isnn" and row["shuffled"] == "False")


def test_the_page_is_self_contained_and_keeps_names_as_text(folder):
    page = (folder / "report.html").read_text()
    assert "<script" not in page and "&lt;script&gt;x" in page
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:href|src)="([^"]*)', page))
    assert all(f'id="table{number}"' in page for number in range(1, 10))


def test_figure_4_draws_the_means_and_says_what_was_not_run(bundle, folder):
    absent, drawn = gamma_figure(bundle).axes
    assert absent.texts[0].get_text() == "not run"
    assert list(drawn.lines[0].get_xdata()) == pytest.approx([1e-4, 1e-3, 1e-2, 0.1, 1])
    assert list(drawn.lines[0].get_ydata()) == pytest.approx([0.4] * 5)
    assert (folder / "figure4.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_latex_table_compiles(folder):
    inputs = "".join(rf"\input{{{path.name}}}\clearpage" for path in folder.glob("*.tex"))
    (folder / "all.ltx").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{inputs}\end{{document}}"
    )
    result = subprocess.run(["pdflatex", "-halt-on-error", "all.ltx"], cwd=folder, capture_output=True, input=b"")
    assert result.returncode == 0, result.stdout[-2000:]

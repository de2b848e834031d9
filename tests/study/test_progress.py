"""Heartbeats, the pace, and what `progress` makes of them, on a results/ that the tests lay out."""

import os
import re
import time

import pytest
from helpers import fit, plan_of, run_of, toy

from isnn.io.files import read_arrays, write_arrays, write_json
from isnn.paper.running_curves import running_curves
from isnn.render.drawing import draw
from isnn.runs import loop
from isnn.runs.progress import Progress
from isnn.runs.run import Resources, RunFiles
from isnn.study import costs, heartbeat
from isnn.study.folder_results import FolderResults
from isnn.study.forecast import Forecast
from isnn.study.heartbeat import read_heartbeat, with_heartbeat
from isnn.study.job import RUNS, UNFINISHED
from isnn.study.pace import START_SECONDS, Capacity, Pace, Sample, expected_seconds
from isnn.study.progress import describe_progress, note_call, running_seeds
from isnn.study.usage import LOGS, noting_usage, read_usage, usage_file


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def plan():
    return plan_of(
        datasets="ppi_bp,hpo_metab", methods="isnn,glass,wlks", experiments="table2,table5,rivals", seeds=2, epochs=100
    )


def job_of(plan, method, dataset="ppi_bp", timed=False):
    wanted = (method, dataset, timed)
    (job,) = [job for job in plan.jobs.values() if (job.method.name, job.dataset.name, job.timed) == wanted]
    return job


def working_on(job, seed=0):
    return with_heartbeat(run_of(toy(), UNFINISHED / job.key / f"seed{seed}"), "train")


def start_workflow(plan, experiments, **capacity):
    forecast = Forecast(plan, FolderResults([]))
    forecast.describe(experiments)
    note_call(forecast, Capacity(**capacity))


def progress_of(plan):
    return describe_progress(plan, FolderResults([]))


def test_a_watched_run_reports_its_history_and_the_reports_are_not_in_its_seconds(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_REPORTS", 0)
    reports = []

    def slowly(progress):
        reports.append(progress)
        time.sleep(0.25)

    fit(toy(), tmp_path / "warm-up", "mlp", epochs=1)
    record = fit(toy(), tmp_path / "run", "mlp", epochs=4, resources=Resources(progress=False, on_progress=slowly))
    assert [report.epoch for report in reports] == [1, 2, 3, 4]
    assert reports[-1].curve == read_arrays(RunFiles(tmp_path / "run").outcome)[0]["history"][:, 0].tolist()
    assert reports[-1].best_score == record["selected_val_micro_f1"]
    assert record["seconds"] < 0.5


def test_quick_epochs_are_not_each_reported(tmp_path):
    reports = []
    fit(toy(), tmp_path / "run", "mlp", epochs=20, resources=Resources(progress=False, on_progress=reports.append))
    assert 1 <= len(reports) < 5


def test_a_heartbeat_goes_on_through_a_long_epoch_and_ends_with_a_failure(plan, monkeypatch):
    monkeypatch.setattr(heartbeat, "BEAT_SECONDS", 0.01)
    with pytest.raises(ZeroDivisionError), working_on(job_of(plan, "isnn")) as run:
        os.utime(run.folder / heartbeat.FILE_NAME, (0, 0))
        deadline = time.monotonic() + 10
        while not running_seeds(plan):
            assert time.monotonic() < deadline
        raise ZeroDivisionError
    assert read_heartbeat(run.folder) is None


def test_a_seed_is_running_until_it_has_been_silent_for_a_minute(plan):
    start_workflow(plan, ["table2"], jobs=2, gpu_jobs=0)
    job = job_of(plan, "isnn")
    with working_on(job, seed=1) as run:
        write_json(run.files.failure, {"error": "An earlier attempt's."})
        run.resources.on_progress(Progress(epoch=3, seconds=1, best_score=0.5, curve=[0.25, float("nan"), 0.5]))
        text = progress_of(plan)
        assert "Running: ISNN on PPI-BP, seed 1: training, epoch 3 of 100, best validation micro-F1 0.500" in text
        assert "All will end" in text and "Failed" not in text and "table5" not in text
        figure = running_curves(running_seeds(plan))
        assert [row[-2:] for row in figure.csv_rows] == [[1, 0.25], [2, None], [3, 0.5]]
        assert draw(figure).axes[0].get_title() == "ISNN on PPI-BP, seed 1"

        os.utime(run.folder / heartbeat.FILE_NAME, (time.time() - 61,) * 2)
        text = progress_of(plan)
        assert "Killed: ISNN on PPI-BP, seed 1, after epoch 3." in text
        assert "Running" not in text and "All will end" not in text and "table5" in text
        assert running_curves(running_seeds(plan)) is None


def test_a_failed_download_is_listed_until_it_has_worked(plan):
    download = (LOGS / "download/ppi_bp.log", "download", {"dataset": "ppi_bp"}, None, {})
    with pytest.raises(OSError), noting_usage(*download):
        raise OSError("No route")
    assert re.search(r"Failed: the rule download on PPI-BP\. .*No route", progress_of(plan))
    with noting_usage(*download):
        pass
    assert "Failed" not in progress_of(plan)
    assert read_usage(usage_file(download[0])).attempts == 2


def test_the_time_left_follows_a_finished_job_with_its_starts():
    """Two runs of 600 s and 120 s of starts are done, and the timed twin of that job is all that is left."""
    plan = plan_of(datasets="ppi_bp", methods="isnn", experiments="table2,table5", seeds=2, epochs=100)
    job = job_of(plan, "isnn")
    for seed in job.seeds:
        outcome = {"status": "ok", "seconds": 600, "epochs_run": 50}
        write_arrays(RunFiles(RUNS / job.key / f"seed{seed}").outcome, {}, outcome)
    write_json(job.records_file, {})
    log = LOGS / f"train/{job.key}.log"
    with noting_usage(log, "train", {"job": job.key}, None, {}):
        pass
    write_json(usage_file(log), read_usage(usage_file(log)).replace(seconds=1320).model_dump())
    start_workflow(plan, plan.cells, jobs=8, gpu_jobs=0)
    # A timed run does not stop early, so it takes 1,200 s. Its job has two of the other's four starts.
    assert "Time left: about 41 min, with 8 jobs at a time.\n" in progress_of(plan)


def test_the_pace_comes_from_the_runs_that_are_most_alike(plan):
    isnn, glass, isnn_on_hpo = job_of(plan, "isnn"), job_of(plan, "glass"), job_of(plan, "isnn", "hpo_metab")

    def modelled(job):
        return costs.run_seconds(job) / job.most_epochs

    assert Pace([], []).epoch_seconds(isnn) == modelled(isnn)
    stopped_early = Sample(isnn, 25 * 3 * modelled(isnn), 25, has_finished=True)
    pace = Pace([stopped_early], [])
    assert pace.epoch_seconds(glass) == pytest.approx(3 * modelled(glass))
    assert (pace.epochs(isnn_on_hpo), pace.epochs(glass)) == (25, glass.most_epochs)

    pace = Pace([stopped_early, Sample(glass, 70 * modelled(glass), 10, has_finished=False)], [])
    assert pace.epoch_seconds(glass) == pytest.approx(7 * modelled(glass))
    assert pace.epoch_seconds(isnn_on_hpo) == pytest.approx(3 * modelled(isnn_on_hpo))
    assert pace.epochs(glass) == glass.most_epochs


@pytest.mark.parametrize(
    ("capacity", "seconds"),
    [
        (Capacity(jobs=8, gpu_jobs=0), 4 * 100 + 30),
        (Capacity(jobs=8, gpu_jobs=1), 4 * 100 + 10),
        (Capacity(jobs=8, gpu_jobs=2), 2 * 100 + 10),
        (Capacity(jobs=8, gpu_jobs=8, jobs_per_gpu=4), 2 * 100 + 10),
        (Capacity(jobs=8, gpu_jobs=8), 100),
        (Capacity(jobs=8, gpu_jobs=0, on_cluster=True), 100),
        (Capacity(jobs=1, gpu_jobs=1), 4 * 100 + 10 + 30),
    ],
)
def test_timed_jobs_take_turns_on_a_cpu_and_share_out_the_gpus(plan, capacity, seconds):
    timed, with_gpu, without_gpu = job_of(plan, "isnn", timed=True), job_of(plan, "isnn"), job_of(plan, "wlks")
    assert capacity.seconds_for([*[(timed, 100)] * 4, (with_gpu, 10), (without_gpu, 30)]) == seconds


def test_the_forecast_counts_a_start_for_each_rule_and_names_the_timed_runs(plan):
    job = job_of(plan, "isnn")
    assert expected_seconds(job, 2) - 2 * costs.run_seconds(job) == pytest.approx(4 * START_SECONDS)
    assert Forecast(plan, FolderResults([])).describe(plan.cells)[-1].startswith("Timed runs: 4 to train")

"""The workflow on a real one-node SLURM. `make test-slurm` starts one and runs this inside it."""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from helpers import ROOT, python, read_csv
from workflow_helpers import snakemake, snakemake_command

pytestmark = pytest.mark.slurm

PROFILE = ["--workflow-profile", ROOT / "profiles/slurm"]
QUICK = ["--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"]
QUICK += ["--latency-wait", "3"]
SMALL = {"preset": "demo", "datasets": ["demo_ring"], "methods": ["isnn"], "slurm_partition": "chosen"}


@pytest.fixture(autouse=True)
def own_cluster():
    assert os.environ.get("ISNN_TEST_SLURM"), "Use make test-slurm, so that no real cluster gets these jobs."


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    snakemake(folder, SMALL | {"device": "cpu"}, "table2", "--until", "features")
    return folder / "results/data"


@pytest.fixture
def with_features(prepared, tmp_path):
    shutil.copytree(prepared, tmp_path / "results/data")


def slurm_jobs():
    lines = subprocess.check_output(["scontrol", "show", "job", "--details", "--oneliner"], text=True).splitlines()
    return [dict(re.findall(r"(\S+?)=(\S*)", line)) for line in lines if line.startswith("JobId")]


def jobs_of(rule, folder):
    own = (job for job in slurm_jobs() if job["WorkDir"] == str(folder))
    return [job for job in own if job.get("Comment", "").startswith(f"rule_{rule}_wildcards")]


def megabytes(job):
    return int(job["MinMemoryNode"].rstrip("M"))


class Workflow:
    """Snakemake on the cluster, running in the background."""

    def __init__(self, folder, config, *arguments, submitted_by=PROFILE):
        self.log = folder / "log"
        self.deadline = time.monotonic() + 900
        with self.log.open("w") as log:
            command = snakemake_command(folder, config, *submitted_by, *QUICK, *arguments)
            self.process = subprocess.Popen(command, stdout=log, stderr=log, cwd=folder)

    def wait_until(self, happened):
        while not happened():
            assert self.process.poll() is None and time.monotonic() < self.deadline, self.log.read_text()[-5000:]
            time.sleep(0.3)

    def output(self, status=0):
        assert self.process.wait(self.deadline - time.monotonic()) == status, self.log.read_text()[-5000:]
        return self.log.read_text()


def test_a_preset_runs_through_sbatch_and_recovers_from_a_preempted_job(tmp_path):
    config = SMALL | {"experiments": ["table2"], "epochs": 1500, "checkpoint_seconds": 0.2, "device": "cpu"}
    workflow = Workflow(tmp_path, config, "--config", "slurm_account=0042017")
    # Seed 0 has finished, and seed 1 is part of the way.
    workflow.wait_until(lambda: list(tmp_path.glob("results/unfinished/*/*/seed0/outcome*")))
    finished = next(tmp_path.glob("results/unfinished/*/*/seed0/outcome*")).stat().st_mtime_ns
    (checkpoint,) = (folder / "checkpoint.safetensors" for folder in tmp_path.glob("results/unfinished/*/*/seed1"))
    workflow.wait_until(lambda: checkpoint.exists() and checkpoint.stat().st_mtime_ns > finished)
    subprocess.run(["srun", "--partition=urgent", "--exclusive", "--mem=0", "true"], check=True, timeout=120)
    workflow.output()

    assert (tmp_path / "reports/demo/report.html").exists()
    row = read_csv(tmp_path / "reports/demo/tables/table2.csv")[-1]
    assert (row["method"], row["n"], row["status"]) == ("isnn", "2", "ok")
    assert next(tmp_path.glob("results/runs/*/*/seed0/outcome*")).stat().st_mtime_ns == finished
    assert "Resuming isnn, seed 1" in next(tmp_path.glob("results/logs/train/*/*")).read_text()

    preempted, retried = jobs_of("train", tmp_path)
    assert (preempted["JobState"], retried["JobState"]) == ("PREEMPTED", "COMPLETED")
    assert megabytes(retried) > megabytes(preempted)
    # It would ask for more than 20 minutes, and then wait for ever in a partition that allows 12.
    assert retried["TimeLimit"] == "00:12:00"
    jobs = [job for rule in ("prepare", "features", "pretrain", "hybrid_graph") for job in jobs_of(rule, tmp_path)]
    places = [(job.get("TresPerJob"), job["Partition"], job["Account"]) for job in [*jobs, retried]]
    assert places == [(None, "chosen", "0042017")] * 5


def gpu_request(job):
    return {key: re.sub("[/=]", ":", job[key]) for key in ("TresPerJob", "TresPerNode") if key in job}


def test_a_job_that_cannot_use_its_gpu_fails_and_says_why(with_features, tmp_path):
    """The cluster's GPUs are only files. Membership has no use for one, so it asks for none and finishes."""
    config = SMALL | {"methods": ["mlp", "membership"], "seeds": 1, "slurm_gpu_partition": "gpu"}
    config["experiment_settings"] = {"both": {"methods": config["methods"]}}
    for setting in ("slurm_account=2024_117", "slurm_gres=gpu:1"):
        output = Workflow(tmp_path, config, "both", "--retries", "0", "--config", setting).output(status=1)
        assert re.search(r"error: .*device 'cuda'", output)
    plain, by_gres, on_cpu = sorted(jobs_of("train", tmp_path), key=lambda job: "membership" in job["Comment"])
    assert (gpu_request(plain), plain["Account"]) == ({"TresPerJob": "gres:gpu:1"}, "2024_117")
    assert gpu_request(by_gres) == {"TresPerNode": "gres:gpu:1"}
    assert {(job["JobState"], job["Partition"]) for job in (plain, by_gres)} == {("FAILED", "gpu")}
    assert (gpu_request(on_cpu), on_cpu["JobState"], on_cpu["Partition"]) == ({}, "COMPLETED", "chosen")
    assert megabytes(plain) > 2000 + megabytes(on_cpu)


SITE_PROFILE = """
executor: slurm
jobs: 3
default-resources: {slurm_partition: chosen, slurm_account: site}
"""
FOUR_JOBS = SMALL | {"methods": ["mlp"], "seeds": 1, "slurm_partition": None}
FOUR_JOBS["experiment_settings"] = {
    "timed": {"methods": ["mlp"], "timed": True},
    "untimed": {"methods": ["mlp"], "sweep": {"lr": [0.1, 0.2, 0.3]}},
}


@pytest.mark.parametrize(
    ("way", "partition"),
    [
        (["--executor", "slurm", "--jobs", "3"], "debug"),
        (["--profile", "site"], "chosen"),
        ([*PROFILE, "--jobs", "3"], "debug"),
    ],
    ids=["executor", "a site's profile", "our profile"],
)
def test_each_way_to_submit_runs_as_many_gpu_jobs_at_once_as_jobs_allows(with_features, tmp_path, way, partition):
    """The jobs would find that the GPUs are only files, so they are cancelled once they have been seen to run."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site/config.yaml").write_text(SITE_PROFILE)
    workflow = Workflow(tmp_path, FOUR_JOBS, "timed", "untimed", submitted_by=way)

    def jobs():
        return jobs_of("timing", tmp_path) + jobs_of("train", tmp_path)

    workflow.wait_until(lambda: [job["JobState"] for job in jobs()] == ["RUNNING"] * 3)
    running = jobs()
    workflow.process.send_signal(signal.SIGINT)
    workflow.output(status=1)
    assert len(jobs()) == 3 and len(jobs_of("timing", tmp_path)) == 1
    assert len({job["GRES"] for job in running}) == 3, "Each has a GPU of its own."
    assert {job["Partition"] for job in running} == {partition}


def test_the_doctor_and_the_workflow_foresee_a_refusal_and_their_remedy_works(tmp_path):
    before = slurm_jobs()
    refused = python("-m", "isnn", "doctor", "--config", "preset=demo", "slurm_partition=gpu", cwd=tmp_path)
    assert refused.returncode == 1
    assert "debug (default, GPUs, no time limit), chosen (GPUs, at most 12 minutes)" in refused.stdout
    assert "SLURM keeps no accounts" in refused.stdout
    assert "refuse a job with no GPU in the partition gpu: sbatch: error: This partition is for" in refused.stdout
    (remedy,) = re.findall(r"Use: (.*)", refused.stdout)
    assert remedy == "--config slurm_partition=debug slurm_gpu_partition=gpu"
    assert python("-m", "isnn", "doctor", *remedy.split(), "preset=demo", cwd=tmp_path).returncode == 0
    assert remedy in Workflow(tmp_path, SMALL | {"slurm_partition": "gpu"}, "--retries", "0").output(status=1)
    assert len(slurm_jobs()) == len(before)


def test_a_timed_job_has_a_whole_node_and_is_seen_to_end_when_slurm_has_forgotten_it(with_features, tmp_path):
    """This comes last, as SLURM forgets the other tests' jobs too."""
    config = SMALL | {"seeds": 1, "device": "cpu"}
    settings = Path(os.environ["SLURM_CONF"])
    settings.write_text(settings.read_text().replace("MinJobAge=3600", "MinJobAge=2"))
    subprocess.run(["scontrol", "reconfigure"], check=True)
    workflow = Workflow(tmp_path, config, "table5", submitted_by=["--executor", "slurm", "--jobs", "3"])
    workflow.wait_until(lambda: any(job["JobState"] == "RUNNING" for job in jobs_of("timing", tmp_path)))
    workflow.process.send_signal(signal.SIGSTOP)
    (job,) = jobs_of("timing", tmp_path)
    workflow.wait_until(lambda: not jobs_of("timing", tmp_path))
    workflow.process.send_signal(signal.SIGCONT)
    assert workflow.output().count("has been submitted with SLURM jobid") == 1
    assert (job.get("TresPerJob"), job["OverSubscribe"]) == (None, "NO")
    assert (tmp_path / "reports/demo/tables/table5.csv").exists()

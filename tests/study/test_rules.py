"""What the rules read and ask for, without Snakemake. tests/workflow has what Snakemake makes of it."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from helpers import plan_of, toy, write_folder
from mock_machine import H100, V100, MockMachine

from isnn.doctor.site import Site
from isnn.runs.gpu_slots import machine_has_gpu
from isnn.runs.run import Resources
from isnn.study.call import Call
from isnn.study.execute import resources_for
from isnn.study.folder_results import FolderResults
from isnn.study.rule_inputs import Inputs, Lookup
from isnn.study.rule_requests import ALL_GPUS, GPU_SHARE, Requests

EXPERIMENTS = {
    "first": {"methods": ["isnn", "membership"]},
    "timed": {"methods": ["mlp", "majority"], "timed": True},
}
CONFIG = {"preset": "demo", "datasets": ["demo_ring"], "experiments": list(EXPERIMENTS), "device": "auto"}


class Wildcards(dict):
    __getattr__ = dict.__getitem__


def call_with(executor="local", gpu=None, forcerun=(), **default_resources):
    defaults = {name: SimpleNamespace(raw=text) for name, text in default_resources.items()}
    workflow = SimpleNamespace(
        is_main_process=True,
        local_exec=executor == "local",
        executor_plugin=SimpleNamespace(name=executor),
        deployment_settings=SimpleNamespace(deployment_method=set()),
        cores=64,
        nodes=None if executor == "local" else 20,
        global_resources={"gpu": SimpleNamespace(value=gpu)},
        resource_settings=SimpleNamespace(default_resources=defaults),
        dag_settings=SimpleNamespace(forcerun=forcerun, forceall=False, forcetargets=False, rerun_triggers=()),
    )
    return Call(workflow)


class Rules:
    def __init__(self, call, **config):
        self.plan = plan_of(**CONFIG | config, experiment_settings=EXPERIMENTS)
        self.site = Site(self.plan.config, call)
        self.asks = Requests(Lookup(self.plan), call, self.site, Path("envs"))
        self.reads = Inputs(Lookup(self.plan), FolderResults([]), call, lambda path: f"ancient {path}")

    def job(self, method):
        return next(job for job in self.plan.jobs.values() if job.method.name == method)

    def wildcards(self, method):
        dataset, job = self.job(method).key.split("/")
        return Wildcards(dataset=dataset, job=job)

    def resources(self, method):
        asked = self.asks.on_device().items()
        return {name: value(self.wildcards(method)) if callable(value) else value for name, value in asked}

    def at_once(self, method):
        return ALL_GPUS // self.resources(method)[GPU_SHARE]


@pytest.fixture(autouse=True)
def machine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    machine_has_gpu.cache_clear()
    yield MockMachine(tmp_path / "machine", monkeypatch)
    machine_has_gpu.cache_clear()


@pytest.mark.parametrize(
    ("device", "gpu", "ordinary", "timed"),
    [("auto", None, 3, 3), ("auto", 6, 6, 3), ("auto", 7, 7, 3), ("cuda:2", None, 1, 1), ("cuda:2", 4, 4, 1)],
)
def test_the_gpus_that_work_are_shared_out_and_a_timed_job_has_a_whole_one(machine, device, gpu, ordinary, timed):
    machine.gpus(H100, V100, H100, H100)
    rules = Rules(call_with(gpu=gpu), device=device)
    assert (rules.at_once("isnn"), rules.at_once("mlp"), rules.site.capacity.gpu_jobs) == (ordinary, timed, ordinary)
    assert rules.resources("membership") == {"gpu": 0, GPU_SHARE: 0}


def test_a_timed_job_claims_its_threads_with_a_gpu_and_the_machine_without(machine):
    machine.gpus(H100)
    rules = Rules(call_with(), threads=2)
    assert [rules.asks.timing_threads(rules.wildcards(method)) for method in ("mlp", "majority")] == [2, 64]


def test_a_timed_run_has_its_device_to_itself_and_no_cuda_graph():
    rules, given = Rules(call_with()), Resources("cuda", cuda_graph=True)
    assert resources_for(rules.job("mlp"), given) == Resources("cuda", exclusive=True)
    assert resources_for(rules.job("isnn"), given) == given


def test_on_a_cluster_the_login_nodes_gpus_limit_nothing(machine):
    machine.gpus(H100)
    rules = Rules(call_with("slurm"))
    assert rules.resources("isnn") == rules.resources("mlp") == {"gpu": 1, GPU_SHARE: 0}
    assert rules.site.capacity.gpu_jobs == 20
    by_gres = Rules(call_with("slurm"), slurm_gres="gpu:a100:1")
    assert by_gres.resources("isnn") == {"gpu": 0, GPU_SHARE: 0, "gres": "gpu:a100:1"}


def test_what_a_sites_profile_sets_stays_beside_the_configs_partition_for_gpus():
    site = {"slurm_partition": "long", "slurm_account": "'0042'", "slurm_extra": "'--nice=5'"}
    rules = Rules(call_with("slurm", **site), slurm_gpu_partition="gpu")
    places = [rules.resources(method) for method in ("isnn", "membership")]
    assert [(one["slurm_partition"], one["slurm_account"]) for one in places] == [("gpu", "0042"), ("long", "0042")]
    options = [rules.asks.timing_slurm_options(rules.wildcards(method)) for method in ("mlp", "majority")]
    assert options == ["--nice=5", "--nice=5 --exclusive"]
    assert Rules(call_with("slurm", slurm_partition="'a' if attempt == 1 else 'b'")).asks.on_cpu() == {}


def test_an_earlier_experiment_comes_first_and_within_one_a_later_stage():
    rules = Rules(call_with())
    jobs = [("mlp", 4), ("isnn", 2), ("isnn", 4)]
    priorities = [rules.asks.priority(stage)(rules.wildcards(method)) for method, stage in jobs]
    assert priorities[0] < priorities[1] < priorities[2] < rules.asks.first


def test_a_job_reads_what_its_method_uses_and_ignores_dates_unless_it_is_forced():
    rules = Rules(call_with(forcerun=["pretrain"]))
    data = rules.job("isnn").dataset
    assert rules.reads.features(rules.wildcards("isnn")) == [str(data.features_file)]
    assert rules.reads.features(rules.wildcards("mlp")) == [f"ancient {data.features_file}"]
    assert rules.reads.features(rules.wildcards("membership")) == rules.reads.folds(rules.wildcards("isnn")) == []


@pytest.mark.parametrize("name", ["{a}", "<results>", "plain"])
def test_each_of_a_users_files_is_declared_whatever_its_path(tmp_path, name):
    folder = write_folder(toy(), tmp_path / name)
    rules = Rules(call_with(), datasets=[str(folder)])
    declared = [path.removeprefix("ancient ") for path in rules.reads.raw_files(rules.wildcards("isnn"))]
    assert {Path(path).resolve() for path in declared} == set(folder.iterdir())
    assert not set("".join(declared)) & set("{<")

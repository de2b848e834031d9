"""From a config to jobs."""

import pytest
from helpers import METHODS, plan_of

from isnn import InputError
from isnn.study.config import Config
from isnn.study.datasets import slug
from isnn.study.plan import Plan, make_plan


def job(of, experiment, dataset, method, gamma=None):
    cells = (c for c in of.cells[experiment] if (c.dataset, c.method, c.gamma) == (dataset, method, gamma))
    return of.jobs[next(cells).jobs[0]]


def test_the_default_is_the_paper():
    paper = plan_of()
    assert list(paper.datasets) == ["ppi_bp", "hpo_metab", "hpo_neuro", "em_user"]
    assert list(paper.cells) == [*(f"table{number}" for number in range(2, 10)), "figure4", "audit"]
    assert {(planned.seeds, planned.epochs) for planned in paper.jobs.values()} == {(tuple(range(10)), 1500)}
    everything = plan_of(experiments="all")
    assert paper.jobs.keys() < everything.jobs.keys()
    only_of_the_benchmark = {"auto", "majority", "logistic", "forest"}
    assert {planned.method.name for planned in everything.jobs.values()} == set(METHODS) - only_of_the_benchmark
    assert len(paper.cells["table2"]) == 44
    settings = [job(paper, "table2", name, "isnn").params for name in paper.datasets]
    assert [(one["gamma"], one["inner_steps"]) for one in settings] == [(0.01, 2), (0.001, 2), (0.0003, 3), (0.0003, 5)]
    assert [name for name, dataset in paper.datasets.items() if dataset.entry.swap_val_test] == ["ppi_bp"]


def test_tables_share_runs_even_when_they_want_different_numbers_of_seeds():
    paper = plan_of(experiment_settings={"table8": {"seeds": 3}})
    shared = {job(paper, name, "ppi_bp", "isnn").key for name in ("table2", "table3", "table7", "audit")}
    assert shared == {job(paper, "table8", "ppi_bp", "isnn", 0.01).key}
    assert {planned.seeds for planned in paper.only(["table8"]).jobs.values()} == {(0, 1, 2)}
    (cell,) = (cell for cell in paper.cells["table2"] if (cell.dataset, cell.method) == ("ppi_bp", "isnn"))
    assert [seed for key in cell.jobs for seed in paper.jobs[key].seeds] == list(range(10))
    assert job(paper, "table5", "ppi_bp", "isnn").key not in shared


@pytest.mark.parametrize("preset", ["ppi_bp", "demo", "reference_run"])
def test_the_small_presets_run_every_experiment(preset):
    small = plan_of(preset=preset, experiments="all")
    for cells in small.cells.values():
        assert {cell.method for cell in cells if cell.jobs} == {cell.method for cell in cells}
    assert list(small.main_datasets) == small.config.datasets
    # Scripts get the config as plain values, and must find the same jobs in it.
    assert make_plan(Config.parse(small.config.model_dump(mode="json"), "Config")).jobs.keys() == small.jobs.keys()
    assert Plan.model_validate_json(small.model_dump_json()).jobs.keys() == small.jobs.keys()


def test_any_parameters_can_be_swept_and_their_values_count_as_the_method_reads_them():
    sweep = {"methods": "glass", "datasets": "ppi_bp", "sweep": {"layers": ["1", 1, 2], "lr": "5e-4, 1e-3"}}
    plan = plan_of(experiments="table2,mine", experiment_settings={"mine": sweep})
    cells = plan.cells["mine"]
    assert [cell.swept for cell in cells] == [{"layers": n, "lr": lr} for n in (1, 2) for lr in (5e-4, 1e-3)]
    assert all(cell.swept.items() <= plan.jobs[cell.jobs[0]].params.items() for cell in cells)
    assert cells[2].jobs == (job(plan, "table2", "ppi_bp", "glass").key,)
    k_sweep = plan_of(experiments="k_sweep", datasets="ppi_bp").jobs.values()
    assert [planned.params["inner_steps"] for planned in k_sweep] == [1, 2, 3, 4, 5]


def test_overrides_in_the_forms_that_snakemake_passes_them():
    settings = {"isnn": {"params": {"gamma": "1e-4", "lazy_norm": "true", "feature_scale": "null"}}}
    small = plan_of(
        datasets="em_user, ppi_bp",
        methods="isnn_star",
        experiments="table7",
        seeds="3",
        epochs=20,
        method_settings=settings,
    )
    (only,) = small.jobs.values()
    assert (only.dataset.name, only.seeds, only.epochs) == ("ppi_bp", (0, 1, 2), 20)
    assert [only.params[key] for key in ("gamma", "lazy_norm", "feature_scale")] == [1e-4, True, None]


def test_a_setting_changes_its_method_and_its_variants_alone():
    changed = plan_of(method_settings={"subgnn": {"params": {"lr": {"em_user": 0.1}}}})
    new = [changed.jobs[key] for key in changed.jobs.keys() - plan_of().jobs.keys()]
    assert sorted({(one.dataset.name, one.method.name) for one in new}) == [
        ("em_user", "subgnn"),
        ("em_user", "subgnn_random"),
    ]


def test_every_method_has_the_same_tuning_budget_and_variants_take_their_bases_values():
    tuned = plan_of(preset="ppi_bp", tune=True, experiments="all")
    tuned = tuned.only(name for name in tuned.cells if not name.startswith("reach"))
    assert len(tuned.tunings) == 15 + 15 + 5  # on the standard split, inside the folds, and for the graph's controls
    assert {len({one.key for one in tuning.candidates}) for tuning in tuned.tunings.values()} == {45}
    isnn, star = (job(tuned, "table7", "ppi_bp", name) for name in ("isnn", "isnn_star"))
    grid = next(tuning for tuning in tuned.tunings.values() if tuning.base.method.name == "isnn").candidates
    points = {(one.params["gamma"], one.params["inner_steps"]) for one in grid}
    assert points == {(gamma, steps) for gamma in (1e-4, 1e-3, 1e-2) for steps in range(1, 6)}
    assert (star.tuning.key, star.tuned_keys) == (isnn.tuning.key, ("feature_scale", "gamma", "inner_steps"))
    assert job(tuned, "table8", "ppi_bp", "isnn", 0.5).tuned_keys == ("feature_scale", "inner_steps")
    assert job(tuned, "audit", "ppi_bp", "isnn_all_labels").tuning.key == isnn.tuning.key
    for method in ("isnn_released", "isnn_released_train_labels", "isnn_released_empty"):
        assert job(tuned, "audit", "ppi_bp", method).tuning is None
    late = job(tuned, "cv_edges", "ppi_bp", "isnn_star")
    assert (late.tuning, late.params["gamma"], late.params["select_from"]) == (None, 0.01, 200)


def test_the_floor_reads_no_edge_list_and_refuses_a_method_that_needs_one():
    jobs = plan_of(floor_datasets="em_user", experiments="floor").jobs.values()
    assert {(*one.dataset.raw_files, *one.data_files) for one in jobs} == {("subgraphs.pth", "dataset")}
    with pytest.raises(InputError, match="wlks needs the graph"):
        plan_of(floor_datasets="em_user", experiment_settings={"floor": {"methods": "wlks"}})


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"epoch": 3}, "unknown key 'epoch'. Did you mean 'epochs'"),
        ({"seeds": 0}, "seeds: .*not 0"),
        ({"seeds": True}, "seeds: it can't be true or false"),
        ({"epochs": 2.5}, "epochs: .*not 2.5"),
        ({"preset": "dmeo"}, "no preset 'dmeo'. Did you mean 'demo'"),
        ({"datasets": "ppi"}, "datasets: 'ppi' is neither a known dataset"),
        ({"datasets": []}, "datasets: "),
        ({"methods": "isnn,glas"}, "methods: there is no 'glas'. Did you mean 'glass'"),
        ({"methods": "glass", "experiments": "table8"}, "none of these methods"),
        ({"experiments": "table10"}, "experiments: there is no 'table10'"),
        ({"experiment_settings": {"a b": {"methods": "mlp"}}}, "experiment_settings.a b"),
        ({"experiment_settings": {"k_sweep": {"methods": "mlp"}}}, "k_sweep, for mlp: unknown key 'inner_steps'"),
        ({"experiment_settings": {"k_sweep": {"sweep": {"inner_steps": [0]}}}}, "k_sweep, for isnn: inner_steps"),
        ({"device": "tpu"}, "device: unknown device 'tpu'"),
        ({"features": {"with": 3}}, "features: unknown key 'with'"),
        ({"dataset_settings": {"mine": {}}}, "'mine'.*needs a `path`"),
        ({"method_settings": {"isnm": {}}}, "Unknown method 'isnm'. Did you mean 'isnn'"),
        ({"method_settings": {"isnn": {"gamma": 1}}}, "method_settings.isnn: unknown key 'gamma'"),
        ({"method_settings": {"isnn": {"params": {"gama": 1}}}}, "method_settings.isnn: unknown key 'gama'"),
        ({"method_settings": {"isnn": {"params": {"alpha": 1}}}}, "method_settings.isnn: alpha: .*less than 1"),
        ({"method_settings": {"isnn": {"params": {"lr": {"ppi": 1}}}}}, "params.lr: unknown dataset 'ppi'"),
        ({"method_settings": {"glass": {"grid": {"gamma": [1]}}}}, "method_settings.glass: unknown key 'gamma'"),
        ({"method_settings": {"a": {"base": "b"}, "b": {"base": "a"}}}, "its own base"),
        ({"method_settings": {"mine": {"file": "absent.py"}}}, "absent.py: there is no such Python file"),
    ],
)
def test_a_mistake_is_refused_by_name(overrides, message):
    with pytest.raises(InputError, match=message):
        plan_of(**overrides)


def test_a_folder_named_like_a_dataset_of_the_paper_is_not_treated_as_it(tmp_path):
    (folder := tmp_path / "ppi_bp").mkdir()
    for name in ("edge_list.txt", "subgraphs.pth"):
        (folder / name).touch()
    (dataset,) = plan_of(datasets=[str(folder)]).datasets.values()
    assert (dataset.kind, dataset.entry.swap_val_test) == ("own", False)


def test_an_experiments_own_grid_tunes_each_row_as_it_will_run():
    reach = plan_of(experiments="reach", tune=True)
    tuned = [final for final in reach.scored_jobs.values() if not final.method.name.endswith("_propagation")]
    assert len(reach.tunings) == len(tuned) == 12 * 15
    for final in tuned:
        expected = [final.params | {"feature_scale": scale} for scale in (0.03, 1)]
        assert [(point.params, point.epochs) for point in final.tuning.candidates] == [(one, 300) for one in expected]


def test_names_become_distinct_safe_paths():
    names = ["ppi_bp", "../up", "a b", "a_b", "A_B", "", "é", "x" * 300]
    assert len(set(map(slug, names))) == len(names)
    assert all(
        slug(name).replace("_", "").isalnum() and slug(name).isascii() and len(slug(name)) < 50 for name in names
    )

"""The rehearsal's stand-ins and mirror. Its jobs need the real subgraphs, so here the workflow only plans."""

import networkx as nx
import pytest
import rehearse
from helpers import plan_of, read_csv
from rehearse_mirror import LOOPBACK, fill_mirror, random_edges, serving

from isnn.data.catalogue import BLOB_IDS
from isnn.data.download import fetch_dataset
from isnn.errors import InputError, RunError
from isnn.study.usage import LOGS, noting_usage


@pytest.fixture
def data(tmp_path):
    for name in BLOB_IDS:
        (tmp_path / "data" / name).mkdir(parents=True)
        (tmp_path / "data" / name / "subgraphs.pth").write_text("0-1\ta\ttrain\n")
    (tmp_path / "data/ppi_bp/edge_list.txt").write_text("0 1\n")
    return tmp_path / "data"


def test_a_stand_in_has_exactly_the_nodes_and_edges_that_are_asked_for():
    graph = nx.Graph(random_edges(200, 8000).tolist())
    assert (sorted(graph), graph.number_of_edges(), nx.number_of_selfloops(graph)) == (list(range(200)), 8000, 0)


def test_a_stand_in_downloads_under_its_own_hash_and_never_as_the_real_graph(data, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", LOOPBACK)
    stand_ins = fill_mirror(data, tmp_path / "mirror", scale=0.001)
    assert list(stand_ins) == ["hpo_metab", "hpo_neuro", "em_user"]
    real = plan_of(datasets="em_user").datasets["em_user"]
    settings = {"em_user": {"stand_in_graph": stand_ins["em_user"]}}
    rehearsed = plan_of(datasets="em_user", dataset_settings=settings).datasets["em_user"]
    assert rehearsed.raw_folder != real.raw_folder and rehearsed.dataset_file != real.dataset_file
    assert "stand-in" in rehearsed.label

    def graph_of(dataset):
        return {"edge_list.txt": dataset.raw_files["edge_list.txt"]}

    with serving(tmp_path / "mirror") as url:
        fetch_dataset(url, "em_user", graph_of(rehearsed), tmp_path / "raw")
    assert len((tmp_path / "raw/edge_list.txt").read_text().splitlines()) == 57_333
    with pytest.raises(RunError, match="wrong file"):
        fetch_dataset(str(tmp_path / "mirror"), "em_user", graph_of(real), tmp_path / "real")


def test_the_plan_has_four_downloads_and_a_peak_is_held_against_its_request(data, tmp_path, capfd):
    folder = tmp_path / "rehearsal"
    arguments = [str(data), f"--folder={folder}", "--scale=0.001", "--methods=isnn", "--device=cpu", "--dry-run"]
    rehearse.claim(folder, {"scale": 0.001, "epochs": 20, "seeds": 1})
    for name, megabytes in (("small", 1), ("large", 10**6)):
        with noting_usage(folder / LOGS / f"{name}.log", "train", {}, name, {"mem_mb": megabytes}):
            pass
    assert rehearse.main(arguments) == 0
    output = capfd.readouterr().out
    assert output.count(": Download ") == 4 and "Train ISNN on HPO-NEURO (stand-in graph), seed 0" in output
    assert "Of 2 jobs, 1 took more memory" in output
    assert [row["what"] for row in read_csv(folder / "jobs.csv")] == ["large", "small"]
    with pytest.raises(InputError, match="--epochs 20"):
        rehearse.main([*arguments, "--epochs=5"])

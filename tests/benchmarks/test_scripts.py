"""The scripts of benchmarks/ run, on small data."""

import re

import check_memory
import check_trust
import compare_with_script
import time_commands
import time_growth
import time_isnn
import time_methods
from helpers import ROOT, toy, write_folder


def test_isnn_is_timed_beside_its_matrix_products(capsys):
    time_isnn.main(["--nodes=200", "--edges=900", "--subgraphs=40", "--epochs=2", "--method=mlp"])
    names = re.findall(r"^(.+?) +[\d.]+ ms +[\d.]+× ISNN's", capsys.readouterr().out, re.MULTILINE)
    assert names == ["isnn", "its matrix products", "isnn, twice the threads", "mlp"]


def test_each_methods_epoch_is_timed_on_a_stand_in(capsys):
    time_methods.main(["--dataset=density", "--method=isnn", "--method=glass"])
    seconds = dict(line.split() for line in capsys.readouterr().out.splitlines()[2:])
    assert 0 < float(seconds["isnn"]) < float(seconds["glass"])


def test_a_peak_of_memory_is_measured_beside_its_estimate(capsys):
    check_memory.main(["--method=majority", "--data=small"])
    peak, estimate = re.search(r"majority +([\d,]+) \(([\d,]+)\)", capsys.readouterr().out).groups()
    assert int(peak.replace(",", "")) > 50 and int(estimate.replace(",", "")) > 50


def test_trust_is_set_beside_the_rate_of_being_right(tmp_path, capsys):
    write_folder(toy(), tmp_path / "data")
    check_trust.main([str(tmp_path / "data"), "--folds=2", "--groups=none"])
    assert re.search(r"probability +trust +right +calls.* of as many random ones", capsys.readouterr().out, re.DOTALL)


def test_auto_is_scored_beside_the_rivals_of_a_script(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(compare_with_script, "RESAMPLES", 2)
    write_folder(toy(), tmp_path / "data")
    compare_with_script.main([str(tmp_path / "data"), "--groups=none", "--jobs=1"])
    scores = dict(re.findall(r"^([a-z ]+?) +[\d.]+ +([\d.]+) \(", capsys.readouterr().out, re.MULTILINE))
    assert list(scores) == ["auto", "spread members", "trees", "their stack"] and float(scores["spread members"]) > 0.8


def test_growth_is_measured_on_the_generated_task(capsys):
    time_growth.main(["--method=majority", "--nodes=20000", "--edges=80000", "--subgraphs=600"])
    assert re.match(r"20,000 nodes, .* 600 subgraphs: \d+ s, a peak of \d\.\d+ GB", capsys.readouterr().out)


def test_commands_are_timed_in_two_checkouts(tmp_path, monkeypatch, capsys):
    (tmp_path / "teams").mkdir()
    monkeypatch.setattr(time_commands, "commands", lambda data: {"help": ["-m", "isnn", "--help"]})
    time_commands.main([str(tmp_path), "--dataset=teams", "--rounds=1", f"--against={ROOT}"])
    assert re.search(r"this +other\nhelp +[\d.]+ +[\d.]+ +[\d.]+× as fast\n", capsys.readouterr().out)

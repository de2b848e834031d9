"""The reference pages name every command, target and key that there is, and their examples work."""

import re
import shlex
from typing import get_args

import pytest
import yaml
from helpers import ROOT
from user_helpers import run

from isnn.cli import app
from isnn.methods.registry import MethodEntry
from isnn.readers.options import ROLES, Format, ReadOptions
from isnn.study.config import Config, DatasetEntry, Experiment, load_config
from isnn.study.plan import make_plan

PRESETS = ROOT / "workflow/presets"
COMMANDS = [f"isnn {command.name or command.callback.__name__}" for command in app.registered_commands]
TARGETS = re.findall(r"^rule (\w+):", (ROOT / "workflow/rules/commands.smk").read_text(), re.MULTILINE)
DATASET_KEYS = DatasetEntry.model_fields.keys() - ReadOptions.model_fields.keys()
CONFIG_KEYS = [*Config.model_fields, *DATASET_KEYS, *MethodEntry.model_fields, *Experiment.model_fields]


def page(name):
    return (ROOT / "docs" / name).read_text()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("commands.md", [*COMMANDS, *TARGETS]),
        ("configuration.md", [*CONFIG_KEYS, *(path.stem for path in PRESETS.glob("*.yaml"))]),
        ("formats.md", [*ReadOptions.model_fields, *ROLES, *get_args(Format)]),
    ],
)
def test_a_page_names_all_that_there_is(name, words):
    text = page(name)
    assert [word for word in words if not re.search(rf"[` ]{word}(`|\.<name>`|=NAME`)", text)] == []


def test_the_configs_of_methods_and_experiments_make_a_plan():
    _, of_methods, of_experiments = re.findall(r"```yaml\n(.*?)```", page("configuration.md"), re.DOTALL)
    overrides = yaml.safe_load(of_methods) | yaml.safe_load(of_experiments)
    plan = make_plan(load_config(ROOT / "config.yaml", PRESETS, overrides))
    assert "deep_glass" in plan.methods and len(plan.cells["depth"]) == 6


def test_the_commands_run_as_they_are_written(tmp_path, monkeypatch):
    """The tutorial's test runs `isnn evaluate`, which is the slowest."""
    monkeypatch.chdir(tmp_path)
    lines = "".join(re.findall(r"```sh\n(.*?)```", page("commands.md"), re.DOTALL)).splitlines()
    for _, command, *arguments in map(shlex.split, lines):
        if command != "evaluate":
            run(command, *arguments)
    assert {path.name for path in tmp_path.iterdir()} == {"my_data", "run", "classes.csv", "vectors.csv"}

"""Running the real workflow from tests."""

import re
import shutil
import subprocess
import sys
from collections import Counter

import yaml
from helpers import ROOT

from isnn.methods.registry import catalog

# This is `-m snakemake`, less the quarter of its start that the garbage collector would take.
SNAKEMAKE = """
import atexit, gc
gc.set_threshold(100_000)
atexit.register(gc.freeze)
from snakemake.cli import main
main()
"""
RULE_OF_MESSAGE = {
    "Download ": "download",
    "Generate ": "generate",
    "Read and check ": "prepare",
    "Make the folds ": "folds",
    "Make the node features ": "features",
    "Prepare to train ": "precompute {}",
    "Pretrain ": "pretrain {}",
    "Join the supernodes of ": "hybrid_graph {}",
    "Train ": "train {}",
    "Time ": "timing {}",
    "Record ": "score {}",
    "Choose the settings of ": "choose {}",
    "Render the report": "report",
    "Render ": "{}",
    "Run the notebook": "notebook",
}


def copy_checkout(folder):
    """A copy whose code a test may edit. The workflow uses the library that is beside it."""
    for name in ("src", "workflow", "scripts", "envs", "profiles"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, folder)
    return folder


def snakemake_command(directory, config, *arguments, checkout=ROOT, console=False):
    """Without `console` it prints Snakemake's usual output, which has a message for each job that starts."""
    directory.mkdir(exist_ok=True)
    (directory / "test.yaml").write_text(yaml.safe_dump(config))
    places = ["--snakefile", checkout / "Snakefile", "--directory", directory, "--configfile", directory / "test.yaml"]
    # Snakemake waits for this span before it exits.
    quick_exit = ["--max-jobs-per-timespan", "100/1s"]
    output = [] if console else ["--logger-isnn-off"]
    return [sys.executable, "-c", SNAKEMAKE, *arguments, *quick_exit, *output, *map(str, places)]


def snakemake(directory, config, *arguments, checkout=ROOT, status=0, cores=2, console=False):
    """Return all that it printed."""
    command = snakemake_command(
        directory, config, *arguments, "--cores", str(cores), checkout=checkout, console=console
    )
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=directory)
    assert result.returncode == status, result.stdout[-6000:]
    return result.stdout


def planned(output):
    """How many jobs of each rule there are, with a job's method after the rule's name. It is read from the messages."""
    methods = {entry.label: name for name, entry in catalog().items()}
    jobs = Counter()
    for message in re.findall(r"^Job \d+: (.*)", output, re.MULTILINE):
        for start, rule in RULE_OF_MESSAGE.items():
            if message.startswith(start):
                label = message.removeprefix(start).partition(" on ")[0]
                jobs[rule.format(methods.get(label, label))] += 1
                break
    return dict(jobs)


def outcomes(directory):
    return {path: path.stat().st_mtime_ns for path in directory.glob("results/runs/*/*/*/outcome.safetensors")}


def trained_since(directory, before):
    """How many runs of each method have finished since `outcomes` gave that. A run in two folders counts once."""
    new = {date: path for path, date in outcomes(directory).items() if date not in before.values()}
    return Counter(path.parents[1].name.partition("-")[0] for path in new.values())

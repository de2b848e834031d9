"""Running the real workflow from tests."""

import re
import shutil
import subprocess
import sys
from collections import Counter

import yaml
from helpers import ROOT

# Drawing the figures and running the notebook take longer than a small test's training.
TO_TABLES = ("--until", "tables")


def copy_checkout(folder):
    """A copy whose code a test may edit. The workflow uses the library that is beside it."""
    for name in ("src", "workflow", "scripts", "envs", "profiles"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("Snakefile", "config.yaml"):
        shutil.copy(ROOT / name, folder)
    return folder


def snakemake_command(directory, config, *arguments, checkout=ROOT):
    directory.mkdir(exist_ok=True)
    (directory / "test.yaml").write_text(yaml.safe_dump(config))
    places = ["--snakefile", checkout / "Snakefile", "--directory", directory, "--configfile", directory / "test.yaml"]
    return [sys.executable, "-m", "snakemake", *arguments, *map(str, places)]


def snakemake(directory, config, *arguments, checkout=ROOT, status=0):
    """Return all that it printed."""
    command = snakemake_command(directory, config, *arguments, "--cores", "2", checkout=checkout)
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, cwd=directory)
    assert result.returncode == status, result.stdout[-6000:]
    return result.stdout


def planned(output):
    """How many jobs of each rule there are, with a job's method after the rule's name."""
    jobs = Counter()
    for rule, body in re.findall(r"^(?:local)?rule (\w+):\n((?:    .*\n)+)", output, re.MULTILINE):
        method = re.search(r"wildcards: .*job=(\w+)-", body)
        jobs[f"{rule} {method[1]}" if method else rule] += 1
    del jobs["default"]
    return dict(jobs)


def outcomes(directory):
    return {path: path.stat().st_mtime_ns for path in directory.glob("results/runs/*/*/*/outcome.safetensors")}

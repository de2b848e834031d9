"""Rehearses the default plan on the paper's four datasets, and prints each job's peak of memory beside its request.

The subgraphs are the real ones. A graph that DATA lacks is replaced by a random one of its size, so the scores say
nothing. Arguments that are not listed here go to Snakemake, such as `--cores 8 --resources gpu=2`, or the target
`progress`. The same command goes on where an earlier one stopped.
"""

import argparse
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
import yaml
from rehearse_mirror import LOOPBACK, fill_mirror, serving

from isnn.errors import InputError
from isnn.io.console import counted, reporting
from isnn.io.files import read_json, write_csv, write_json, write_text
from isnn.study.usage import LOGS, Usage, all_usages

CHECKOUT = Path(__file__).resolve().parents[1]
STOPPED_EARLY = 3


def parse(arguments: Sequence[str] | None) -> tuple[argparse.Namespace, list[str]]:
    """Return this script's options, and the arguments for Snakemake."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter, allow_abbrev=False
    )
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="has <dataset>/subgraphs.pth, and any real <dataset>/edge_list.txt")
    add("--folder", type=Path, default=Path("results/rehearsal"), help="takes all that the rehearsal writes")
    add("--scale", type=float, default=1.0, help="multiplies a stand-in's edges and, if it is over 1, its nodes")
    add("--epochs", type=int, default=20, help="of each run")
    add("--seeds", type=int, default=1, help="of each setting")
    add("--methods", help="only these, with commas between them")
    add("--device", default="auto", help="auto, cpu, cuda or cuda:N")
    add("--minutes", type=float, help=f"stop the jobs after this long, and exit with {STOPPED_EARLY}")
    options, for_snakemake = parser.parse_known_args(arguments)
    if not options.scale > 0:
        parser.error("--scale must be over 0")
    if any(argument.startswith("--configfile") for argument in for_snakemake):
        parser.error("the rehearsal has a config file of its own. Give other values with --config")
    return options, for_snakemake


def main(arguments: Sequence[str] | None = None) -> int:
    options, for_snakemake = parse(arguments)
    folder = options.folder.resolve()
    claim(folder, {name: getattr(options, name) for name in ("scale", "epochs", "seeds")})
    stand_ins = fill_mirror(options.data, folder / "mirror", options.scale)
    print(f"The graphs that are random stand-ins: {', '.join(stand_ins) or 'none'}.", flush=True)
    with serving(folder / "mirror") as url:
        config = {name: getattr(options, name) for name in ("epochs", "seeds", "methods", "device")}
        config["data_mirror"] = url
        config["dataset_settings"] = {name: {"stand_in_graph": blob} for name, blob in stand_ins.items()}
        status = run_workflow(folder, config, for_snakemake, options.minutes)

    usages = sorted(all_usages(folder / LOGS), key=share_of_request)
    print_peaks([usage for usage in usages if usage.requested_mb])
    write_csv(folder / "jobs.csv", list(Usage.model_fields), [list(usage.model_dump().values()) for usage in usages])
    print(f"Every job's time and memory are in {folder / 'jobs.csv'}")
    report = folder / "reports/paper/report.html"
    if status:
        print("The rehearsal has not finished. The same command goes on with it.")
    elif report.exists():
        print(f"The report is {report}")
    return status


def claim(folder: Path, sizes: dict[str, Any]) -> None:
    """Mark the folder as that of a rehearsal of these sizes, so that its table of jobs has no other's rows."""
    note = folder / "rehearsal.json"
    if note.exists():
        stored = read_json(note)["sizes"]
        if stored != sizes:
            earlier = " ".join(f"--{name} {value:g}" for name, value in stored.items())
            raise InputError(f"{folder} holds a rehearsal with {earlier}. Give those, or another --folder.")
    elif folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty, and holds no rehearsal. Give another --folder.")
    write_json(note, {"sizes": sizes})


def run_workflow(folder: Path, config: dict[str, Any], arguments: Sequence[str], minutes: float | None) -> int:
    config_file = folder / "rehearsal.yaml"
    write_text(config_file, yaml.safe_dump(config))
    places = ["--configfile", str(config_file), "--snakefile", str(CHECKOUT / "Snakefile"), "--directory", str(folder)]
    command = [sys.executable, "-m", "snakemake", *places, "--cores", "all", *arguments]
    # With a cache of its own, the rehearsal does all that a first run does, and leaves nothing in the user's.
    variables = {"ISNN_CACHE": str(folder / "cache"), "no_proxy": LOOPBACK}
    with subprocess.Popen(command, env=os.environ | variables) as snakemake:
        try:
            return snakemake.wait(None if minutes is None else 60 * minutes)
        except subprocess.TimeoutExpired:
            interrupt(psutil.Process(snakemake.pid))
        except KeyboardInterrupt:
            pass  # The terminal has interrupted Snakemake and its jobs too.
        snakemake.wait()
        return STOPPED_EARLY


def interrupt(snakemake: psutil.Process) -> None:
    """Do what Ctrl-C does, so that each job writes its checkpoint."""
    for process in [snakemake, *snakemake.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signal.SIGINT)


def share_of_request(usage: Usage) -> float:
    return usage.peak_mb / usage.requested_mb if usage.requested_mb else 0


def print_peaks(usages: Sequence[Usage]) -> None:
    if not usages:
        return
    print(f"\n{'Peak MB':>8}{'Asks for':>10}{'Share':>7}{'GPU MB':>8}{'Seconds':>9}  Job")
    for usage in usages:
        on_gpu = "" if usage.peak_gpu_mb is None else f"{usage.peak_gpu_mb:,}"
        figures = f"{usage.peak_mb:8,}{usage.requested_mb:10,}{share_of_request(usage):7.0%}{on_gpu:>8}"
        state = "" if usage.finished else " (not finished)"
        print(f"{figures}{usage.seconds:9,.0f}  {usage.rule}: {usage.what or usage.dataset}{state}")
    too_large = sum(share_of_request(usage) > 1 for usage in usages)
    print(f"\nOf {counted(len(usages), 'job')}, {too_large or 'none'} took more memory than SLURM would be asked for.")


if __name__ == "__main__":
    with reporting():
        sys.exit(main())

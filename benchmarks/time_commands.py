"""Times what users wait for, and with --against the same in another checkout.

Each round runs the checkouts in turn, with new folders and an empty cache. Both use this Python's libraries.
"""

import argparse
import json
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from measuring import measure

DATASETS = ("ppi_bp", "phenopackets", "reactome")


class Command(NamedTuple):
    name: str
    arguments: list[object]
    timed_run: str | None = None
    """With the name of a run's folder, the figure is that run's median epoch, and not the time of the command."""


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with a folder for each dataset")
    parser.add_argument("--dataset", action="append", choices=DATASETS, help="by default, all")
    parser.add_argument("--against", type=Path, help="another checkout of isnn")
    parser.add_argument("--rounds", type=int, default=3, help="how many to take the median of")
    options = parser.parse_args(arguments)

    checkouts = {"this": Path(__file__).resolve().parents[1]}
    if options.against:
        checkouts["other"] = options.against.resolve()
        if not (options.against / "src/isnn").is_dir():
            parser.error(f"{options.against} is not a checkout of isnn: it has no src/isnn")
    folders = [options.data.resolve() / name for name in options.dataset or DATASETS]
    if missing := [folder for folder in folders if not folder.is_dir()]:
        parser.error(f"{missing[0]} is not a folder. Name the datasets that you have with --dataset.")

    print(f"Seconds on the clock, as the median of {options.rounds}.")
    print(f"{'':44}" + "".join(f"{side:>9}" for side in checkouts))
    for folder in folders:
        seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for _ in range(options.rounds):
            for side, checkout in checkouts.items():
                for name, taken in time_in(checkout, commands(folder)).items():
                    seconds[name][side].append(taken)
        for name, sides in seconds.items():
            medians = [statistics.median(rounds) for rounds in sides.values()]
            speed_up = f"{medians[1] / medians[0]:8.2f}× as fast" if options.against else ""
            print(f"{name:44}" + "".join(f"{median:9.3f}" for median in medians) + speed_up, flush=True)


def time_in(checkout: Path, listed: Sequence[Command]) -> dict[str, float]:
    """Run the commands one after another in one new folder. Each starts with an empty cache."""
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        for number, command in enumerate(listed):
            variables = {"ISNN_CACHE": f"cache{number}", "PYTHONPATH": str(checkout / "src")}
            seconds[command.name] = measure(["-m", "isnn", *command.arguments], variables, Path(folder)).seconds
            if command.timed_run:
                record = json.loads(Path(folder, command.timed_run, "run.json").read_text())
                seconds[command.name] = record["seconds_per_epoch"]
    return seconds


def commands(data: Path) -> list[Command]:
    """Return the `isnn` commands that are timed on a dataset's folder."""
    if data.name == "ppi_bp":
        eignn = ["fit", data, "--method", "eignn_plain", "--epochs", 40, "--threads", 1, "--out", "run"]
        return [Command("An epoch of eignn_plain on PPI-BP", eignn, timed_run="run")]
    if data.name == "phenopackets":
        return [
            Command(
                "fit on phenopackets, with one thread",
                ["fit", data, "--method", "auto", "--threads", 1, "--out", "run"],
            )
        ]
    files = ["--edges", "iRefIndex.sif", "--subgraphs", "ReactomePathways.gmt", "--subgraphs", "topics.csv"]
    reading = ["--column", "subgraph=pathway", "--column", "label=topic", "--unknown-nodes", "drop"]
    explain = [data / "h.all.v7.0.symbols.gmt", "--unknown-nodes", "drop", "--out", "new.csv", "--explain", "parts.csv"]
    return [
        Command("evaluate on Reactome", ["evaluate", data, *files, *reading, "--out", "topics"]),
        Command("predict --explain on the 50 hallmark sets", ["predict", "topics/model", *explain]),
    ]


if __name__ == "__main__":
    main()

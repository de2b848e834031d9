"""Times what users wait for, and with --against the same in another checkout.

Each round runs the checkouts in turn, with new folders and an empty cache. Both use this Python's libraries.
"""

import argparse
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from measuring import measure
from stand_ins import write_many_classes, write_many_subgraphs

GENERATED = ("example", "two_million_edges", "many_classes")
REAL = ("reactome", "teams", "phenopackets")
CHECKOUT = Path(__file__).resolve().parents[1]

Commands = dict[str, list[object]]
"""Each command has a name, and Python's arguments."""

_ESTIMATOR = """
import sys, isnn
dataset = isnn.load_dataset(sys.argv[1])
isnn.SubgraphClassifier().fit(dataset).predict([[dataset.node_ids[0]]])
"""


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with a folder for each real dataset")
    parser.add_argument("--dataset", action="append", choices=GENERATED + REAL, help="by default, all")
    parser.add_argument("--against", type=Path, help="another checkout of isnn")
    parser.add_argument("--rounds", type=int, default=3, help="how many to take the median of")
    options = parser.parse_args(arguments)

    checkouts = {"this": CHECKOUT}
    if options.against:
        checkouts["other"] = options.against.resolve()
        if not (options.against / "src/isnn").is_dir():
            parser.error(f"{options.against} is not a checkout of isnn: it has no src/isnn")
    names = options.dataset or GENERATED + REAL
    if missing := [name for name in names if name in REAL and not (options.data / name).is_dir()]:
        parser.error(f"{options.data / missing[0]} is not a folder. Name the datasets that you have with --dataset.")

    print(f"Seconds on the clock, as the median of {options.rounds}.")
    print(f"{'':44}" + "".join(f"{side:>9}" for side in checkouts))
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            folder = options.data.resolve() / name if name in REAL else generate(Path(scratch, name))
            compare(commands(folder), checkouts, options.rounds)


def compare(listed: Commands, checkouts: dict[str, Path], rounds: int) -> None:
    seconds: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(rounds):
        for side, checkout in checkouts.items():
            for name, taken in time_in(checkout, listed).items():
                seconds[name][side].append(taken)
    for name, sides in seconds.items():
        medians = [statistics.median(each) for each in sides.values()]
        speed_up = f"{medians[1] / medians[0]:8.2f}× as fast" if len(medians) > 1 else ""
        print(f"{name:44}" + "".join(f"{median:9.1f}" for median in medians) + speed_up, flush=True)


def time_in(checkout: Path, listed: Commands) -> dict[str, float]:
    """Run the commands one after another in one new folder. Each starts with an empty cache."""
    seconds = {}
    with tempfile.TemporaryDirectory() as folder:
        for number, (name, arguments) in enumerate(listed.items()):
            variables = {"ISNN_CACHE": f"cache{number}", "PYTHONPATH": str(checkout / "src")}
            seconds[name] = measure(arguments, variables, Path(folder)).seconds
    return seconds


def generate(folder: Path) -> Path:
    if folder.name == "two_million_edges":
        return write_many_subgraphs(folder, nodes=200_000, edges=2_000_000, count=5000)
    if folder.name == "many_classes":
        return write_many_classes(folder, classes=2000, count=6000)
    measure(["-m", "isnn", "example", folder], {"PYTHONPATH": str(CHECKOUT / "src")})
    return folder


def commands(data: Path) -> Commands:
    """Return the commands that are timed on a dataset's folder."""
    isnn: list[object] = ["-m", "isnn"]
    explain = ["--out", "classes.csv", "--explain", "parts.csv", "--report", "classes.html"]
    if data.name == "example":
        return {
            "inspect on the example": [*isnn, "inspect", data],
            "evaluate on the example": [*isnn, "evaluate", data, "--out", "result"],
            "predict --explain on the example": [*isnn, "predict", "result/model", data / "new.csv", *explain],
            "embed on the example": [*isnn, "embed", data, "--out", "vectors.csv"],
            "the estimator on the example": ["-c", _ESTIMATOR, data],
        }
    if data.name == "reactome":
        files = ["--edges", "iRefIndex.sif", "--subgraphs", "ReactomePathways.gmt", "--subgraphs", "topics.csv"]
        files += ["--column", "subgraph=pathway", "--column", "label=topic", "--unknown-nodes", "drop"]
        hallmarks = [data / "h.all.v7.0.symbols.gmt", "--unknown-nodes", "drop"]
        return {
            "evaluate on reactome": [*isnn, "evaluate", data, *files, "--out", "topics"],
            "predict --explain on the 50 hallmark sets": [*isnn, "predict", "topics/model", *hallmarks, *explain],
            "embed on reactome": [*isnn, "embed", data, *files, "--out", "vectors.csv"],
        }
    return {f"fit on {data.name}": [*isnn, "fit", data, "--method", "auto", "--out", "run"]}


if __name__ == "__main__":
    main()

"""Measures the time and memory of `isnn fit` on a large, sparse graph with many small subgraphs.

The default sizes are those of the money-laundering benchmark Elliptic2.
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

from measuring import measure
from stand_ins import write_many_subgraphs

from isnn.io.files import read_info, read_json
from isnn.runs.memory import PRETRAINING, READING, Sizes, peak_bytes


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", default="auto")
    parser.add_argument("--nodes", type=int, default=49_000_000)
    parser.add_argument("--edges", type=int, default=196_000_000)
    parser.add_argument("--subgraphs", type=int, default=122_000)
    parser.add_argument("--data", type=Path, help="a dataset's folder, in place of a generated one")
    options = parser.parse_args(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        sizes = (options.nodes, options.edges, options.subgraphs)
        data = options.data or write_many_subgraphs(Path(scratch, "data"), *sizes)
        print(describe_fit(data, options.method, Path(scratch, "run")))


def describe_fit(data: Path, method: str, out: Path) -> str:
    """Fit with no cache, and return a line on what that took."""
    taken = measure(["-m", "isnn", "fit", data, "--method", method, "--out", out], {"ISNN_CACHE": "off"})
    sizes = Sizes.of(read_info(out / "dataset.safetensors")["summary"])
    record = read_json(out / "run.json")
    stages = [READING, record["implementation"]]
    if record["pretraining"]:
        stages.append(PRETRAINING)
    estimate = max(peak_bytes(stage, sizes) for stage in stages)
    auroc = record["metrics"]["test"]["auroc"] or float("nan")
    return (
        f"{sizes.nodes:,} nodes, {sizes.edges:,} edges, {sizes.subgraphs:,} subgraphs: {taken.seconds:.0f} s, "
        f"a peak of {taken.peak_bytes / 1e9:.2f} GB (estimated {estimate / 1e9:.2f}), test AUROC {auroc:.3f}"
    )


if __name__ == "__main__":
    main()

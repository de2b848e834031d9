"""Times an epoch of ISNN beside its matrix products alone, and beside other methods' epochs.

The contenders take turns, so that a change in the machine's load reaches all of them alike.
"""

import argparse
import math
import statistics
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import torch
from stand_ins import random_dataset, with_random_features

import isnn
from isnn.io.processes import own_process
from isnn.methods.registry import load, resolve
from isnn.nn.isnn import Isnn
from isnn.runs.fitting import identity_of
from isnn.runs.problems import precomputed_problem
from isnn.runs.provenance import cpu_name, peak_memory
from isnn.runs.run import Inputs, Resources, Run
from isnn.runs.torch_state import compute_device
from isnn.runs.trainee import Trainee

Epoch = Callable[[], None]
_EPOCHS_A_TURN = 3


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="a dataset's folder; without one, a random graph of PPI-BP's size")
    parser.add_argument("--method", action="append", default=[], help="time this method too")
    parser.add_argument("--inner-steps", type=int, default=2, help="K")
    parser.add_argument("--epochs", type=int, default=12, help="how many to take the median of")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--cuda-graph", action="store_true", help="replay ISNN's epoch as a CUDA graph")
    parser.add_argument("--nodes", type=int, default=21_521)
    parser.add_argument("--edges", type=int, default=342_316)
    parser.add_argument("--subgraphs", type=int, default=1_591)
    parser.add_argument("--subgraph-size", type=int, default=10)
    options = parser.parse_args(arguments)

    if options.data:
        dataset = isnn.load_dataset(options.data)
    else:
        dataset = random_dataset(options.nodes, options.edges, options.subgraphs, options.subgraph_size)
    inputs = with_random_features(dataset)
    resources = Resources(options.device, options.threads, cuda_graph=options.cuda_graph)
    with compute_device(resources) as device:
        # E_s is empty, which hardly changes the cost.
        trainee = new_trainee("isnn", inputs, resources, device, inner_steps=options.inner_steps)
        assert isinstance(trainee.learner, Isnn)
        contenders: dict[str, Epoch] = {"isnn": trainee.epoch, "its matrix products": products_of(trainee.learner)}
        if device.type == "cpu":
            contenders["isnn, twice the threads"] = with_threads(contenders["isnn"], 2 * options.threads)
        for method in options.method:
            contenders.setdefault(method, new_trainee(method, inputs, resources, device).epoch)
        seconds = median_seconds(contenders, options.epochs, device)

    machine = torch.cuda.get_device_name(device) if device.type == "cuda" else cpu_name()
    sizes = dataset.summary()
    print(f"{sizes['nodes']:,} nodes, {sizes['edges']:,} edges, {sizes['subgraphs']:,} subgraphs")
    print(f"{machine}, threads: {options.threads}, K = {options.inner_steps}")
    print(f"The median of {options.epochs} epochs, validation included.")
    for name, value in seconds.items():
        print(f"{name:36}{1000 * value:10.1f} ms{value / seconds['isnn']:8.2f}× ISNN's time")
    print(f"Peak memory, of all contenders at once: {peak_memory() / 1e9:.2f} GB")


def new_trainee(name: str, inputs: Inputs, resources: Resources, device: torch.device, **params: object) -> Trainee:
    """Return a method's network, ready for its first epoch."""
    method = resolve(name, params)
    # A timed run has no limit of epochs but this one.
    identity = identity_of(inputs.dataset, method, seed=0, epochs=10_000).replace(timed=True)
    with tempfile.TemporaryDirectory() as folder:
        run = Run(identity, load(method.source), Path(folder), resources)
        trainee = Trainee(run, precomputed_problem(run, inputs), inputs.dataset, device)
    if resources.cuda_graph:
        trainee.use_cuda_graph()
    return trainee


def products_of(network: Isnn) -> Epoch:
    """Return only the products of an epoch: K + 2 sparse ones, K + 3 dense ones and 3 Gram matrices."""
    inner_steps = network.params.inner_steps
    dense = torch.randn_like(network.lower.z)
    out = torch.empty_like(dense)
    square = network.lower.operator.coupling().detach()

    def products() -> None:
        for _ in range(inner_steps + 2):
            network.lower.graph @ dense
        for _ in range(inner_steps + 3):
            torch.mm(dense, square, out=out)
        for _ in range(3):
            torch.mm(dense.T, out)

    return products


def with_threads(epoch: Epoch, threads: int) -> Epoch:
    def threaded_epoch() -> None:
        before = torch.get_num_threads()
        torch.set_num_threads(threads)
        epoch()
        torch.set_num_threads(before)

    return threaded_epoch


def median_seconds(contenders: Mapping[str, Epoch], epochs: int, device: torch.device) -> dict[str, float]:
    """Return the median time of so many epochs of each contender."""

    def seconds(epoch: Epoch) -> float:
        start = time.perf_counter()
        epoch()
        if device.type == "cuda":
            torch.cuda.synchronize(device)
        return time.perf_counter() - start

    for epoch in contenders.values():
        seconds(epoch)  # The very first epoch has work that is done only once.
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(math.ceil(epochs / _EPOCHS_A_TURN)):
        for name, epoch in contenders.items():
            seconds(epoch)  # The first of a turn refills the caches, which it would not have to do in training.
            times[name] += [seconds(epoch) for _ in range(_EPOCHS_A_TURN)]
    return {name: statistics.median(values[:epochs]) for name, values in times.items()}


if __name__ == "__main__":
    own_process()
    main()

"""Pretrains node features, for a dataset that has none. It sees the graph, and no subgraph or label."""

import logging
from pathlib import Path

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import nn

from isnn.data.dataset import Dataset, sparse_arrays
from isnn.errors import RunError
from isnn.io.cache import cached
from isnn.io.files import read_arrays, read_if_intact, write_arrays
from isnn.nn.link_gin import LinkGin
from isnn.nn.optimiser import Adam
from isnn.runs.devices import usable_gpus
from isnn.runs.identity import PRETRAINING_VERSION, FeatureSettings
from isnn.runs.loop import restore_state, run_epochs, save_state
from isnn.runs.progress import Progress
from isnn.runs.run import Resources
from isnn.runs.torch_state import compute_device, seed_generators

log = logging.getLogger(__name__)


class _Pretrainer(nn.Module):
    halted = False

    def __init__(self, adjacency: csr_array, settings: FeatureSettings, device: torch.device, path: Path) -> None:
        super().__init__()
        seed_generators(0, device)
        self.network = LinkGin(adjacency, settings.width)
        self.optimiser = Adam(self.network.parameters(), settings.lr)
        self.to(device)
        self.samples = min(settings.edges_per_step, self.network.edges.shape[1])
        self.device, self.path, self.epochs_done = device, path, 0
        if (stored := read_if_intact(path, read_arrays)) is not None:
            restore_state(self, device, stored[0])
            self.epochs_done = stored[1]["epochs"]
            log.info(f"Resuming the pretraining of the node features after epoch {self.epochs_done}.")

    def advance(self, most: int) -> str:
        self.network.loss(self.samples).backward()
        self.optimiser.step()
        self.epochs_done += 1
        return ""

    def progress(self) -> Progress:
        return Progress(epoch=self.epochs_done)

    def checkpoint(self) -> None:
        save_state(self, self.device, self.path, {"epochs": self.epochs_done})


def pretrain_features(
    adjacency: csr_array, settings: FeatureSettings, resources: Resources, checkpoint: Path
) -> np.ndarray:
    """Return one row a node. The work resumes from `checkpoint`, which the caller deletes once it has stored them."""
    with compute_device(resources) as device:
        pretrainer = _Pretrainer(adjacency, settings, device, checkpoint)
        run_epochs(pretrainer, settings.epochs, "node features", resources)
        features = pretrainer.network().numpy(force=True)
    if not np.isfinite(features).all():
        raise RunError(
            "Pretraining the node features diverged. "
            "Give a file of node features or, in the workflow's config, a lower `lr` under `features`."
        )
    return features


def write_features(path: Path, dataset: Dataset, settings: FeatureSettings, resources: Resources) -> None:
    """Store the dataset's own features, or pretrained ones, which the cache keeps for other runs on this graph."""
    if dataset.features is not None:
        write_arrays(path, {"features": dataset.features}, {"source": "supplied"})
        return
    checkpoint = path.with_suffix(".checkpoint")
    # A GPU draws other random numbers than the CPU, so each has its own entry, and a run repeats on either.
    on_gpu, graph = bool(usable_gpus(resources.device)), sparse_arrays("", dataset.adjacency).values()
    arrays = cached(
        "features",
        [PRETRAINING_VERSION, settings.model_dump(), on_gpu, *graph],
        lambda: {"features": pretrain_features(dataset.adjacency, settings, resources, checkpoint)},
    )
    write_arrays(path, arrays, {"source": "pretrained", **settings.model_dump()})
    checkpoint.unlink(missing_ok=True)

"""Keeps what SubGNN precomputed for the subgraphs' components on the device, and cuts it into batches."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array, vstack
from torch import Tensor, nn

from isnn.methods.subgnn import Params
from isnn.methods.subgnn.anchors import HALVES
from isnn.nn.batches import Pool, pools_of, upload_together


class Batch(NamedTuple):
    components: "Components"
    subgraphs: Tensor
    parts: Tensor
    """The numbers of those subgraphs' components."""
    owners: Tensor
    """Each component's place among `subgraphs`."""
    pool: Pool
    """This sums each component's members and then, for each half, component and layer, its neighborhood anchors."""

    def similarity(self, channel: str, half: str) -> Tensor:
        return self.components.get_buffer(f"{channel}_{half}_similarity")[self.parts].float()


class Components(nn.Module):
    position_internal_anchors: Tensor
    position_border_anchors: Tensor

    def __init__(self, arrays: Mapping[str, np.ndarray], nodes: int, params: Params) -> None:
        super().__init__()
        self.owners = arrays["component_owners"]
        self.layers = params.layers
        members = arrays["component_nodes"]
        entries = (np.ones(len(members), np.float32), members, arrays["component_starts"])
        sums = [csr_array(entries, (len(self.owners), nodes))]
        for channel, half in product(params.channels, HALVES):
            if channel == "neighborhood":
                sums.append(_messages(arrays, half, nodes))
            else:
                self._keep(arrays, f"{channel}_{half}_similarity")
            if channel == "position":
                self._keep(arrays, f"position_{half}_anchors")
        self.sums = vstack(sums, format="csr")

    def batches(self, subgraphs: list[np.ndarray], device: torch.device) -> list[Batch]:
        """Return a batch for each list of subgraphs."""
        parts, owners = [], []
        for rows in subgraphs:
            first, end = (np.searchsorted(self.owners, rows, side) for side in ("left", "right"))
            parts.append(np.concatenate([np.arange(*span) for span in zip(first, end, strict=True)]))
            owners.append(np.repeat(np.arange(len(rows)), end - first))
        pools = pools_of(self.sums, [self._rows_of_sums(own) for own in parts], device)
        uploaded = (upload_together(arrays, device) for arrays in (subgraphs, parts, owners))
        return [Batch(self, *fields) for fields in zip(*uploaded, pools, strict=True)]

    def _rows_of_sums(self, parts: np.ndarray) -> np.ndarray:
        count = len(self.owners)
        within_half = (self.layers * parts[:, None] + np.arange(self.layers)).ravel()
        starts_of_halves = range(count, self.sums.shape[0], count * self.layers)
        return np.concatenate([parts, *(start + within_half for start in starts_of_halves)])

    def _keep(self, arrays: Mapping[str, np.ndarray], name: str) -> None:
        self.register_buffer(name, torch.from_numpy(arrays[name]), persistent=False)


def _messages(arrays: Mapping[str, np.ndarray], half: str, nodes: int) -> csr_array:
    """Return one row for each component and layer, that sums its neighborhood anchors by similarity."""
    anchors = arrays[f"neighborhood_{half}_anchors"]
    weights = arrays[f"neighborhood_{half}_similarity"].astype(np.float32)
    starts = np.arange(0, anchors.size + 1, anchors.shape[-1])
    return csr_array((weights.ravel(), anchors.ravel(), starts), (len(starts) - 1, nodes))

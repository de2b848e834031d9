"""Solves Z = α A Z + A U by Chebyshev's iteration, where A is symmetric with a spectral radius of at most 1."""

import math
from collections.abc import Callable, Sequence

import torch
from numpy.polynomial import chebyshev
from torch import Tensor

# A sparse product of up to this many columns costs hardly more than one of a single column.
_NARROW = 16
# With more columns at once, the iteration's arrays leave the cache, and take much memory.
_MOST_COLUMNS = 64

Map = Callable[[Tensor], Tensor]


def diffuse_together(times: Map, inputs: Sequence[Tensor], alphas: Sequence[float], tolerance: float) -> list[Tensor]:
    """Return Z for each U and its α. Where α is 0, that is U itself.

    The count of steps is fixed beforehand, to bring the error below `tolerance` times the solution's norm. So each
    result is a symmetric linear map of its input, and the same call carries a gradient back exactly.
    """
    columns = inputs[0].shape[1]
    if columns > _MOST_COLUMNS:
        blocks = zip(*(one.split(_MOST_COLUMNS, dim=1) for one in inputs), strict=True)
        solved = [diffuse_together(times, block, alphas, tolerance) for block in blocks]
        return [torch.cat(parts, dim=1) for parts in zip(*solved, strict=True)]

    def each_times(matrices: list[Tensor]) -> Sequence[Tensor]:
        if len(matrices) > 1 and columns <= _NARROW:
            return times(torch.cat(matrices, dim=1)).split(columns, dim=1)
        return [times(matrix) for matrix in matrices]

    weights = {place: _step_weights(alpha, tolerance) for place, alpha in enumerate(alphas) if alpha}
    sources = dict(zip(weights, each_times([inputs[place] for place in weights]), strict=True))
    current = {place: source.contiguous().clone() for place, source in sources.items()}
    before = {place: torch.zeros_like(one) for place, one in current.items()}
    for step in range(max(map(len, weights.values()), default=0)):
        running = [place for place in weights if step < len(weights[place])]
        for place, spread in zip(running, each_times([current[place] for place in running]), strict=True):
            target = torch.add(sources[place], spread, alpha=alphas[place], out=spread)
            before[place], current[place] = current[place], before[place].lerp_(target, weights[place][step])
    return [current.get(place, one) for place, one in enumerate(inputs)]


def pooled_after_two_diffusions(
    times: Map, pool: Map, inputs: Tensor, alphas: Sequence[float], tolerance: float
) -> Tensor:
    """Return for each α what `pool` makes of one input, once `diffuse_together` has spread that twice.

    Each result is a polynomial of A. So all are sums of the same terms T_k(A) U, and each term is made only once.
    """
    coefficients = _coefficients_of_squares(alphas, tolerance).to(inputs)
    before = inputs.clone()
    current = times(inputs)
    sums = coefficients[0, :, None, None] * pool(before)
    for degree in range(1, len(coefficients)):
        if degree > 1:
            # This is Chebyshev's recurrence, T_k = 2 A T_{k-1} − T_{k-2}.
            before, current = current, before.lerp_(times(current), 2)
        sums.addcmul_(coefficients[degree, :, None, None], pool(current))
    return sums


def _coefficients_of_squares(alphas: Sequence[float], tolerance: float) -> Tensor:
    """Return a column for each α, with the Chebyshev coefficients of its map's square."""
    degree = 2 * max(1 + len(_step_weights(alpha, tolerance)) if alpha else 0 for alpha in alphas)
    # On a diagonal matrix, the maps give their polynomials' values at its entries.
    points = torch.from_numpy(chebyshev.chebpts1(degree + 1))[:, None]
    values = diffuse_together(points.mul, [torch.ones_like(points)] * len(alphas), alphas, tolerance)
    return torch.from_numpy(
        chebyshev.chebfit(points.numpy().ravel(), torch.cat(values, dim=1).square().numpy(), degree)
    )


def _step_weights(alpha: float, tolerance: float) -> list[float]:
    rate, weights = alpha / (1 + math.sqrt(1 - alpha**2)), [2.0]
    for _ in range(math.ceil(math.log(tolerance / 2) / math.log(rate)) - 1):
        weights.append(1 / (1 - alpha**2 * weights[-1] / 4))
    return weights[1:]

"""Multiplies a large sparse matrix by dense ones on several threads. SciPy itself takes one."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from isnn.io.machine import threads_of_blas

_ENTRIES_IN_A_BAND = 250_000


def product_in_threads(matrix: csr_array) -> Callable[[np.ndarray], np.ndarray]:
    """Return a function that gives `matrix @ dense`, to the last bit. Each thread takes bands of rows."""
    if matrix.nnz < 2 * _ENTRIES_IN_A_BAND or (threads := threads_of_blas()) == 1:
        return matrix.__matmul__
    inner_cuts = np.searchsorted(matrix.indptr, np.arange(_ENTRIES_IN_A_BAND, matrix.nnz, _ENTRIES_IN_A_BAND))
    bands = list(pairwise(np.unique([0, *inner_cuts, matrix.shape[0]]).tolist()))

    def times(dense: np.ndarray) -> np.ndarray:
        dense = np.ascontiguousarray(dense)
        product = np.empty((matrix.shape[0], dense.shape[1]), np.result_type(matrix.dtype, dense.dtype))

        def fill(band: tuple[int, int]) -> None:
            product[slice(*band)] = matrix[slice(*band)] @ dense

        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill, bands))
        return product

    return times

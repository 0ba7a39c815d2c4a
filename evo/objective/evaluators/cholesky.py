"""Solve a positive definite system, with the least overhead that LAPACK allows."""

import numpy as np
from scipy.linalg import blas, lapack

from evo.objective.evaluators.compiled import Unsupported
from evo.objective.predictions import Values

MAX_DRIFT = 3e-3  # of a matrix's eigenvalues by rounding, as a share of the penalty
ROUNDING: dict[type, float] = {np.float32: 2.0**-24, np.float64: 2.0**-53}
ROUTINES = {  # by the size of a number
    4: (lapack.spotrf, lapack.spotrs, blas.strsv),
    8: (lapack.dpotrf, lapack.dpotrs, blas.dtrsv),
}


def hides_rounding(penalty: float, order: int, size: float, dtype: type) -> bool:
    """Tell whether a penalty on the diagonal outweighs the rounding of entries of this size."""
    return ROUNDING[dtype] * order**0.5 * size < MAX_DRIFT * penalty


def solve(matrix: Values, right: Values, min_pivot: float = 0) -> Values:
    """Give the solution in the matrix's type, or raise `Unsupported` at a pivot that is too small.

    ``matrix`` is symmetric and in C order. It is overwritten.
    """
    factorise, solve_many, solve_triangle = ROUTINES[matrix.itemsize]
    factor, failed = factorise(matrix.T, lower=1, clean=0, overwrite_a=1)
    if failed or (min_pivot and not factor.diagonal().min() ** 2 > min_pivot):
        raise Unsupported
    if right.ndim == 2:
        return solve_many(factor, right, lower=1)[0]
    return solve_triangle(factor, solve_triangle(factor, right, lower=1), lower=1, trans=1)

"""Elastic nets along falling penalties, as in glmnet (Friedman, Hastie and Tibshirani, 2010).

Each step is a weighted least-squares problem for scikit-learn's coordinate descent. Its own
logistic solver for this penalty would take far longer than the search that it is set against.
"""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import expit, logit
from sklearn import config_context
from sklearn.linear_model import enet_path

from evo.objective.data import Table

LASSO_SHARE = 0.5
N_PENALTIES, PENALTY_STEP = 30, 0.75  # each penalty is this share of the one before
N_HALVINGS = 4  # of the step, to come close to a limit on the features
LEAST_VARIANCE = 0.001  # of a row in the logistic model, which keeps Newton's steps short
type Solution = tuple[np.ndarray, np.ndarray]  # coefficients (n_columns, n_models), and intercepts


def penalty_path(
    Z: Table,
    Y: np.ndarray,
    weights: np.ndarray,
    logistic: bool,
    kept: np.ndarray,
    fits: Callable[[np.ndarray], bool],
) -> Iterator[Solution]:
    """Yield `N_PENALTIES` solutions, with a model for each column of Y.

    The first penalty just lets a column in that is not `kept`. Where `fits` refuses further
    columns, the path goes on with those in use: at the penalty that lets so few in, their
    coefficients would be shrunk to next to nothing.
    """
    weights = weights / weights.sum()
    means = weights @ Y
    intercept = logit(means.clip(1e-6, 1 - 1e-6)) if logistic else means
    solution = np.zeros((Z.shape[1], Y.shape[1])), intercept
    slopes = abs(Z.T @ (weights[:, None] * (Y - means)))
    penalty = max(slopes[~kept].max(initial=0), 1e-9) / LASSO_SHARE
    n_halvings = 0
    step = partial(newton_step, Z, Y, weights, logistic)
    for _ in range(N_PENALTIES):
        while n_halvings <= N_HALVINGS:
            lower = penalty * PENALTY_STEP ** (0.5**n_halvings)
            attempt = step(solution, lower)
            if fits(attempt[0]):
                solution, penalty = attempt, lower
                break
            n_halvings += 1
        else:
            penalty *= PENALTY_STEP
            solution = step(solution, penalty, allowed=kept | solution[0].any(axis=1))
        yield solution


def newton_step(
    Z: Table,
    Y: np.ndarray,
    weights: np.ndarray,
    logistic: bool,
    start: Solution,
    penalty: float,
    allowed: np.ndarray | None = None,
) -> Solution:
    """Solve the quadratic approximation at `start`. One step is enough from a nearby penalty."""
    coef, intercept = start[0].copy(), start[1].copy()
    linear = Z @ coef + intercept
    fitted = expit(linear) if logistic else linear
    variances = (fitted * (1 - fitted)).clip(LEAST_VARIANCE) if logistic else np.ones(Y.shape)
    slopes = abs(Z.T @ (weights[:, None] * (Y - fitted)))
    # The strong rule: other columns would stay at zero (Tibshirani and others, 2012).
    in_play = (coef != 0) | (slopes > LASSO_SHARE * penalty * (2 - 1 / PENALTY_STEP))
    if allowed is not None:
        in_play &= allowed[:, None]
    targets = linear + (Y - fitted) / variances
    for k, columns in enumerate(map(np.flatnonzero, in_play.T)):
        A = Z[:, columns].toarray() if sparse.issparse(Z) else Z[:, columns]
        coef[columns, k], intercept[k] = _weighted_net(
            A, targets[:, k], weights * variances[:, k], penalty, coef[columns, k]
        )
    return coef, intercept


def _weighted_net(
    A: np.ndarray, target: np.ndarray, weights: np.ndarray, penalty: float, start: np.ndarray
) -> tuple[np.ndarray, float]:
    shares = weights / weights.sum()
    centre, level = shares @ A, shares @ target
    if not len(start):
        return start, level
    root = np.sqrt(len(weights) * weights)
    A, target = np.asfortranarray((A - centre) * root[:, None]), (target - level) * root
    is_long = A.shape[0] > A.shape[1]
    products = {"precompute": A.T @ A, "Xy": A.T @ target} if is_long else {"precompute": False}
    with config_context(skip_parameter_validation=True, assume_finite=True):
        coefs = enet_path(
            A,
            target,
            l1_ratio=LASSO_SHARE,
            alphas=[penalty],
            coef_init=start,
            check_input=False,
            tol=1e-3,
            max_iter=200,
            **products,
        )[1]
    return coefs[:, 0], level - centre @ coefs[:, 0]

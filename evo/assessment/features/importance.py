"""How much each chosen feature matters on unseen rows.

A feature's importance is the share of the target's variance that would go unexplained without
it. That is half the rise in squared error when other rows' values replace its own (Jansen,
1999), as those are off by twice its variance. For classes the target is their indicators, and
the predictions are probabilities. It is a mean over rows, so any fold can show it.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator

from evo.assessment.association import directions, substitutes
from evo.assessment.fitting.trial import Trial
from evo.assessment.parts import class_codes, labels_only, part, sample_rows, stack
from evo.assessment.scores.design import Design
from evo.assessment.scores.intervals import Z
from evo.assessment.scores.jackknife import deal_blocks
from evo.assessment.scores.responses import Responses
from evo.objective.data import Data, Indices, Table, take

# What one split may predict: so many rows, and so many cells. A lone split may take five times.
MOST_ROWS, MOST_CELLS, LONE_SPLIT = 4000, 1_000_000, 5
FEWEST_ROWS, MOST_DRAWS = 30, 20  # for each feature; and of other values for each row
type Losses = dict[int, np.ndarray]  # column -> a row like `Tested.scores`


def measure_losses(trial: Trial, model: BaseEstimator) -> Losses:
    """The importances in one split. `model` takes the search's chosen columns.

    A group's columns are replaced together. Of too many features, those that the F-test ranks
    lowest are not measured, and get NaN.
    """
    chosen, seed = np.flatnonzero(trial.search.support_), trial.split.seed
    bits = trial.masks.bit_of[chosen]
    budget = min(MOST_ROWS, MOST_CELLS // len(chosen)) * (LONE_SPLIT if trial.in_blocks else 1)
    measured = pd.unique(bits[np.argsort(-trial.f_test[chosen])])[: max(budget // FEWEST_ROWS, 1)]
    n_rows = max(budget // len(measured), FEWEST_ROWS)
    rows = sample_rows(trial.data, trial.split.test, n_rows, seed)
    rows = np.tile(rows, min(n_rows // len(rows), MOST_DRAWS))
    train = part(labels_only(trial.data), trial.split.train)
    chances = None if train.weights is None else train.weights / train.weights.sum()
    donors = np.random.default_rng([seed, trial.split.fold]).choice(train.X, len(rows), p=chances)
    X, others = (take(take(trial.data.X, some), None, chosen) for some in (rows, donors))

    tables = [X, *(_with_columns(X, others, np.flatnonzero(bits == bit)) for bit in measured)]
    test = part(replace(trial.data, X=None), rows)
    errors = _squared_errors(model, stack(tables), test).reshape(len(tables), len(rows))
    rises = (errors[1:] - errors[0]) / 2 / (_variance(train) or 1)
    if trial.data.weights is not None and test.weights is not None:
        rises *= test.weights / trial.data.weights[trial.split.test].mean()
    parts = [np.ones(len(rows), bool)]
    if trial.in_blocks:
        blocks = deal_blocks(replace(test, groups=rows if test.groups is None else test.groups))
        parts += [blocks == block for block in np.unique(blocks)]
    means = np.transpose([rises[:, some].mean(axis=1) for some in parts])
    # A linear model of correlated features can go far astray, but all is lost at 1.
    means /= np.maximum(abs(means[:, :1]), 1)
    by_bit = dict(zip(measured, means, strict=True))
    unknown = np.full(len(parts), np.nan)
    return {int(at): by_bit.get(bit, unknown) for at, bit in zip(chosen, bits, strict=True)}


def rank_features(
    columns: Indices,
    names: np.ndarray,
    losses: Sequence[Losses],
    design: Design,
    seen: Data,
) -> pd.DataFrame:
    """The table of `Assessment.importances`. A split that did not choose a feature counts as 0."""
    width = min(len(row) for split in losses for row in split.values())
    rows = []
    for at in columns:
        table = np.array([split.get(at, np.zeros(width))[:width] for split in losses])
        scores = design.combine(table)
        frequency = np.mean([at in split for split in losses])
        margin = design.margin(scores) if frequency else np.nan
        low, high = np.clip([scores.value - margin, scores.value + margin], -1, 1)
        rows.append((_shrunk(scores.value, margin), low, high, frequency))
    measures = ["importance", "importance_low", "importance_high", "frequency"]
    parts = [
        pd.DataFrame({"position": columns, "feature": names[columns]}),
        pd.DataFrame(rows, columns=measures),
        directions(seen, columns, design.measure.positive),
        pd.DataFrame({"substitutes": [list(names[at]) for at in substitutes(seen, columns)]}),
    ]
    ranked = pd.concat(parts, axis=1).sort_values(["importance", "frequency"], ascending=False)
    return ranked.reset_index(drop=True)


def _shrunk(mean: float, margin: float) -> float:
    """Pull an uncertain mean toward 0.

    The final search also saw the test rows, so it favours features that were lucky on them.
    """
    if not margin > 0:
        return mean
    return mean * mean**2 / (mean**2 + (margin / Z) ** 2)


def _with_columns(X: Table, others: Table, columns: Indices) -> Any:
    """A copy of X with these columns from the other table."""
    replaced = np.isin(np.arange(X.shape[1]), columns)
    if sparse.issparse(X):
        return X.multiply(~replaced) + others.multiply(replaced)
    if isinstance(X, pd.DataFrame):
        X = X.copy()
        for at in columns:
            X.isetitem(at, others.iloc[:, at].set_axis(X.index))
        return X
    if hasattr(X, "with_columns"):  # polars
        return X.with_columns(take(others, None, columns))
    return np.where(replaced, others, X)


def _squared_errors(model: BaseEstimator, X: Table, test: Data) -> np.ndarray:
    """X holds the test rows several times over."""
    responses, n_copies = Responses(model, X, test.classes), X.shape[0] // len(test.y)
    if test.classes is None:
        return (responses["predict"].ravel() - np.tile(test.y, n_copies)) ** 2
    is_class = np.tile(class_codes(test), n_copies)[:, None] == np.arange(len(test.classes))
    return ((responses.evidence() - is_class) ** 2).sum(axis=1)


def _variance(rows: Data) -> float:
    if rows.classes is None:
        mean = np.average(rows.y, weights=rows.weights)
        return float(np.average((rows.y - mean) ** 2, weights=rows.weights))
    totals = np.bincount(class_codes(rows), rows.weights)
    return float(1 - totals @ totals / totals.sum() ** 2)

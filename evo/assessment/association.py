"""How single features go with the target and with each other."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, stats

from evo.assessment.parts import class_codes, part, sample_rows
from evo.method.constants import DEFAULT, Method
from evo.method.encoding import encode
from evo.method.rankings import Ranker
from evo.objective.data import Data, Indices, take
from evo.space import MaskSpace

type Mask = NDArray[np.bool_]
MOST_ROWS = 2000
CLEAR_TREND = 2.0  # standard errors; a weaker rank correlation has no direction
LEAST_CORRELATION, MOST_SUBSTITUTES = 0.8, 5
BLOCK = 256  # features whose correlations with all others are held at once


def make_ranker(data: Data, seed: int, method: Method = DEFAULT) -> Ranker:
    return Ranker(data, encode(data.X), np.arange(len(data.y)), seed, method)


def top_features(masks: MaskSpace, merits: np.ndarray, size: int) -> Mask:
    """The valid subset of about `size` columns with the highest merits. Groups go by their mean."""
    order = np.argsort(-np.bincount(masks.bit_of, merits) / masks.widths, kind="stable")
    return masks.top(order, size)[masks.bit_of]


def explained_shares(ranker: Ranker) -> np.ndarray:
    """The share of each column's variance that the target explains, as the F-test ranks them."""
    weighted = ranker.Y * ranker.weights[:, None]
    # A class's sum of squares is divided by its size, and a quantity's by its variance.
    sizes = np.bincount(ranker.channels, ranker.weights)
    shares = ((ranker.Z @ weighted) ** 2 / sizes).sum(axis=1) / len(weighted)
    merits = np.zeros(ranker.n_features)
    np.maximum.at(merits, ranker.origins, shares)
    return merits


def directions(data: Data, columns: Indices, positive: Any) -> pd.DataFrame:
    """Each column's ``direction`` by itself, and for classes the one that it is ``highest_in``.

    The direction is 1 if it rises with the quantity or the positive class, -1 if it falls, and
    0 if it does neither clearly. It is missing for text, and for more than two classes.
    """
    data = _sample(data)
    X = take(data.X, None, columns)
    table = pd.DataFrame(X.toarray() if sparse.issparse(X) else np.asarray(X)).infer_objects()
    ranks = table.select_dtypes(["number", "bool"]).astype(float).rank()
    found = pd.DataFrame({"direction": pd.array([None] * len(columns), "Int64")})
    if data.targets is not None and (data.classes is None or positive is not None):
        target = stats.rankdata(data.targets if positive is None else data.y == positive)
        with np.errstate(all="ignore"):
            trend = ranks.corrwith(pd.Series(target)).fillna(0) * np.sqrt(ranks.count())
        found["direction"] = (np.sign(trend) * (abs(trend) > CLEAR_TREND)).astype("Int64")
    if data.classes is not None:
        means = ranks.groupby(class_codes(data)).mean().fillna(0)
        found["highest_in"] = means.idxmax().map(dict(enumerate(data.classes.tolist())))
    return found


def substitutes(data: Data, columns: Indices) -> list[Indices]:
    """For each of the columns, the others that correlate closely with it, the closest first."""
    ranker = make_ranker(_sample(data), 0)
    Z, origins = ranker.Z, ranker.origins
    is_single = np.bincount(origins)[origins] == 1  # not one category of several
    found = dict.fromkeys(columns.tolist(), np.empty(0, np.intp))
    asked = np.flatnonzero(np.isin(origins, columns) & is_single)
    for block in np.split(asked, range(BLOCK, len(asked), BLOCK)):
        for at, closeness in zip(block, abs(Z[block] @ Z.T) / Z.shape[1], strict=True):
            close = np.flatnonzero((closeness >= LEAST_CORRELATION) & is_single)
            close = close[close != at]
            found[origins[at]] = origins[close[np.argsort(-closeness[close])[:MOST_SUBSTITUTES]]]
    return list(found.values())


def _sample(data: Data) -> Data:
    return part(data, sample_rows(data, np.arange(len(data.y)), MOST_ROWS, 0))

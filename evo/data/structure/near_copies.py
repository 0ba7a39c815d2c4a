"""Find rows that are copies but for a little noise.

Among independent rows, the number of pairs within a distance grows at least in proportion to that
distance. Near copies show as a gap: many pairs that are very close, and then hardly any.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse

from evo.data.structure.groups import linked

SKETCH_WIDTH = 64  # columns; wider tables are folded into so many
CELLS_AT_ONCE = 400_000
LONG = 30_000  # rows, above which a part of them tells whether there are copies
LEAF_ROWS = 400  # rows are compared only within neighbourhoods of at most this size
LEAVES_SCREENED = 6
MOST_ROUNDS = 8  # of cutting the rows into neighbourhoods anew, for copies that a cut has parted
FARTHEST_COPY = 0.3  # of the usual distance between two rows
GAP = 1.8  # the distance grows by this factor while the close pairs grow by a tenth
EVIDENCE = 15  # chance leaves such a gap with a probability below exp(-EVIDENCE)
FEWEST_CLUMPS = 8  # fewer are the table's own clusters


def sketch(X: pd.DataFrame | sparse.sparray) -> np.ndarray:
    """The rows as points in a few dimensions, in which every column counts about alike."""
    rng = np.random.default_rng(0)
    if isinstance(X, pd.DataFrame):
        matrix = _standardised(X, rng)
        if matrix.shape[1] <= SKETCH_WIDTH:
            return matrix
    else:
        matrix = sparse.csr_array(X, dtype=float).sorted_indices()
        matrix.data = np.nan_to_num(matrix.data, posinf=0, neginf=0)
        sizes = np.sqrt(matrix.power(2).mean(axis=0))
        matrix = matrix @ sparse.diags_array(1 / np.where(sizes, sizes, 1))
    # Sums of columns with random signs keep distances (Charikar et al.'s count sketch). Weights
    # that differ a little keep unlike rows of 0s and 1s from having the same sums.
    columns = np.arange(matrix.shape[1])
    weights = rng.choice([-1, 1], len(columns)) * rng.uniform(0.9, 1.1, len(columns))
    points = matrix @ sparse.csr_array((weights, (columns, columns % SKETCH_WIDTH)))
    return points.toarray() if sparse.issparse(points) else points


def near_copy_codes(X: pd.DataFrame) -> np.ndarray | None:
    """A code for each of these distinct rows, shared by near copies; None if there are none."""
    from scipy.spatial.distance import pdist

    rng, n_rows = np.random.default_rng(0), len(X)
    if n_rows <= FEWEST_CLUMPS:
        return None
    points = sketch(X.iloc[_patches(X)] if n_rows > LONG else X)
    if (radius := _copy_radius(points, rng)) is None:
        return None
    points = sketch(X) if n_rows > LONG else points
    codes = np.arange(n_rows)
    for _ in range(MOST_ROUNDS):
        pairs = []
        for rows in _neighbourhoods(points, rng):
            close = np.flatnonzero(pdist(points[rows]) <= radius)
            pairs.append([codes[rows[side[close]]] for side in np.triu_indices(len(rows), 1)])
        n_before = int(codes.max()) + 1
        codes = linked(n_before, *np.hstack(pairs))[codes]
        if codes.max() + 1 == n_before:
            break
    return pd.factorize(codes)[0] if codes.max() + 1 >= FEWEST_CLUMPS else None


def _patches(X: pd.DataFrame) -> np.ndarray:
    """About a tenth of the rows, with most of their copies: cells of a grid on a few columns.

    Every hundredth row is there too, for the many copies of a few rows that the cells may miss.
    """
    numbers = X.select_dtypes("number")
    X = numbers if numbers.shape[1] >= 4 else X  # text is slower to place
    corners = np.floor(sketch(X.iloc[:, :: -(-X.shape[1] // 4)]))
    cells = (corners @ np.array([1, 3, 5, 7], np.float32)[: corners.shape[1]]).astype(int) % 11
    chosen = cells == cells[0]
    chosen[::100] = True
    return np.flatnonzero(chosen)


def _standardised(X: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """Numbers of unit spread. A category gets a random number, and a gap the column's mean."""
    numbers = X.select_dtypes("number")
    text = X.select_dtypes(exclude="number").to_numpy(object)
    codes, words = pd.factorize(text.ravel("F"), use_na_sentinel=False)
    drawn = pd.DataFrame(rng.normal(size=len(words))[codes].reshape(text.shape, order="F"))
    matrix = np.empty(X.shape, np.float32, order="F")  # as a frame lies, and half its size
    step = max(1, CELLS_AT_ONCE // len(X))
    for frame, columns in zip((numbers, drawn), np.hsplit(matrix, [numbers.shape[1]]), strict=True):
        for start in range(0, frame.shape[1], step):
            part = frame.iloc[:, start : start + step].to_numpy(np.float64)
            sample = np.ma.masked_invalid(part[:: max(1, len(part) // 2000)])
            spread = sample.std(axis=0).filled(0)
            centred = part - sample.mean(axis=0).filled(0)
            columns[:, start : start + step] = centred / np.where(spread, spread, 1)
    matrix[~np.isfinite(matrix)] = 0
    return matrix


def _neighbourhoods(points: np.ndarray, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Halve the rows along random directions, until the parts are small."""
    depth = max(0, int(np.ceil(np.log2(len(points) / LEAF_ROWS))))
    parts = [np.arange(len(points))]
    for heights in rng.normal(size=(depth, points.shape[1])).astype(points.dtype) @ points.T:
        ranked = [rows[np.argpartition(heights[rows], len(rows) // 2)] for rows in parts]
        parts = [half for rows in ranked for half in np.split(rows, [len(rows) // 2])]
    yield from parts


def _close_pairs(points: np.ndarray, limit: float, rng: np.random.Generator) -> np.ndarray:
    """The distances up to `limit` in a few neighbourhoods, from the least."""
    from scipy.spatial.distance import pdist

    leaves = list(_neighbourhoods(points, rng))
    screened = rng.permutation(len(leaves))[:LEAVES_SCREENED]
    distances = np.concatenate([pdist(points[leaves[leaf]]) for leaf in screened])
    return np.sort(distances[distances <= limit])


def _copy_radius(points: np.ndarray, rng: np.random.Generator) -> float | None:
    """The distance within which rows are copies, if the distances have a gap."""
    usual = np.sqrt(2 * points[:: max(1, len(points) // 2000)].var(axis=0).sum())
    limit = GAP * FARTHEST_COPY * usual
    distances = _close_pairs(points, limit, rng)
    counts = np.arange(1, len(distances) + 1)
    beyond = np.append(distances, limit)[np.minimum(counts + counts // 10, len(distances))]
    gaps = (beyond + 1e-12) / (distances + 1e-12)
    before_gap = np.flatnonzero((gaps >= GAP) & (counts * np.log(gaps) >= EVIDENCE))
    if not len(before_gap):
        return None
    radius = np.sqrt(GAP) * distances[before_gap[-1]]
    # Columns with a few values leave gaps too, but also when each is shuffled on its own.
    n_by_chance = len(_close_pairs(rng.permuted(points, axis=0), radius, rng))
    return float(radius) if counts[before_gap[-1]] > 10 * n_by_chance else None

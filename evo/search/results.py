"""Lay a search's rows out as ``cv_results_`` and as a Pareto front."""

from collections.abc import Sequence
from typing import Any

import moocore
import numpy as np
from numpy.typing import NDArray

from evo.engine.ledger import Row
from evo.space import Space
from evo.space.genome import PACKED


def cv_results(
    rows: Sequence[Row], space: Space, n_folds: int, names: Sequence[str] = ()
) -> dict[str, Any]:
    """Give one entry for each candidate, under scikit-learn's keys and evo's own.

    ``names`` are those of several scorings, the one that was searched by first.
    """
    cells = np.full((len(rows), n_folds, 3 + max(len(names), 1)), np.nan)
    ran = np.arange(n_folds) < np.array([len(row.results) for row in rows])[:, None]
    missing = (np.nan,) * (len(names) - 1)  # a failed fold has no other scores
    cells[ran] = [r[:4] + (r.others or missing) for row in rows for r in row.results.values()]
    scores, _, fit_times, score_times, *others = cells.transpose(2, 0, 1)
    params = [space.params.decode(row.candidate.alleles) for row in rows]
    means = np.array([row.score for row in rows])

    results: dict[str, Any] = {}
    for name, times in {"fit_time": fit_times, "score_time": score_times}.items():
        results[f"mean_{name}"], results[f"std_{name}"] = np.nanmean(times, 1), np.nanstd(times, 1)
    for name in space.params.dimensions:
        values = np.fromiter((each[name] for each in params), object, len(rows))
        results[f"param_{name}"] = np.ma.array(values, mask=False)
    results["params"] = params
    results |= _score_columns("score", scores, means)
    if names:
        results |= _score_columns(names[0], scores, means)
    for name, other in zip(names[1:], others, strict=True):
        results |= _score_columns(name, other, other.mean(axis=1))
    results["fitness"] = np.array([row.fitness for row in rows])
    if (width := max(len(row.objectives) for row in rows)) > 1:
        failed = (np.nan,) * width
        results["objectives"] = [row.objectives if row.by_fold else failed for row in rows]
    results["status"] = np.array([row.status.value for row in rows])
    results["generation"] = np.array([row.generation for row in rows])
    if space.masks:
        sizes = np.array([row.candidate.n_features for row in rows])
        columns = np.frombuffer(b"".join(row.candidate.packed_columns for row in rows), PACKED)
        support = np.zeros((len(rows), space.masks.n_features), bool)
        support[np.arange(len(rows)).repeat(sizes), columns] = True
        results["support"] = list(support)  # a list, so that a DataFrame can hold it
        results["n_features"] = sizes
    return results


def _score_columns(name: str, by_fold: NDArray, means: NDArray) -> dict[str, NDArray]:
    losses = np.where(np.isnan(means), np.inf, -means)
    ranks = 1 + np.sort(losses).searchsorted(losses)
    return {
        **{f"split{fold}_test_{name}": scores for fold, scores in enumerate(by_fold.T)},
        f"mean_test_{name}": means,
        f"std_test_{name}": by_fold.std(axis=1),
        f"rank_test_{name}": ranks.astype(np.int32),
    }


def pareto_front(results: dict[str, Any]) -> dict[str, NDArray]:
    """Give, by size, the complete rows that no other beats in every objective.

    Unless a user's fitness has several, the objectives are the score and a small size.
    """
    scores, sizes = results["mean_test_score"], results["n_features"]
    points = np.array(results.get("objectives", np.column_stack([scores, -sizes])))
    order = np.lexsort((-results["fitness"], -scores, sizes))
    order = order[~np.isnan(scores[order])]
    firsts = np.sort(np.unique(points[order], axis=0, return_index=True)[1])  # of equal points
    index = order[firsts][moocore.is_nondominated(points[order[firsts]], maximise=True)]
    front = {
        "n_features": sizes[index],
        "score": scores[index],
        "index": index,
        "support": np.array([results["support"][at] for at in index]),
    }
    return front | {"objectives": points[index]} if "objectives" in results else front

"""Lay a search's rows out as ``cv_results_`` and as a Pareto front."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import rankdata

from evo.engine.ledger import Row
from evo.space import Space


def cv_results(rows: Sequence[Row], space: Space, n_folds: int) -> dict[str, Any]:
    """Give one entry for each candidate, under scikit-learn's keys and evo's own."""
    cells = np.full((len(rows), n_folds, 4), np.nan)
    for at, row in enumerate(rows):
        cells[at, : len(row.results)] = [result[:4] for result in row.results.values()]
    scores, _, fit_times, score_times = cells.transpose(2, 0, 1)
    params = [space.params.decode(row.candidate.alleles) for row in rows]
    means = np.array([row.score for row in rows])

    results: dict[str, Any] = {}
    for name, times in {"fit_time": fit_times, "score_time": score_times}.items():
        results[f"mean_{name}"], results[f"std_{name}"] = np.nanmean(times, 1), np.nanstd(times, 1)
    for name in space.params.dimensions:
        values = np.fromiter((each[name] for each in params), object, len(rows))
        results[f"param_{name}"] = np.ma.array(values, mask=False)
    results["params"] = params
    results.update({f"split{fold}_test_score": scores[:, fold] for fold in range(n_folds)})
    results["mean_test_score"], results["std_test_score"] = means, scores.std(axis=1)
    ranks = rankdata(np.nan_to_num(-means, nan=np.inf), method="min")
    results["rank_test_score"] = ranks.astype(np.int32)
    results["fitness"] = np.array([row.fitness for row in rows])
    results["status"] = np.array([row.status.value for row in rows])
    results["generation"] = np.array([row.generation for row in rows])
    if space.masks:
        support = np.zeros((len(rows), space.masks.n_features), bool)
        for mask, row in zip(support, rows, strict=True):
            mask[row.candidate.columns] = True
        results["support"] = list(support)  # a list, so that a DataFrame can hold it
        results["n_features"] = np.array([row.candidate.n_features for row in rows])
    return results


def pareto_front(results: dict[str, Any]) -> dict[str, Any]:
    """Give the best complete row of each size that scores above all smaller ones."""
    scores, sizes = results["mean_test_score"], results["n_features"]
    index: list[int] = []
    for at in np.lexsort((-results["fitness"], -scores, sizes)):
        if scores[at] > (scores[index[-1]] if index else -np.inf):
            index.append(at)
    return {
        "n_features": sizes[index],
        "score": scores[index],
        "index": np.array(index),
        "support": np.array([results["support"][at] for at in index]),
    }

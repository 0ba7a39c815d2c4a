"""From the cells' outcomes to a `Comparison`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from sklearn.dummy import DummyClassifier, DummyRegressor

from evo.assessment.scores.design import Design, Scores
from evo.assessment.scores.responses import Responses, Tested
from evo.comparison.arena import Arena
from evo.comparison.cells import CellOutcome, Place
from evo.comparison.result import Comparison
from evo.comparison.store import Record


def collect(arenas: Mapping[str, Arena], outcomes: Mapping[Place, CellOutcome]) -> Comparison:
    rows, totals = [], {}
    for data, arena in arenas.items():
        splits = arena.design.splits
        for method in arena.methods:
            ours = [outcomes[data, method, number] for number in range(len(splits))]
            totals[data, method] = scores = _add_up(arena.design, [each.record for each in ours])
            for split, score, outcome in zip(splits, scores.by_split, ours, strict=True):
                record = outcome.record
                costs = (record.n_features, record.cpu_seconds) if record else (None, None)
                rows.append((data, method, split.repeat, split.fold, score, *costs, outcome.error))
    columns = ["data", "method", "repeat", "fold", "score", "n_features", "cpu_seconds", "error"]
    table = pd.DataFrame(rows, columns=columns).astype({"n_features": float, "cpu_seconds": float})
    return Comparison(table, {data: arena.design for data, arena in arenas.items()}, totals)


def _add_up(design: Design, records: Sequence[Record | None]) -> Scores:
    """Score as `assess` does. Folds that are scored together have no score if one is missing."""
    finished = [record for record in records if record]
    if design.pooled and len(finished) == len(records):
        return design.scores([Tested(each.scores, _responses(design, each)) for each in finished])
    if design.pooled or not finished:
        return Scores(np.nan, np.full(len(records), np.nan), np.empty(0))
    missing = np.full_like(finished[0].scores, np.nan)
    return design.combine(np.array([record.scores if record else missing for record in records]))


def _responses(design: Design, record: Record) -> Responses:
    """Stand in for a model that is long gone, with what it said."""
    tested = design.tested
    kind = DummyClassifier() if design.measure.classifies else DummyRegressor()
    responses = Responses(kind.fit(tested.X, tested.y), None, tested.classes)
    responses.said = record.responses
    return responses.keep()

"""Score a model on one test part, and again without each block of its rows."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from evo.assessment.parts import part, score_on
from evo.assessment.splits import group_codes
from evo.objective.data import Data
from evo.objective.scoring import needs_only_predictions

N_BLOCKS = 10
RESPONSES = ("predict", "predict_proba", "predict_log_proba", "decision_function")


def jackknife_scores(model: Any, scorer: Any, test: Data) -> np.ndarray:
    """Give the score on all rows, then the others. Blocks interleave, as rows may be sorted."""
    blocks = group_codes(test.groups, len(test.y)) % N_BLOCKS
    others = [np.flatnonzero(blocks != block) for block in np.unique(blocks)]
    if needs_only_predictions(scorer):
        model, test = Remembered(model, test.X), replace(test, X=np.arange(len(test.y)))
    parts = [test, *(part(test, rows) for rows in others if len(rows))]
    return np.array([score_on(each, model, scorer) for each in parts])


class Remembered:
    """Stands in for a model, predicts X once, and takes the numbers of rows in its place."""

    def __init__(self, model: Any, X: Any) -> None:
        self._model = model
        self._response = cache(lambda name: np.asarray(getattr(model, name)(X)))

    def __getattr__(self, name: str) -> Any:
        found = getattr(self._model, name)
        return self._by_row(name) if name in RESPONSES else found

    def _by_row(self, name: str) -> Callable[[np.ndarray], np.ndarray]:
        def respond(rows: np.ndarray) -> np.ndarray:
            return self._response(name)[rows]

        respond.__name__ = name  # by which a scorer knows the kind of response
        return respond

"""What a model said about its test rows, kept so that any part of them can be scored again."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags, get_tags

from evo.objective.data import Table, respond

METHODS = ("predict", "predict_proba", "predict_log_proba", "decision_function")


class Responses:
    """Stands in for a model before a scorer, and takes the positions of rows in place of X.

    Until `keep` is called, it asks the model for each kind of response that is wanted, once.
    Responses have a column for each of `classes`, even if the model never met one of them.
    """

    def __init__(self, model: Any, X: Table, classes: np.ndarray | None) -> None:
        self.said: dict[str, np.ndarray] = {}
        own = getattr(getattr(model, "best_estimator_", model), "classes_", None)
        self.classes_: Any = own if classes is None else classes
        self._model, self._X, self._tags = model, X, get_tags(model)
        self._widens = classes is not None and len(model.classes_) < len(classes)

    def __getitem__(self, method: str) -> np.ndarray:
        if method not in self.said:
            values = np.asarray(respond(self._model, method, self._X))
            widen = self._widens and method != "predict"
            self.said[method] = self._for_all_classes(values, method) if widen else values
        return self.said[method]

    def __getattr__(self, name: str) -> Callable[[np.ndarray], np.ndarray]:
        if name not in METHODS or not (name in self.said or hasattr(self._model, name)):
            raise AttributeError(name)

        def look_up(rows: np.ndarray) -> np.ndarray:
            return self[name][rows]

        look_up.__name__ = name  # by which a scorer knows the kind of response
        return look_up

    def __sklearn_tags__(self) -> Tags:
        return self._tags

    def keep(self) -> Self:
        """Let go of the model and its input."""
        self._model = self._X = None
        return self

    def keep_evidence(self) -> Self:
        self.evidence()
        return self.keep()

    def evidence(self) -> np.ndarray:
        """A column for each class, in which a higher value speaks for that class."""
        if hasattr(self, "predict_proba"):
            return self["predict_proba"]
        if hasattr(self, "decision_function"):
            return by_class(self["decision_function"])
        return (self["predict"][:, None] == self.classes_).astype(float)

    def _for_all_classes(self, values: np.ndarray, method: str) -> np.ndarray:
        values = by_class(values)
        lowest = 0.0 if method == "predict_proba" else values.min() - 1
        wide = np.full((len(values), len(self.classes_)), lowest)
        wide[:, np.searchsorted(self.classes_, self._model.classes_)] = values
        return wide


@dataclass(frozen=True, eq=False)
class Tested:
    """One model on the test rows of one split.

    Attributes
    ----------
    scores : ndarray
        Its score, which is NaN where these rows cannot define one. Where they are the only
        test rows, the score of each block of them follows.
    responses : Responses or None
        None if the scorer needs the model itself.
    n_features : int or None
    """

    scores: np.ndarray
    responses: Responses | None
    n_features: int | None = None


def by_class(decisions: np.ndarray) -> np.ndarray:
    """Give the one decision value of two classes as a column for each."""
    return decisions[:, None] * [-0.5, 0.5] if decisions.ndim == 1 else decisions


def pool(parts: Sequence[Responses]) -> Responses:
    """The responses that all the parts hold, one part after the other."""
    pooled = copy(parts[0])
    shared = set.intersection(*(set(part.said) for part in parts))
    pooled.said = {name: np.concatenate([part[name] for part in parts]) for name in shared}
    return pooled

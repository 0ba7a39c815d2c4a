"""The elastic net as a baseline: logistic for classes, and under the selector's constraints."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import log_expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone, is_classifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.class_weight import compute_sample_weight

from evo.assessment.baselines.penalty_path import N_PENALTIES, penalty_path
from evo.assessment.fitting.trial import Trial
from evo.assessment.parts import part
from evo.assessment.scores.responses import Tested
from evo.models.preprocessing import preprocessing_for
from evo.objective.data import Data, Table
from evo.objective.quiet import quiet
from evo.objective.steps import origins_of
from evo.space import MaskSpace

PATIENCE = 4  # penalties without a gain, after which cross-validation stops
N_FOLDS = 3  # the last of the search's, which have the most rows if they are in time order
KEPT_SCALE = 30.0  # a kept column is stretched so far, which all but lifts its penalty
MOST_ROWS = 20_000


def elastic_net(trial: Trial) -> Tested:
    kind = NetRegressor if trial.data.classes is None else NetClassifier
    steps = make_pipeline(*preprocessing_for(trial.data.X, trial.measure.task))
    net = kind(steps, trial.masks, bool(trial.measure.class_weight))
    with quiet:
        net.n_penalties = _best_length(net, trial.on_sample())
    return trial.on_sample(MOST_ROWS).fit(net)


def _best_length(net: Net, trial: Trial) -> int:
    """How far down the penalties the deviance on the inner folds is least."""
    paths = [
        clone(net).deviances(part(trial.train, train), part(trial.train, test))
        for train, test in trial.inner[-N_FOLDS:]
    ]
    totals: list[float] = []
    for deviances in zip(*paths, strict=True):
        totals.append(sum(deviances))
        if len(totals) - np.argmin(totals) > PATIENCE:
            break
    return int(np.argmin(totals)) + 1


class Net(BaseEstimator):
    """An elastic net at the end of `n_penalties` falling penalties, or where `masks` stop it.

    Each class has a model against the rest. `balanced` weighs the classes alike.
    """

    def __init__(
        self, steps: Pipeline, masks: MaskSpace, balanced: bool, n_penalties: int = N_PENALTIES
    ) -> None:
        self.steps, self.masks, self.balanced = steps, masks, balanced
        self.n_penalties = n_penalties

    def fit(self, X: Table, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        for count, solution in enumerate(self._start(X, y, sample_weight), 1):
            self.coef_, self.intercept_ = solution
            if count >= self.n_penalties and self.get_support().sum() >= self.masks.min_features:
                break
        return self

    def deviances(self, train: Data, test: Data) -> Iterator[float]:
        """The loss on the test rows at each penalty in turn."""
        path = self._start(train.X, train.y, train.weights)
        Z, (Y, weights) = self._numbers(test.X), self._targets(test.y, test.weights)
        for coef, intercept in path:
            linear = Z @ coef + intercept
            losses = -log_expit((2 * Y - 1) * linear) if is_classifier(self) else (Y - linear) ** 2
            yield float(weights @ losses.sum(axis=1))

    def get_support(self) -> np.ndarray:
        """The columns in use, with the kept ones and the rest of their groups."""
        return self._bits(self.coef_)[self.masks.bit_of]

    def _start(self, X: Table, y: np.ndarray, weights: np.ndarray | None) -> Iterator[Any]:
        """Fit the steps, and give the path of solutions."""
        self.steps_ = clone(self.steps)
        prepared = self.steps_.fit_transform(_bare(X), y)
        self._bit_of = self.masks.bit_of[origins_of(self.steps_, X.shape[1])]
        kept = self.masks.kept[self._bit_of]
        self._stretch = np.where(kept, KEPT_SCALE, 1.0)
        if is_classifier(self):
            self.classes_ = np.unique(y)
        else:
            self.unit_ = float(y.std()) or 1.0

        def fits(coef: np.ndarray) -> bool:
            return self.masks.size(self._bits(coef)) <= self.masks.max_features

        Y, weights = self._targets(y, weights)
        return penalty_path(self._stretched(prepared), Y, weights, is_classifier(self), kept, fits)

    def _bits(self, coef: np.ndarray) -> np.ndarray:
        bits = self.masks.kept.copy()
        bits[self._bit_of[coef.any(axis=1)]] = True
        return bits

    def _numbers(self, X: Table) -> Any:
        return self._stretched(self.steps_.transform(_bare(X)))

    def _stretched(self, Z: Table) -> Any:
        if sparse.issparse(Z):
            return sparse.csc_array(sparse.csc_array(Z) * self._stretch)
        return np.asfortranarray(Z) * self._stretch

    def _targets(self, y: np.ndarray, weights: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """A column for each model, and the rows' weights."""
        weights = np.ones(len(y)) if weights is None else weights
        if not is_classifier(self):
            return y[:, None] / self.unit_, weights
        if self.balanced:
            weights = weights * compute_sample_weight("balanced", y)
        modelled = self.classes_[1:] if len(self.classes_) == 2 else self.classes_
        return (y[:, None] == modelled).astype(float), weights

    def _linear(self, X: Table) -> np.ndarray:
        return self._numbers(X) @ self.coef_ + self.intercept_


class NetRegressor(RegressorMixin, Net):
    def predict(self, X: Table) -> np.ndarray:
        return self._linear(X)[:, 0] * self.unit_


class NetClassifier(ClassifierMixin, Net):
    def predict_proba(self, X: Table) -> np.ndarray:
        linear = self._linear(X)
        return softmax(log_expit(linear * [-1, 1] if len(self.classes_) == 2 else linear), axis=1)

    def predict(self, X: Table) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def _bare(X: Table) -> Any:
    """A frame of numbers as an array, since scikit-learn checks a frame column by column."""
    is_numbers = hasattr(X, "iloc") and all(dtype.kind in "biuf" for dtype in set(X.dtypes))
    return X.to_numpy(float, na_value=np.nan) if is_numbers else X

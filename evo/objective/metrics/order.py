"""Metrics of the order in which a model puts the rows: ROC AUC and average precision."""

from dataclasses import dataclass

import numpy as np

from evo.objective.kernels.curves import areas
from evo.objective.metrics.metric import Metric, Truth, Undefined
from evo.objective.predictions import Predictions, Values

BLUR = 0.25  # the smooth form's width, in mean absolute deviations of the decision values
ROC, PRECISION = 0, 1  # which of the kernel's areas


@dataclass(frozen=True)
class Area(Metric):
    """The area under a curve, for one of two classes, or for each of many against the rest.

    In the smooth form one row is above another by degrees. Neither a shift nor a scaling of the
    decision values changes it, so that it compares heavily and barely shrunk models.

    Attributes
    ----------
    methods : tuple of str
        The estimator's methods, of which the first that it has gives the order.
    average : str
        Over many classes: "macro", "weighted", or "pairs" for the mean over all pairs of them.
    """

    curve: int
    methods: tuple[str, ...]
    average: str = "macro"
    positive: int = 1
    smooth_form = "smooth order"

    def score(self, predictions: Predictions, truth: Truth) -> float:
        return self.score_and_fitness(predictions, truth)[0]

    def score_and_fitness(self, predictions: Predictions, truth: Truth) -> tuple[float, float]:
        values = self._response(predictions)
        if not truth.has_same_classes or values.size not in (len(values), truth.is_class.size):
            raise Undefined
        if truth.n_known == 2:
            if values.ndim == 2:
                return self._areas(values[:, self.positive], self.positive, truth)
            return self._areas(values if self.positive else -values, self.positive, truth)
        if self.average == "pairs":
            if truth.is_weighted:
                raise Undefined
            truth = truth.balanced  # then each of the rest counts alike
        by_class = [self._areas(column, at, truth) for at, column in enumerate(values.T)]
        shares = truth.class_totals if self.average == "weighted" else np.ones(truth.n_known)
        score, fitness = shares.dot(by_class) / shares.sum()
        return score, fitness

    def _response(self, predictions: Predictions) -> Values:
        for method in self.methods:
            if (values := predictions.response(method)) is not None:
                return values
        raise Undefined

    def _areas(self, values: Values, positive: int, truth: Truth) -> tuple[float, float]:
        values = np.ascontiguousarray(values, float)
        order = values.argsort(kind="stable")
        return areas(values, order, truth.targets, positive, truth.weights, BLUR)[self.curve]

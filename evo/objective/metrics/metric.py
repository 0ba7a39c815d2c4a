"""What every quick metric is given, and what it gives."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from evo.objective.predictions import Predictions, Values


class Undefined(Exception):
    """Only scikit-learn's own scorer can say what happens on these rows."""


class Truth:
    """Test rows' true values and weights, with what metrics need of them worked out once.

    Parameters
    ----------
    targets : array of shape (n_rows,)
        Numbers, or classes numbered from 0.
    weights : array of shape (n_rows,), or None
    n_known : int
        The number of classes that the model was trained on. Any others have higher numbers.
    """

    def __init__(self, targets: Values, weights: Values | None, n_known: int = 0) -> None:
        self.targets, self.n_known, self.is_weighted = targets, n_known, weights is not None
        self.weights = np.ones(len(targets)) if weights is None else weights
        self.total = float(self.weights.sum())

    def mean(self, values: Values) -> float:
        """Give the weighted mean of one value a row."""
        return float(self.weights.dot(values)) / self.total

    def variance(self, values: Values) -> float:
        """Give the weighted variance of one value a row."""
        return self.mean((values - self.mean(values)) ** 2)

    @cached_property
    def spread(self) -> float:
        """The variance of the targets."""
        return self.variance(self.targets)

    @cached_property
    def class_totals(self) -> Values:
        """Each class's weight."""
        return np.bincount(self.targets, self.weights, self.n_known)

    @cached_property
    def balanced(self) -> Truth:
        """The same rows, weighted so that each class among them counts alike."""
        totals = np.where(self.class_totals, self.class_totals, 1)
        return Truth(self.targets, self.weights / totals[self.targets], self.n_known)

    @cached_property
    def as_one_class(self) -> Truth:
        """The same rows, all in class 0."""
        return Truth(np.zeros_like(self.targets), self.weights)

    @cached_property
    def is_class(self) -> Values:
        """Marks each row's class, shaped (n_rows, n_known)."""
        return self.targets[:, None] == np.arange(self.n_known)

    @cached_property
    def known(self) -> Values:
        """1 for the rows whose class the model was trained on, and 0 for the others."""
        return (self.targets < self.n_known).astype(float)

    @cached_property
    def has_same_classes(self) -> bool:
        """Whether these rows hold just the classes that the model was trained on, two or more."""
        return len(self.class_totals) == self.n_known > 1 and bool(self.class_totals.all())

    @cached_property
    def other_of_two(self) -> Values:
        """For each row, the one of two classes that is not its own."""
        return (self.targets == 0).astype(np.intp)

    def of_own_class(self, values: Values) -> Values:
        """Pick each row's value from an array of shape (n_rows, n_known); any, if it is unknown."""
        return values.take(self._own_cells)

    @cached_property
    def _own_cells(self) -> Values:
        return np.arange(len(self.targets)) * self.n_known + self.is_class.argmax(axis=1)


class Metric(ABC):
    """A scorer's quick stand-in.

    Attributes
    ----------
    smooth_form : str
        Names the fitness that it gives beside the score; empty if the score is smooth itself.
    """

    smooth_form = ""

    @abstractmethod
    def score(self, predictions: Predictions, truth: Truth) -> float:
        """Give the scorer's value, or raise `Undefined`."""

    def score_and_fitness(self, predictions: Predictions, truth: Truth) -> tuple[float, float]:
        """Give the score, and a value near it that moves with every change in the model."""
        score = self.score(predictions, truth)
        return score, score

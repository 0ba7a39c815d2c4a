"""Metrics that count the rows whose class is predicted.

In their smooth forms a row is a hit by degrees: its credit is the logistic of its class's lead
over the best other class.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evo.objective.kernels.leads import count, credit, hit_rate
from evo.objective.metrics.metric import Metric, Truth, Undefined
from evo.objective.metrics.probabilities import squared_errors
from evo.objective.predictions import Predictions, Values

SHARPNESS = 3.0  # of the logistic, for a lead in the model's own units
RELATIVE_SHARPNESS = 8.0  # for a lead in units of the fold's mean one


def _credits(leads: Values, truth: Truth, relative: bool) -> tuple[Values, float]:
    """Give each row a credit from 0 to 1, by how clearly its class wins; and their mean."""
    credits, sharpness = np.empty(len(leads)), RELATIVE_SHARPNESS if relative else SHARPNESS
    leads = np.ascontiguousarray(leads, float)
    total = credit(leads, truth.targets, truth.weights, sharpness, relative, credits)
    return credits, total / truth.total


@dataclass(frozen=True)
class Accuracy(Metric):
    """The share of hits, among all rows or as a mean over the classes.

    Attributes
    ----------
    relative : bool
        Whether leads are taken relative to their mean size. Settings such as a penalty change
        that size, which is no merit.
    by_brier : bool
        Whether a model that is trained to give good probabilities is judged by them, since they
        say more than its hits do.
    """

    balanced: bool
    relative: bool = False
    by_brier: bool = False
    smooth_form = "smooth accuracy"

    def score(self, predictions: Predictions, truth: Truth) -> float:
        return self._of_classes(predictions.predicted(), truth)

    def of_hits(self, hits: Values, truth: Truth) -> float:
        """Give the score, from whether each row was predicted right."""
        return self._of_classes(np.where(hits, truth.targets, -1), truth)

    def _of_classes(self, predicted: Values, truth: Truth) -> float:
        groups = truth if self.balanced else truth.as_one_class
        totals, found = groups.class_totals, np.empty(len(groups.class_totals))
        return hit_rate(predicted, truth.targets, truth.weights, groups.targets, totals, found)

    def score_and_fitness(self, predictions: Predictions, truth: Truth) -> tuple[float, float]:
        score = self.score(predictions, truth)
        if self.balanced:
            truth = truth.balanced
        if self.by_brier and (probabilities := predictions.trained_probabilities()) is not None:
            return score, truth.mean((1 - squared_errors(probabilities, truth) / 2) * truth.known)
        if (leads := predictions.leads()) is None:
            return score, score
        return score, _credits(leads, truth, self.relative)[1]


class Counts(NamedTuple):
    """By class: the weight of its rows that are found, of all of them, and of rows called so."""

    found: Values
    true: Values
    called: Values


type Ratio = Callable[[Counts], tuple[Values, Values]]  # gives numerators and denominators


def precision(counts: Counts) -> tuple[Values, Values]:
    return counts.found, counts.called


def recall(counts: Counts) -> tuple[Values, Values]:
    return counts.found, counts.true


def jaccard(counts: Counts) -> tuple[Values, Values]:
    return counts.found, counts.true + counts.called - counts.found


def f_beta(counts: Counts, beta: float = 1) -> tuple[Values, Values]:
    return (1 + beta**2) * counts.found, beta**2 * counts.true + counts.called


class FromCounts(Metric):
    """A metric of `Counts`. In its smooth form, what a row lacks of 1 goes to the best rival."""

    smooth_form = "smooth counts"

    @abstractmethod
    def of_counts(self, counts: Counts, predicted: Values, truth: Truth, least: float) -> float:
        """Give the metric. A ratio is taken of no less than the weight ``least``."""

    def score(self, predictions: Predictions, truth: Truth) -> float:
        predicted = predictions.predicted()
        hits = (predicted == truth.targets).astype(float)
        return self.of_counts(_counts(hits, predicted, truth), predicted, truth, 1e-300)

    def score_and_fitness(self, predictions: Predictions, truth: Truth) -> tuple[float, float]:
        score = self.score(predictions, truth)
        if (leads := predictions.leads()) is None:
            return score, score
        if leads.ndim == 1:
            rivals = truth.other_of_two
        else:
            rivals = np.where(truth.is_class, -np.inf, leads).argmax(axis=1)
        counts = _counts(_credits(leads, truth, relative=True)[0], rivals, truth)
        # A class that is called by a sliver of one row must not have a high precision.
        one_row = truth.total / len(rivals)
        return score, self.of_counts(counts, predictions.predicted(), truth, one_row)


def _counts(credits: Values, rivals: Values, truth: Truth) -> Counts:
    found, called = np.zeros(len(truth.class_totals)), np.zeros(len(truth.class_totals))
    count(credits, truth.targets, rivals, truth.weights, found, called)
    return Counts(found, truth.class_totals, called)


@dataclass(frozen=True)
class Averaged(FromCounts):
    """A ratio for the ``positive`` one of two classes, or one of scikit-learn's averages."""

    ratio: Ratio
    average: str
    positive: int = 1

    def of_counts(self, counts: Counts, predicted: Values, truth: Truth, least: float) -> float:
        above, below = self.ratio(counts)
        if self.average == "binary":
            if truth.n_known != 2:
                raise Undefined
            return above[self.positive] / max(below[self.positive], least)
        if self.average == "micro":
            return above.sum() / below.sum()
        ratios = above / np.maximum(below, least)
        if self.average == "weighted":
            return ratios.dot(counts.true) / truth.total
        if truth.has_same_classes:
            return ratios.sum() / len(ratios)
        return ratios.sum() / np.count_nonzero(np.bincount(np.append(truth.targets, predicted)))


class Matthews(FromCounts):
    """The correlation of true and predicted classes; Gorodkin's (2004), if there are many."""

    def of_counts(self, counts: Counts, predicted: Values, truth: Truth, least: float) -> float:
        (found, true, called), total = counts, truth.total
        covariance = np.add.reduce(found) * total - true.dot(called)
        true_variance, called_variance = total**2 - true.dot(true), total**2 - called.dot(called)
        if min(true_variance, called_variance) < 1e-12 * total**2:  # one class, but for rounding
            return 0.0
        return covariance / (true_variance * max(called_variance, least * total)) ** 0.5

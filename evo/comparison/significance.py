"""Paired tests of two methods, and corrections for making many of them."""

import numpy as np
from scipy import stats

from evo.assessment.scores.design import Design, Scores
from evo.assessment.scores.statistics import CONFIDENCE
from evo.errors import InputError

ALPHA = 0.05
DECIMALS = 12  # scores that are equal can differ by rounding, and must still tie


def across_datasets(differences: np.ndarray) -> float:
    """Wilcoxon's signed-rank p-value for one difference a data set.

    Demšar, "Statistical comparisons of classifiers over multiple data sets", 2006.
    """
    differences = differences.round(DECIMALS)
    if not differences.any():
        return 1.0 if len(differences) else np.nan
    return float(stats.wilcoxon(differences[differences != 0]).pvalue)


def within_dataset(design: Design, ours: Scores, theirs: Scores) -> float:
    """The p-value of the corrected t-test behind `assess`'s intervals for a difference."""
    if np.isnan(ours.value) or np.isnan(theirs.value):
        return np.nan
    lead = ours - theirs
    replicates = lead.replicates[np.isfinite(lead.replicates)].round(DECIMALS)
    if len(replicates) < 2:
        return np.nan
    if np.ptp(replicates) == 0:
        # With no spread t is infinite. All that is known is that every sign agrees.
        agreeing = np.count_nonzero(replicates)
        return float(stats.binomtest(agreeing, agreeing).pvalue) if agreeing else 1.0
    student = stats.t(len(replicates) - 1)
    standard_error = design.margin(lead) / student.ppf((1 + CONFIDENCE) / 2)
    return float(2 * student.sf(abs(np.nanmean(lead.by_split)) / standard_error))


def adjusted(p_values: np.ndarray, correction: str) -> np.ndarray:
    """Correct p-values for their number. A test that could not be made does not count."""
    corrections = {"holm": _holm, "fdr": stats.false_discovery_control}
    if correction not in corrections:
        raise InputError(f"correction must be 'holm' or 'fdr', got {correction!r}.")
    result, made = np.full(len(p_values), np.nan), np.isfinite(p_values)
    if made.any():
        result[made] = corrections[correction](p_values[made])
    return result


def _holm(p_values: np.ndarray) -> np.ndarray:
    """Multiply the k-th smallest of m by m - k + 1, and keep their order."""
    order = np.argsort(p_values)
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    result = np.empty(len(order))
    result[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return result

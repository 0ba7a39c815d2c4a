"""Ranks, tests, tables and the plot, on methods whose scores are dictated."""

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.model_selection import KFold

from evo import InputError, compare, plot_comparison
from evo.comparison.significance import adjusted


class Dictated(RegressorMixin, BaseEstimator):
    def __init__(self, scores):
        self.scores = scores

    def fit(self, X, y):
        return self


def dictate(scores, n_repeats=1):
    """Compare methods whose score on each fold of each data set is given."""
    n_sets, n_folds = np.shape(next(iter(scores.values())))
    rows = np.arange(10.0 * n_folds)
    datasets = {f"set {k}": (np.c_[np.full_like(rows, k), rows], rows) for k in range(n_sets)}

    def scorer(model, X, y):
        return model.scores[int(X[0, 0])][int(y[0] // 10)]

    methods = {name: Dictated(values) for name, values in scores.items()}
    return compare(methods, datasets, KFold(n_folds), n_repeats, scoring=scorer)


@pytest.fixture(scope="module")
def eight_sets():
    """a beats b by 1 to 8 hundredths but loses the second; c is always last."""
    lead = np.array([1, -2, 3, 4, 5, 6, 7, 8]) / 100
    means = {"a": 0.7 + lead, "b": np.full(8, 0.7), "c": 0.6 - np.arange(8) / 100}
    return dictate({name: np.add.outer(mean, [-0.01, 0.01]) for name, mean in means.items()})


def test_ranks_and_friedmans_test(eight_sets):
    assert eight_sets.ranks.to_dict() == {"a": 9 / 8, "b": 15 / 8, "c": 3}
    # χ² = 12 / (8 · 3 · 4) · (9² + 15² + 24²) - 3 · 8 · 4 = 14.25, with 2 degrees of freedom
    assert eight_sets.friedman_p == pytest.approx(np.exp(-14.25 / 2))


def test_wilcoxons_test_with_holms_correction(eight_sets):
    tests = eight_sets.tests()
    assert tests[["method", "other", "wins", "ties", "losses"]].to_numpy().tolist() == [
        ["a", "b", 7, 0, 1],
        ["a", "c", 8, 0, 0],
        ["b", "c", 8, 0, 0],
    ]
    # Of 256 patterns of signs, 3 have negative ranks that sum to 2 or less, and 1 has none.
    assert tests["p_value"].tolist() == pytest.approx([6 / 256, 2 / 256, 2 / 256])
    assert tests["p_adjusted"].tolist() == pytest.approx([6 / 256] * 3)
    against = eight_sets.tests(against="a")
    assert against["difference"].tolist() == pytest.approx([-0.04, -0.175])
    assert against["p_adjusted"].tolist() == pytest.approx([6 / 256, 4 / 256])


def test_the_corrections():
    p = np.array([0.01, np.nan, 0.04, 0.03, 0.005])
    np.testing.assert_allclose(adjusted(p, "holm"), [0.03, np.nan, 0.06, 0.06, 0.02])
    np.testing.assert_allclose(adjusted(p, "fdr"), [0.02, np.nan, 0.04, 0.04, 0.02])


@pytest.mark.parametrize("n_repeats", [1, 3])  # the same folds again are no new evidence
def test_the_corrected_t_test_on_one_data_set(n_repeats):
    result = dictate({"a": [[0.81, 0.82, 0.83]], "b": [[0.8, 0.8, 0.8]]}, n_repeats)
    t = 0.02 / np.sqrt((1 / 3 + 1 / 2) * 0.01**2)
    # With 2 degrees of freedom, Student's distribution has a closed form.
    assert result.tests()["p_value"].tolist() == pytest.approx([1 - t / np.sqrt(t**2 + 2)])


def test_equal_scores_tie_and_a_constant_lead_is_no_certainty():
    result = dictate({"a": [[0.1 + 0.2] * 3], "b": [[0.3] * 3], "c": [[0.2] * 3]})
    assert result.ranks.to_dict() == {"a": 1.5, "b": 1.5, "c": 3}
    assert result.tests()["p_value"].tolist() == [1, 0.25, 0.25]


def test_a_table_keeps_names_as_text():
    result = dictate({r"a|<b>_50%\x": [[0.8, 0.9]], "[$\x1b]\n": [[0.5, 0.5]]})
    head, _, row, ranks, *_ = result.table("markdown").splitlines()
    assert r"a\|\<b\>\_50%\\x" in head
    assert "| **0.850 ± 0.071 (2)** | 0.500 ± 0.000 (2) " in row
    assert "**1.00**" in ranks
    latex = result.table("latex")
    assert r"a\textbar{}\textless{}b\textgreater{}\_50\%\textbackslash{}x" in latex
    assert r"{[}\$\textbackslash{}x1b{]}\textbackslash{}n" in latex
    assert r"\textbf{0.850 $\pm$ 0.071 (2)}" in latex
    assert "\x1b" not in str(result)


def test_unknown_names_are_refused(eight_sets):
    for ask in ({"data": "x"}, {"against": "x"}, {"correction": "x"}):
        with pytest.raises(InputError, match="'x'"):
            eight_sets.tests(**ask)


def test_the_plot_marks_what_the_tests_tell_apart(eight_sets):
    ax = plot_comparison(eight_sets, Figure().subplots())
    dots, first, others = (each.get_offsets().tolist() for each in ax.collections)
    assert (len(dots), first, others) == (24, [[9 / 8, 0]], [[15 / 8, 1], [3, 2]])


def test_the_plot_of_one_data_set_keeps_names_as_text():
    ax = plot_comparison(
        dictate({"a": [[0.5, 0.8]], r"$\oops$": [[0.9, 0.7]]}), Figure().subplots()
    )
    ax.figure.draw_without_rendering()
    assert [tick.get_text() for tick in ax.get_yticklabels()] == [r"$\oops$", "a"]
    assert ax.collections[1].get_offsets()[:, 0].tolist() == pytest.approx([0.8, 0.65])

import numpy as np
import pytest
from scipy import stats

from evo.assessment.scores.statistics import corrected_margin, stability_index


@pytest.mark.parametrize(
    ("subsets", "expected"),
    [
        # p = (1, 2/3, 1/3, 0); s² = 3/2 p(1 - p) = (0, 1/3, 1/3, 0); 1 - (1/6) / (1/2 * 1/2)
        ([[1, 1, 0, 0], [1, 1, 0, 0], [1, 0, 1, 0]], 1 / 3),
        # Sizes 1 and 3: s² = (0, 1/2, 1/2, 0, 0); 1 - (1/5) / (2/5 * 3/5)
        ([[1, 0, 0, 0, 0], [1, 1, 1, 0, 0]], 1 / 6),
        ([[1, 0, 1]] * 4, 1),
        ([[1, 0, 0], [0, 1, 0], [0, 0, 1]], -1 / 2),  # the lower bound, -1 / (M - 1)
        ([[1, 1], [1, 1]], np.nan),
        ([[1, 0]], np.nan),
    ],
)
def test_stability_matches_values_worked_from_the_formula(subsets, expected):
    assert stability_index(subsets) == pytest.approx(expected, nan_ok=True)


def test_stability_is_kunchevas_index_for_subsets_of_one_size():
    rng, d, k = np.random.default_rng(0), 20, 6
    Z = np.array([rng.permutation(d) < k for _ in range(7)])
    overlaps = [(a & b).sum() for i, a in enumerate(Z) for b in Z[:i]]
    assert stability_index(Z) == pytest.approx((np.mean(overlaps) * d - k**2) / (k * (d - k)))


def test_overlap_widens_the_interval_of_five_folds_by_half():
    scores = np.array([0.8, 0.9, 0.85, 0.7, 0.95])
    naive = stats.t.interval(0.95, 4, scale=stats.sem(scores))[1]
    assert corrected_margin(scores, 1 / 4) == pytest.approx(1.5 * naive)

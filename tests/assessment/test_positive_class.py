import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

from evo import GeneticSelectorCV, assess
from evo.assessment.scores.measure import BRIER_SCORES, LIKELIHOOD_RATIOS


@pytest.mark.parametrize("scoring", [*BRIER_SCORES, *LIKELIHOOD_RATIOS])
def test_text_labels_score_as_zeros_and_ones_do(scoring):
    X, y = make_classification(120, 4, weights=[0.7], flip_y=0.2, random_state=0)
    search = GeneticSelectorCV(LogisticRegression(), min_features=4, scoring=scoring, cv=2)
    halves = [np.split(np.arange(120), 2)]
    as_numbers = assess(search, X, y, cv=halves, baselines=False)
    as_text = assess(search, X, np.where(y, "ill", "well"), cv=halves, baselines=False)
    assert as_text.score == pytest.approx(as_numbers.score)

import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.utils import estimator_checks

from evo import GeneticSearchCV, GeneticSelectorCV, Real

TINY = {"population_size": 3, "max_evaluations": 4, "cv": 2, "random_state": 0}
ESTIMATORS = [
    GeneticSelectorCV(LogisticRegression(), **TINY),
    GeneticSelectorCV(Ridge(), **TINY),
    GeneticSelectorCV(toolbox="classic", **TINY),  # the informed start tries many models
    GeneticSearchCV(LogisticRegression(), {"tol": Real(1e-5, 1e-4)}, **TINY),
    GeneticSearchCV(Ridge(), {"alpha": Real(0.01, 0.1)}, **TINY),
]


def exceptions(estimator):
    if isinstance(estimator, GeneticSearchCV):
        return {}
    reason = "the ranking's random trees see a row of weight 2 as one row, not as two"
    return {
        f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")
    }


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.FitFailedWarning")
@estimator_checks.parametrize_with_checks(ESTIMATORS, expected_failed_checks=exceptions)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings(
    "ignore:X does not have valid feature names", "ignore:X has feature names"
)
@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_get_feature_names_out_error",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
    ],
)
def test_feature_names_and_set_output(check):
    getattr(estimator_checks, check)("GeneticSelectorCV", ESTIMATORS[0])

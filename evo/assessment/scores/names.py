"""A scoring as people know it: an error has its usual name, and is a positive number."""

_NAMES = {
    "r2": "R²",
    "d2": "D²",
    "matthews_corrcoef": "Matthews correlation",
    "f1_macro": "macro F1",
    "neg_root_mean_squared_error": "RMSE",
    "neg_mean_absolute_error": "MAE",
    "neg_brier_score": "Brier score",
}


def scoring_name(scoring: str) -> str:
    words = scoring.removeprefix("neg_").replace("roc_auc", "ROC AUC").replace("f1", "F1")
    return _NAMES.get(scoring) or words.replace("_", " ")


def sign_of(scoring: str) -> int:
    return -1 if scoring.startswith("neg_") else 1

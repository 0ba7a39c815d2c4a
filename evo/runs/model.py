"""The fitted model of a run: a plain scikit-learn pipeline, stored without pickle."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
from numpy.typing import ArrayLike
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import InconsistentVersionWarning
from sklearn.pipeline import Pipeline

from evo.assessment import Assessment
from evo.errors import InputError
from evo.objective.data import respond
from evo.runs.folder import MODEL, read_summary

# What evo's models hold beyond the types that skops trusts by itself.
TRUSTED = [
    "chemotools.derivative._savitzky_golay.SavitzkyGolay",
    "chemotools.scatter._multiplicative_scatter_correction.MultiplicativeScatterCorrection",
    "chemotools.scatter._standard_normal_variate.StandardNormalVariate",
    "evo.objective.data.plain_frame",
    "numpy.dtype",
    "scipy.sparse._csr.csr_array",
    "scipy.sparse._csr.csr_matrix",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._TemperatureScaling",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.model_selection._split.KFold",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
]


def saved_model(result: Assessment, X: pd.DataFrame) -> Pipeline:
    """The final model, behind a step that takes its columns of `X`, the features, by name."""
    support = getattr(result.final_search, "support_", slice(None))
    is_named = _goes_by_name(result.data.X, X)
    if result.steps:  # which need all the columns
        positions = np.arange(result.seen.X.shape[1])[support].tolist()
        chosen = _taking(positions, result.seen.X, hasattr(result.seen.X, "columns"))
        before = [("inputs", _taking(X.columns.tolist(), X, is_named)), *result.steps]
    else:
        names = X.columns[support].tolist()
        chosen, before = _taking(names, X[names], is_named), []
    return Pipeline([*before, ("columns", chosen), ("model", result.model)])


def _goes_by_name(given: ArrayLike, X: pd.DataFrame) -> bool:
    """Whether a model fitted on `given` wants a table. Numbered labels of numbers are no names."""
    labels = getattr(given, "columns", None)
    has_text = any(dtype.kind != "f" for dtype in X.dtypes)
    return labels is not None and (has_text or all(isinstance(label, str) for label in labels))


def _taking(columns: list[str] | list[int], X: ArrayLike, as_frame: bool) -> ColumnTransformer:
    step = ColumnTransformer([("chosen", "passthrough", columns)], verbose_feature_names_out=False)
    return step.set_output(transform="pandas" if as_frame else "default").fit(X)


def dump_model(model: Pipeline) -> bytes:
    import skops.io  # which imports all of scikit-learn

    return skops.io.dumps(model)


def load_model(path: Path) -> Pipeline:
    """Load a model, unless it holds a type that evo would not have written."""
    import skops.io

    try:
        # Each step would warn on its own. `apply_model` names the versions if they matter.
        with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
            return skops.io.load(path, trusted=TRUSTED)
    except Exception as error:  # a missing file, a broken archive or an unknown type
        raise InputError(f"{path} cannot be loaded: {error}") from error


def apply_model(run: Path, X: pd.DataFrame, probabilities: bool = False) -> pd.DataFrame:
    """Give a finished run's answers for `X`: ``predicted`` and, if asked, each ``p_LABEL``."""
    summary = read_summary(run)
    if probabilities and summary["task"] != "classification":
        raise InputError(f"--proba is for classes, but the run in {run} predicts a quantity.")
    with _naming_versions(run, summary["versions"]["scikit-learn"]):
        model = load_model(run / MODEL)
        answers = pd.DataFrame({"predicted": respond(model, "predict", X)})
        if probabilities and hasattr(model, "predict_proba"):
            names = [f"p_{label}" for label in model.classes_]
            answers[names] = respond(model, "predict_proba", X)
    if probabilities and not hasattr(model, "predict_proba"):
        raise InputError(
            f"The model in {run} has no probabilities, as an earlier release of evo saved it. "
            "To get them, raise the run's budget, or repeat it with a new --out."
        )
    return answers


@contextmanager
def _naming_versions(run: Path, saved_with: str) -> Iterator[None]:
    """One version of scikit-learn may fail to load or to use what another has fitted."""
    try:
        yield
    except Exception as error:
        if saved_with == sklearn.__version__ or not (run / MODEL).exists():
            raise
        raise InputError(
            f"The model in {run} was saved with scikit-learn {saved_with}, and does not work with "
            f"the installed {sklearn.__version__}. To use it, run:\n"
            f"  pip install scikit-learn=={saved_with}\nThe cause: {error}"
        ) from error

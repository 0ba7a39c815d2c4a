"""`write_report`: the command's run folder, from a script."""

import shlex
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from evo.assessment import Assessment
from evo.assessment.parts import column_names
from evo.data import listing
from evo.data.new_rows.schema import Conventions, make_schema
from evo.errors import InputError
from evo.report.summary import Summary
from evo.runs.files import data_hash, identify, save_result
from evo.runs.folder import SCRIPT, open_run

TARGET = "y"


def write_report(assessment: Assessment, folder: str | Path) -> Path:
    """Write an assessment's report, tables, plots and model, as ``evo select`` does.

    ``evo predict`` works on the folder. If `assess` ran without ``refit=True``, the final search
    runs now.

    Parameters
    ----------
    assessment : Assessment
    folder : str or Path
        A new or empty folder, or one that this function has written: its results then move to
        ``earlier/``. It may hold the search's checkpoint, as ``checkpoint/``.

    Returns
    -------
    Path
        The report's page.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from sklearn.datasets import load_iris
    >>> from evo import GeneticSelectorCV, assess
    >>> search = GeneticSelectorCV(param_space={}, max_evaluations=10)
    >>> result = assess(search, *load_iris(return_X_y=True), cv=2, baselines=False)
    >>> with TemporaryDirectory() as folder:
    ...     write_report(result, folder).name
    'report.html'
    """
    if not isinstance(assessment, Assessment):
        raise InputError(
            f"write_report takes what assess returns, not {type(assessment).__name__}."
        )
    data, X = assessment.data, _features(assessment.data.X)
    assessment = assessment.with_final_fit()
    facts = _facts(assessment, X)
    settings = {
        "command": "tune" if assessment.supports is None else "select",
        "seed": assessment.final_search.seed_,
        SCRIPT: True,
    }
    digest = data_hash(data.X, data.y, data.groups, len(data.y))
    identity = identify(facts, digest, settings, shlex.join(["python", *sys.argv]))
    with open_run(Path(folder).expanduser(), "", identity) as run:
        rows = np.arange(len(data.y))
        save_result(run, assessment, X, rows, _head(facts))
    return run.report


def _features(X: object) -> pd.DataFrame:
    """The features as `load_dataset` types them. Of a sparse matrix, a few rows are enough."""
    if len(getattr(X, "shape", ())) != 2:
        raise InputError("write_report needs an assessment of a table, with a column a feature.")
    if isinstance(X, pd.DataFrame):
        table = X
    else:
        sample = sparse.csr_array(X)[:5].toarray() if sparse.issparse(X) else np.asarray(X)
        table = pd.DataFrame(sample, copy=False).infer_objects()
    table = table.set_axis([str(name) for name in column_names(X)], axis=1)
    text = table.select_dtypes(exclude=["number", "bool"])
    written = text.astype(str).astype(object).where(text.notna(), np.nan)
    return table.drop(columns=text.columns).astype(float).join(written)[table.columns]


def _facts(assessment: Assessment, X: pd.DataFrame) -> Summary:
    """What the command says of its data, as far as a script's tells."""
    data = assessment.data
    counts = None if data.classes is None else pd.Series(data.y).value_counts().sort_index()
    n_groups = None if data.groups is None else len(pd.unique(data.groups))
    in_order = all(train.max() < test.min() for train, test in assessment.splits)
    if in_order and len(assessment.splits) > 1:
        split_by, reason = "time", "In the rows' order, always training on earlier rows."
    elif n_groups:
        split_by, reason = "groups", f"By {n_groups:,} groups, kept whole."
    else:
        split_by, reason = "rows", "By rows."
    return {
        "source": Path(sys.argv[0]).name or "Python",
        "task": "regression" if counts is None else "classification",
        "target": TARGET,
        "n_rows": len(data.y),
        "n_features": X.shape[1],
        "classes": None if counts is None else {str(k): int(n) for k, n in counts.items()},
        "n_groups": n_groups,
        "split_by": split_by,
        "split_reason": reason,
        "notes": [],
        "reading": {},
        "data_flags": {},
        "schema": make_schema(X.columns.tolist(), X, TARGET, Conventions()),
    }


def _head(facts: Summary) -> list[tuple[str, str]]:
    classes = [f"{label} ({n:,})" for label, n in (facts["classes"] or {}).items()]
    lines = {
        "Rows": f"{facts['n_rows']:,}",
        "Features": f"{facts['n_features']:,}",
        "Task": facts["task"],
        "Classes": listing(classes, 30),
        "Splits": facts["split_reason"],
    }
    return [(heading, text) for heading, text in lines.items() if text]

"""A run's CSV files."""

from typing import Any

import numpy as np
import pandas as pd

from evo.assessment import Assessment
from evo.report.text import inert
from evo.search.base import GeneticSearchBase


def to_csv(table: pd.DataFrame) -> str:
    """The table as CSV in which no cell is a formula."""
    text = {name: table[name].map(inert) for name in table.select_dtypes(exclude="number")}
    return table.assign(**text).to_csv(index=False, lineterminator="\n")


def csv_bytes(table: pd.DataFrame) -> bytes:
    text = to_csv(table)
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # Excel needs the mark


def run_tables(result: Assessment, source_rows: np.ndarray) -> dict[str, pd.DataFrame]:
    """File name -> table. `source_rows` gives each assessed row's position in its file."""
    search, predictions = result.final_search, result.predictions
    tables = {
        "candidates.csv": _candidates(search.cv_results_),
        "predictions.csv": predictions.assign(row=source_rows[predictions["row"]]),
    }
    if result.supports is not None:
        features = pd.DataFrame({"feature": result.feature_names, "frequency": result.frequency})
        tables["frequency.csv"] = features = features.reset_index(names="position")
        tables["selected.csv"] = _selected(features[result.final_support], result.importances)
        tables["front.csv"] = _front(search, features["feature"].to_numpy())
    return tables


def _selected(features: pd.DataFrame, importances: pd.DataFrame | None) -> pd.DataFrame:
    """In the order of the data's columns, each with its rank."""
    if importances is None:
        return features
    ranked = importances.drop(columns=["feature", "frequency"]).assign(
        substitutes=["; ".join(map(str, names)) for names in importances["substitutes"]]
    )
    ranked.insert(1, "rank", range(1, len(ranked) + 1))
    return features.merge(ranked, on="position")


def _front(search: GeneticSearchBase, names: np.ndarray) -> pd.DataFrame:
    """One row for each feature of each subset, so that no name has to be split from a list."""
    front = search.pareto_front_
    point, position = np.nonzero(front["support"])
    return pd.DataFrame(
        {
            "n_features": front["n_features"][point],
            "search_score": front["score"][point],
            "candidate": front["index"][point],
            "position": position,
            "feature": names[position],
        }
    )


def _candidates(cv_results: dict[str, Any]) -> pd.DataFrame:
    columns = {k: list(v) for k, v in cv_results.items() if k not in ("params", "support")}
    if "support" in cv_results:
        masks = cv_results["support"]
        columns["positions"] = [" ".join(map(str, np.flatnonzero(m).tolist())) for m in masks]
    return pd.DataFrame(columns)

"""What the terminal and the page say of a run."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import RidgeClassifier

from evo import GeneticSelectorCV, assess
from evo.report.findings import findings, reading, search_score_caveat, verdict
from evo.report.page import render_report
from evo.report.summary import library_versions, summarise
from evo.report.tables import run_tables
from evo.report.words import score, score_span, scoring_name


@pytest.fixture(scope="module")
def run():
    y = np.where(np.arange(200) % 10 < 3, 2, 1)
    X = np.random.default_rng(0).normal(size=(200, 8)) - np.outer(y, np.arange(8) == 4) * 2
    X = pd.DataFrame(X, columns=["age", "<b>bmi", *"cdefgh"])
    constraints = {"keep": ["age", "<b>bmi"], "max_features": 4, "min_features": 3}
    search = GeneticSelectorCV(
        RidgeClassifier(), scoring="average_precision", max_evaluations=10, **constraints
    )
    result = assess(search, X, y, cv=0.25, refit=True, baselines=False)
    facts = {"source": "a.csv", "task": "classification", "target": "y", "seed": 0}
    facts |= {"n_rows": 200, "n_features": 8, "versions": library_versions(), "warnings": []}
    summary = facts | {"command_line": "", "data_hash": ""} | summarise(result)
    return result, summary, " ".join(render_report(summary, result, {}, []).split())


def test_the_methods_state_every_constraint(run):
    rules = "at least 3 features, and at most 4 features, and always included age and &lt;b&gt;bmi."
    assert f"Subsets had {rules}" in run[2]


def test_the_positive_class_is_named(run):
    assert dict(findings(run[1]))["Positive class"] == "2"
    assert "The positive class was 2." in run[2]


def test_recall_is_listed_with_the_tested_rows(run):
    assert "(35 tested rows)" in run[2]
    assert "(15 tested rows)" in run[2]


def test_the_selected_table_ranks_the_features(run):
    selected = run_tables(run[0], np.arange(200))["selected.csv"]
    assert list(selected["feature"]) == run[1]["selected"]
    first = selected.set_index("rank").loc[1]
    assert (first["feature"], first["direction"], first["highest_in"]) == ("e", -1, 1)


def test_a_notebook_shows_names_as_text(run):
    view = run[0]._repr_html_()
    assert "&lt;b&gt;bmi" in view
    assert f"{run[0].score:.4g}" in view


def test_an_error_is_shown_as_a_positive_number_under_its_usual_name():
    rmse = "neg_root_mean_squared_error"
    shown = scoring_name(rmse), score(-0.25, rmse), score_span([-0.4, -0.2], rmse)
    assert shown == ("RMSE", "0.250", "0.200 to 0.400")


@pytest.mark.parametrize(
    ("chance", "strongest", "expected"),
    [
        ("better", {"verdict": "worse"}, "Better than chance. Worse than the strongest baseline"),
        ("unclear", {"verdict": "better"}, "Not shown to beat chance"),
        (
            "better",
            {"about_equal": True},
            "About equal to the strongest baseline, the elastic net.",
        ),
        (
            "better",
            {},
            "tell it from the strongest baseline, the elastic net; the search leans better",
        ),
    ],
)
def test_the_verdict_names_only_the_strongest_baseline(chance, strongest, expected):
    unclear = {"verdict": "unclear", "interval": [-0.1, 1.1], "difference": 0.5}
    baselines = {
        "chance": unclear | {"verdict": chance, "score": -1.5},
        "trees": unclear | {"score": -0.9},
        "elastic_net": unclear | {"score": -0.76} | strongest,
    }
    text = " ".join(verdict({"baselines": baselines, "scoring": "neg_mean_squared_error"}))
    assert expected in text
    assert "trees" not in text


@pytest.mark.parametrize(
    ("difference", "scoring", "leans"),
    [(-0.0004, "r2", False), (-0.0006, "r2", True), (-4e-5, "neg_log_loss", False)],
)
def test_a_lead_that_shows_as_zero_has_no_lean(difference, scoring, leans):
    baseline = {"verdict": "unclear", "difference": difference, "interval": [-0.05, 0.05]}
    assert ("leans worse" in reading(baseline, scoring)) == leans


@pytest.mark.parametrize(
    ("n_rows", "own", "optimistic"), [(200, 0.7, True), (50_000, 0.9, True), (50_000, 0.7, False)]
)
def test_a_low_search_score_from_samples_is_not_called_optimistic(n_rows, own, optimistic):
    caveat = search_score_caveat({"n_rows": n_rows, "search_score": own, "outer_score": 0.8})
    assert ("optimistic" in caveat) == optimistic


def test_baselines_that_are_the_search_itself_are_named_once(run):
    X = np.random.default_rng(0).normal(size=(200, 3))
    result = assess(GeneticSelectorCV(RidgeClassifier()), X, X.sum(axis=1) > 0, cv=2, refit=True)
    summary = run[1] | summarise(result)
    lines = dict(findings(summary))
    assert "every feature, so it is the same as all features, " in lines["Verdict"]
    assert [name.strip() for name in lines if name[0] == " "] == ["Chance", "Elastic net", "Trees"]
    assert "Random subsets" not in render_report(summary, result, {}, [])
    assert str(result).count("random_subsets") == 1

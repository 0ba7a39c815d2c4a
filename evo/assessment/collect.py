"""From the jobs' outcomes to an `Assessment`."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from evo.assessment.features.importance import rank_features
from evo.assessment.features.size_curve import size_curve
from evo.assessment.jobs.running import run_final
from evo.assessment.jobs.study import (
    SEARCH,
    SHUFFLED,
    SINGLE_WINNER,
    BaselineWarning,
    Fitted,
    Found,
    Outcome,
    Study,
)
from evo.assessment.result import Assessment
from evo.assessment.scores.design import Design, Scores
from evo.assessment.scores.judge import Judge
from evo.assessment.scores.metrics import usual_metrics
from evo.assessment.scores.responses import Tested, pool
from evo.assessment.scores.verdict import Baseline
from evo.objective.data import Data


class Record(NamedTuple):
    """All that an assessment found. `seen` is the data as the search sees them, with `names`."""

    study: Study
    design: Design
    shuffles: Sequence[Design]
    chance: Scores | None
    outcomes: Sequence[Outcome]
    seen: Data
    names: np.ndarray | None


def collect(record: Record) -> Assessment:
    study, design, shuffles, chance, outcomes, seen, names = record

    def tests_of(method: str) -> list[list[Tested]]:
        return [outcome.tests[method] for outcome in outcomes if method in outcome.tests]

    searches = [tests[0] for tests in tests_of(SEARCH)]
    judge = Judge(design, design.scores(searches), chance)
    kept_all = names is not None and all(test.n_features == len(names) for test in searches)
    baselines = _baselines(study, judge, tests_of, searches[0].n_features if kept_all else None)
    winners = tests_of(SINGLE_WINNER)
    single = judge.baseline("the single winner", design.mean_scores(winners)) if winners else None

    found = [outcome.found for outcome in outcomes if outcome.found]
    fitted = next((outcome.fitted for outcome in outcomes if outcome.fitted), None)
    responses = pool([test.responses for test in searches if test.responses is not None])
    predicted, probabilities = responses["predict"], responses.said.get("predict_proba")
    metrics = usual_metrics(design, predicted, probabilities)
    null = _null_scores(shuffles, [tests[0] for tests in tests_of(SHUFFLED)])
    return Assessment(
        score=judge.search.value,
        interval=judge.interval(judge.search),
        scoring=design.measure.name,
        search_score=float(np.mean([each.search_score for each in found])),
        baselines=baselines,
        p_value=_p_value(null, study, design, searches),
        scores=judge.search.by_split,
        pooled=design.pooled,
        splits=[(split.train, split.test) for split in design.splits],
        predictions=_predictions(design, predicted, probabilities),
        positive=design.measure.positive,
        sensitivity=design.measure.sensitivity,
        metrics={name: value for name, (value, _) in metrics.items()},
        metric_intervals={name: interval for name, (_, interval) in metrics.items()},
        single_winner=single,
        params=[each.params for each in found],
        permutation_scores=null,
        data=study.procedure.tied_data,
        add_final_fit=None if fitted else partial(_with_final_fit, record),
        seen=seen,
        search=fitted and _as_given(fitted, study.procedure.name),
        model=fitted and fitted.model,
        **({} if names is None else _of_subsets(study, judge, found, fitted, seen, names)),
    )


def _baselines(
    study: Study, judge: Judge, tests_of: Callable[[str], list[list[Tested]]], n_all: int | None
) -> dict[str, Baseline]:
    """`n_all` is the number of features, if the search always kept them all."""
    baselines = {"chance": judge.baseline("chance", judge.chance)} if judge.chance else {}
    labels = {name: rival.label for name, rival in study.rivals.items()}
    for name, label in (labels | {name: name for name in study.own}).items():
        tests = tests_of(name)
        if len(tests) < len(judge.design.splits):  # it failed, and has said so
            continue
        scores = judge.design.mean_scores(tests)
        if np.isnan(scores.value):
            message = f"The baseline '{name}' is left out, as its predictions have no score."
            warnings.warn(message, BaselineWarning, stacklevel=4)
            continue
        sizes = [test.n_features for each in tests for test in each if test.n_features is not None]
        baselines[name] = judge.baseline(label, scores, float(np.mean(sizes)) if sizes else None)
        is_alike = name in study.rivals and study.rivals[name].same_model and set(sizes) == {n_all}
        if is_alike and np.allclose(scores.by_split, judge.search.by_split, atol=0):
            baselines[name] = replace(baselines[name], is_the_search=True)
    return baselines


def _with_final_fit(record: Record) -> Assessment:
    final = run_final(record.study, record.design.splits, record.outcomes)
    return collect(record._replace(outcomes=[*record.outcomes, final]))


def _of_subsets(
    study: Study,
    judge: Judge,
    found: Sequence[Found],
    fitted: Fitted | None,
    seen: Data,
    names: np.ndarray,
) -> dict[str, Any]:
    """The attributes that only a selector's assessment has."""
    # A step that selects may give a split columns that it does not give on all the rows.
    places = [np.arange(len(names))] * len(found)
    all_names = names
    if any(not np.array_equal(each.names, names) for each in found):
        all_names = pd.unique(np.concatenate([names, *(each.names for each in found)]))
        places = [pd.Index(all_names).get_indexer(each.names) for each in found]
    supports = np.zeros((len(found), len(all_names)), bool)
    for support, each, place in zip(supports, found, places, strict=True):
        support[place] = each.support
    chosen = supports[:, : len(names)].any(axis=0) if fitted is None else fitted.search.support_
    importances = None
    if found[0].losses:
        losses = [
            {place[at]: row for at, row in each.losses.items()}
            for each, place in zip(found, places, strict=True)
        ]
        importances = rank_features(np.flatnonzero(chosen), names, losses, judge.design, seen)
    return {
        "supports": supports,
        "feature_names": all_names,
        "masks": study.procedure.search.mask_space(seen.X),
        "importances": importances,
        "size_curve": size_curve([each.points for each in found], judge.design, judge.interval),
    }


def _as_given(fitted: Fitted, name: str) -> Any:
    return Pipeline([*fitted.steps, (name, fitted.search)]) if fitted.steps else fitted.search


def _null_scores(shuffles: Sequence[Design], tests: Sequence[Tested]) -> np.ndarray:
    remaining = iter(tests)
    return np.array([d.scores(list(islice(remaining, len(d.splits)))).value for d in shuffles])


def _p_value(
    null: np.ndarray, study: Study, design: Design, searches: Sequence[Tested]
) -> float | None:
    """Against the first repeat, which is what each shuffle repeats."""
    if not len(null):
        return None
    first = Design(study.procedure.tied_data, design.splits[: design.n_folds], design.measure)
    as_high = ~(null < first.scores(searches[: design.n_folds]).value - 1e-12)
    return float((1 + as_high.sum()) / (1 + len(null)))


def _predictions(
    design: Design, predicted: np.ndarray, probabilities: np.ndarray | None
) -> pd.DataFrame:
    tested, counts = design.tested, [len(split.test) for split in design.splits]
    columns = {
        "row": tested.X,
        "repeat": np.repeat([split.repeat for split in design.splits], counts),
        "fold": np.repeat([split.fold for split in design.splits], counts),
        "actual": tested.y.tolist(),
        "predicted": (predicted.ravel() if predicted.size == len(tested.y) else predicted).tolist(),
    }
    if tested.classes is not None and probabilities is not None:
        labels = tested.classes.tolist()
        columns |= {f"p_{label}": probabilities[:, at] for at, label in enumerate(labels)}
    return pd.DataFrame(columns).sort_values(["repeat", "row", "fold"], ignore_index=True)

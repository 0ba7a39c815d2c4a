"""The report's methods paragraph: all that a paper has to state of a run."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import StackingClassifier

from evo.assessment import Assessment
from evo.assessment.baselines import BASELINES
from evo.assessment.baselines.same_model import chooses_model
from evo.report.findings import outer_design
from evo.report.summary import Summary
from evo.report.words import call_text, counted, leaves, score, score_span, scoring_name, series
from evo.search.base import GeneticSearchBase

MOST_NAMES = 20


def methods_paragraph(summary: Summary, result: Assessment) -> str:
    parts = _search, _constraints, _final_model, _estimate, _comparisons
    return " ".join(sentence for part in parts for sentence in part(summary, result))


def is_smoothed(search: GeneticSearchBase) -> bool:
    """Whether candidates competed by something other than their score."""
    results = search.cv_results_
    return not np.allclose(results["fitness"], results["mean_test_score"], equal_nan=True)


def _search(summary: Summary, result: Assessment) -> Iterator[str]:
    search, versions = result.final_search, summary["versions"]
    yield f"The data had {summary['n_rows']:,} rows and {summary['n_features']:,} features."
    if summary["positive"] is not None:
        yield f"The positive class was {summary['positive']}."
    if steps := [call_text(leaf) for _, step in result.steps for leaf in leaves(step)]:
        yield f"Before the search, the features went through {series(steps)}."
    what = "The model's settings"
    if result.supports is not None:
        what = "The features and the model's settings" if search.param_space else "The features"
    toolbox = getattr(search.toolbox, "__name__", search.toolbox)
    yield (
        f"{what} were chosen by a genetic algorithm (evo {versions['evo']}, scikit-learn "
        f"{versions['scikit-learn']}; the {toolbox} toolbox; population "
        f"{search.population_size or search.default_population}; seed {summary['seed']})."
    )
    limits = [f"{search.max_time:g} s"] if search.max_time else []
    limits += [f"{search.patience} generations without a gain"] if search.patience else []
    if limits:
        yield f"A search ended at the latest after {series(limits, 'or')}."
    order = " in time order" * (summary.get("split_by") == "time")
    form = ", in a smoothed form" * is_smoothed(search)
    if getattr(search, "fitness", None):
        form = ", through a fitness function of the user's"
    yield (
        f"Candidates were compared by {summary['n_inner_splits']}-fold cross-validation{order}, "
        f"with {scoring_name(summary['scoring'])} as the score{form}."
    )
    if result.data.weights is not None:
        yield "Rows were weighted in fitting and in scoring."


def _constraints(summary: Summary, result: Assessment) -> Iterator[str]:
    masks, names = result.masks, result.feature_names
    if masks is None or names is None:
        return
    rules = [f"at least {masks.min_features:,} features"] * (masks.min_features > 1)
    if masks.max_features < masks.n_features:
        rules.append(f"at most {counted(masks.max_features, 'feature')}")
    if kept := [str(name) for name in names[result.kept]]:
        more = [f"{len(kept) - MOST_NAMES:,} more"] * (len(kept) > MOST_NAMES)
        rules.append(f"always included {series(kept[:MOST_NAMES] + more)}")
    if rules:
        yield f"Subsets {'had ' * rules[0].startswith('at ')}{', and '.join(rules)}."
    if masks.n_bits < masks.n_features:
        width = int(masks.widths.max())
        bands = masks.widths[masks.widths > 1]  # covariates stand alone
        adjacent = np.count_nonzero(np.diff(masks.bit_of)) == masks.n_bits - 1
        if adjacent and (bands[:-1] == width).all():
            yield f"Features were chosen in bands of {width} adjacent ones."
        else:
            yield f"Features were chosen in {counted(masks.n_bits, 'fixed group')}."


def _final_model(summary: Summary, result: Assessment) -> Iterator[str]:
    rows = "the training rows" if result.predictions["fold"].max() == 0 else "all rows"
    yield (
        f"The winner, {summary['model']} ({summary['estimator']}), came from a search of "
        f"{counted(summary['n_evaluations'], 'candidate')} in "
        f"{counted(summary['n_generations'], 'generation')} on {rows}."
    )
    if result.supports is not None:
        yield f"It uses {counted(len(summary['selected']), 'feature')}."
    if summary["n_members"] > 1:
        yield (
            f"Predictions are the mean of {summary['n_members']} models, chosen from the search's "
            "candidates by cross-validation on the training rows."
        )
    if result.model is not None and _is_calibrated(result.model):
        how = "temperature scaling" if result.positive is None else "Platt's scaling"
        yield f"Probabilities came from {how} of decision values, cross-validated on training rows."
    if result.sensitivity:
        yield (
            "Each model's threshold was set by cross-validation on its training rows, for a "
            f"sensitivity of {result.sensitivity:g}."
        )


def _is_calibrated(model: Any) -> bool:
    while hasattr(model, "threshold"):
        model = model.estimator.estimator  # within the wrapper that freezes it
    return isinstance(model, StackingClassifier) and model.cv == "prefit"


def _estimate(summary: Summary, result: Assessment) -> Iterator[str]:
    scoring, is_single = summary["scoring"], result.predictions["fold"].max() == 0
    nested = "" if is_single else " (nested cross-validation)"
    ranking = " and feature ranking" * (result.supports is not None)
    yield (
        f"Performance was estimated on {outer_design(summary)}{nested}: the whole procedure, "
        f"with its preprocessing{ranking}, saw only the training rows of "
        f"{'the' if is_single else 'each'} split."
    )
    if summary.get("split_reason"):
        # A paper has no use for the flag that would overrule it.
        reason = re.sub(r"\s*--independent-rows[^.]*\.", "", summary["split_reason"])
        yield f"The data were split {reason[0].lower()}{reason[1:]}"
    if result.pooled:
        yield "As the folds were too small to score, their predictions were scored together."
    spread = (
        "the spread between outer splits, corrected for their overlap (Nadeau and Bengio, 2003)"
    )
    if is_single:
        spread = "the spread between blocks of the test rows"
    yield (
        f"The {scoring_name(scoring)} on unseen rows was {score(result.score, scoring)} (95% "
        f"interval {score_span(result.interval, scoring)}). Intervals come from {spread}, and are "
        "no narrower than the numbers of tested rows and groups allow."
    )


def _comparisons(summary: Summary, result: Assessment) -> Iterator[str]:
    described = {rival.label: rival.description for rival in BASELINES.values()}
    described["chance"] = "the best predictor that ignores the features"
    if chooses_model(result.final_search):
        described["all features"] = BASELINES["tuning_alone"].description
    rivals = [described.get(each.label, each.label) for each in result.baselines.values()]
    if rivals:
        yield f"The same splits served for paired comparisons with: {'; '.join(rivals)}."
    if len(rivals) > 1 and any(_constraints(summary, result)):
        yield "Those that choose features followed the same constraints."
    if result.importances is not None:
        yield (
            "A feature's importance is the share of the target's variance that would go "
            "unexplained without it. It was estimated on unseen rows by replacing its values with "
            "those of other rows (Jansen, 1999), and shrunk toward 0 by its uncertainty."
        )
    if summary["stability"] is not None:
        beside = ", without the kept columns," * bool(result.kept.any())
        yield (
            f"The stability index of the {len(result.splits)} subsets (Nogueira, Sechidis and "
            f"Brown, 2018){beside} was {summary['stability']:z.2f}."
        )
    if result.p_value is not None:
        yield (
            f"Repeating the whole procedure on {counted(summary['n_permutations'], 'shuffle')} of "
            f"the labels gave p = {result.p_value:.3g}."
        )

"""One data set, made ready for every method: its splits, its measure, and each method's set-up."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from sklearn.base import BaseEstimator, clone, is_classifier, is_regressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils import indexable

from evo.assessment.outer import OuterSplit, find_ties, outer_splits
from evo.assessment.procedure import Procedure, make_procedure
from evo.assessment.scores.design import Design
from evo.assessment.scores.measure import Measure, make_measure
from evo.errors import InputError
from evo.objective.data import Data
from evo.objective.estimators import last_step
from evo.search import inputs
from evo.search.base import GeneticSearchBase
from evo.search.fingerprint import fingerprint

type Method = Procedure | BaseEstimator  # a search as `assess` runs it, or any estimator


@dataclass(frozen=True, eq=False)
class Arena:
    """Where the methods meet. In its data, the copies of a row are one group."""

    data: Data
    design: Design
    methods: dict[str, Method]

    def split_for(self, method: str, number: int) -> OuterSplit:
        """A split with the seed that a method gets there: a search's own, if it has one."""
        split, given = self.design.splits[number], self.methods[method]
        if isinstance(given, Procedure) and given.search.random_state is not None:
            return replace(split, seed=given.seed + split.repeat)
        return split


def make_arena(
    estimators: Mapping[str, BaseEstimator],
    given: Data,
    cv: Any,
    scoring: Any,
    *,
    n_repeats: int,
    seed: int,
    independent_rows: bool,
) -> Arena:
    """Check all that can be checked before anything is fitted."""
    methods = {name: _set_up(name, each, given, scoring) for name, each in estimators.items()}
    searches = {name: each for name, each in methods.items() if isinstance(each, Procedure)}
    stand_in = DummyClassifier() if _classifies(methods) else DummyRegressor()
    if searches:
        data = next(iter(searches.values())).data
    else:
        X, y = indexable(given.X)[0], inputs.as_target(given.y)
        data = inputs.make_data(stand_in, X, y, given.groups, None)
    if scoring is None:
        measure = _common_measure((searches or methods).values(), stand_in, data)
    else:
        measure = make_measure(stand_in, scoring, data)

    ties = None if independent_rows else find_ties(data)
    splits = outer_splits(cv, data, seed, n_repeats, ties)
    for name, search in searches.items():
        methods[name] = search = replace(search, measure=measure, ties=ties)
        for split in splits:
            search.check(split)
    data = data if ties is None else replace(data, groups=ties)
    return Arena(data, Design(data, splits, measure), methods)


def search_in(estimator: BaseEstimator) -> GeneticSearchBase | None:
    """The search that a method is, or that its pipeline ends in."""
    model = last_step(estimator)[1]
    return model if isinstance(model, GeneticSearchBase) else None


def shared[T](values: Iterable[T]) -> T | None:
    """The value that all have in common, if there is one."""
    distinct = {fingerprint(value): value for value in values}
    return distinct.popitem()[1] if len(distinct) == 1 else None


def _set_up(name: str, estimator: BaseEstimator, data: Data, scoring: Any) -> Method:
    estimator = clone(estimator)
    if not (search := search_in(estimator)):
        return estimator
    if search.scoring is None:
        search.set_params(scoring=scoring)
    try:  # copies are looked for once, for all the methods
        return make_procedure(estimator, data, None, None, independent_rows=True)[0]
    except InputError as error:
        raise InputError(f"method {name!r}: {error}") from error


def _classifies(methods: Mapping[str, Method]) -> bool:
    models = {
        name: method.search.estimator if isinstance(method, Procedure) else method
        for name, method in methods.items()
    }
    classifiers = [name for name, model in models.items() if is_classifier(model)]
    regressors = [name for name, model in models.items() if is_regressor(model)]
    if classifiers and regressors:
        raise InputError(
            f"{classifiers[0]!r} predicts classes here, and {regressors[0]!r} a quantity. A method "
            "may be a dict, with an estimator for each data set."
        )
    return bool(classifiers)


def _common_measure(methods: Iterable[Method], stand_in: BaseEstimator, data: Data) -> Measure:
    """What these methods all score themselves by, or else accuracy or R²."""
    measures = [
        method.measure if isinstance(method, Procedure) else make_measure(method, None, data)
        for method in methods
        if hasattr(method, "score") or isinstance(method, Procedure)
    ]
    if shared(measure.scoring for measure in measures) is not None:
        return replace(measures[0], classifies=is_classifier(stand_in))
    return make_measure(stand_in, "accuracy" if is_classifier(stand_in) else "r2", data)

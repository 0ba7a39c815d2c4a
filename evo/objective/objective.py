"""Score one candidate on one fold, with the quickest evaluator that gives scikit-learn's answer."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from evo.fold_result import FoldResult
from evo.objective.data import Data, Fold, Indices
from evo.objective.estimators import configured, last_step
from evo.objective.evaluators import COMPILED, Compiled, General, Unsupported
from evo.objective.evaluators.compiled import Settings
from evo.objective.predictions import Predictions
from evo.objective.quiet import quiet
from evo.objective.scoring import Scoring
from evo.objective.shortcuts import NoShortcut, compiled_evaluator, shared_tables
from evo.objective.steps import steps_before_model
from evo.objective.tables import Tables
from evo.objective.variants import Variants
from evo.space import Candidate, ParamSpace


class Decoded(NamedTuple):
    """A candidate in the forms that evaluators take."""

    candidate: Candidate
    columns: Indices | None
    tables: Tables | None  # for its own settings of the preprocessing
    params: Settings  # for the whole estimator
    own_params: Settings  # the same, for its last step
    settings: Settings | None  # all of the last step's, if the compiled evaluator takes them


class Objective:
    """A pure, picklable function from a candidate and a fold's number to a `FoldResult`.

    Attributes
    ----------
    description : str
        Which evaluator runs, and why.
    is_plain : bool
        Whether every fit is the user's own estimator on the user's own data.
    meaning : str
        Names what gives scores and fitness another meaning than in checkpoints of format 1, so
        that unlike values never mix. It is empty where nothing does.
    """

    def __init__(
        self,
        estimator: BaseEstimator,
        params: ParamSpace,
        data: Data,
        splits: Sequence[tuple[Indices, Indices]],
        scoring: Scoring,
        seed: int,
        fast: bool = True,
        others: Sequence[Scoring] = (),
    ) -> None:
        self.others = others  # further scorings, which have no say in the search
        swaps_models = _swaps_models(params)
        self.params, self.scoring = params, scoring.across_models() if swaps_models else scoring
        self.folds = [Fold(data, train, test) for train, test in splits]
        self._whole = General(estimator, seed)
        self._prefix, model = last_step(estimator)
        self._model = General(model, seed)
        self._settings = configured(model, {}, seed).get_params()
        self._tables: Variants | None = None
        self._compiled: Compiled | None = None
        self._last: Decoded | None = None
        with quiet:
            self.description = (
                self._take_shortcuts(estimator, seed) if fast else "general: fast=False"
            )
        self.is_plain = not self._compiled and not (self._tables and steps_before_model(estimator))
        changes = [scoring.meaning, self._compiled.meaning if self._compiled else ""]
        if scoring.by_brier and _brier_may_differ(model, swaps_models):
            changes.append("Brier by candidate")
        self.meaning = ", ".join(filter(None, changes))

    def __call__(self, candidate: Candidate, fold: int, plain: bool = False) -> FoldResult:
        """Score a candidate; any error of the estimator or the scorer becomes a failed result."""
        try:
            return self.score(candidate, fold, plain)
        except Exception as error:
            return FoldResult(math.nan, math.nan, 0, 0, f"{type(error).__name__}: {error}")

    @np.errstate(all="ignore")
    def score(self, candidate: Candidate, fold: int, plain: bool = False) -> FoldResult:
        """Score a candidate, or raise. ``plain`` asks for the user's whole estimator."""
        with quiet:
            started = time.perf_counter()
            predictions = self.predict(candidate, rows := self.folds[fold], plain)
            fitted = time.perf_counter()
            others = tuple([each(predictions, rows)[0] for each in self.others])
            score, fitness = self.scoring(predictions, rows)
        score_time = time.perf_counter() - fitted
        return FoldResult(score, fitness, fitted - started, score_time, "", others)

    def predict(self, candidate: Candidate, fold: Fold, plain: bool = False) -> Predictions:
        """Fit a candidate on a fold's training rows."""
        last = self._last
        if last is None or last.candidate is not candidate:  # its folds mostly come in a row
            last = self._last = self._decode(candidate)
        tables = None if plain else last.tables
        if tables and (columns := tables.get(fold, last.columns)) is not None:
            has_two_classes = fold.data.classes is None or len(fold.present) > 1
            if self._compiled and last.settings is not None and has_two_classes:
                try:
                    return self._compiled.predict(columns, fold, last.settings)
                except Unsupported:
                    pass
            if not tables.is_sparse:  # a model may treat dense rows otherwise
                return self._model.predict_table(columns.values(), fold, last.own_params)
        return self._whole.predict(fold, last.columns, last.params)

    def _decode(self, candidate: Candidate) -> Decoded:
        params = self.params.decode(candidate.alleles)
        own = self._of_model(params)
        settings = None
        if self._compiled and not self._compiled.obstacle(type(self._model.estimator), own):
            settings = self._settings | own
        tables = self._tables.tables_for(params) if self._tables else None
        return Decoded(candidate, candidate.columns, tables, params, own, settings)

    def _of_model(self, by_name: Settings) -> Settings:
        """Keep the entries for the last step, under its own names."""
        own = [name for name in by_name if name.startswith(self._prefix)]
        return {name.removeprefix(self._prefix): by_name[name] for name in own}

    def _take_shortcuts(self, estimator: BaseEstimator, seed: int) -> str:
        """Share the preprocessing and find a compiled evaluator, as far as can be. Say how far."""
        model, first = self._model.estimator, self.folds[0]
        try:
            if not all(each.needs_only_predictions for each in (self.scoring, *self.others)):
                raise NoShortcut("the scorer may need the estimator itself")
            self._tables = shared_tables(estimator, self.params, first, seed)
            searched = self._of_model(self.params.dimensions)
            self._compiled = compiled_evaluator(model, self._settings, searched, first.data)
        except NoShortcut as why:
            return f"general: {why}"
        return f"{self._compiled.name}: it reproduces {type(model).__name__}"


def _swaps_models(params: ParamSpace) -> bool:
    choices = [getattr(dimension, "choices", ()) for dimension in params.dimensions.values()]
    return any(hasattr(choice, "predict") for each in choices for choice in each)


def _brier_may_differ(model: BaseEstimator, swaps_models: bool) -> bool:
    """Format 1 chose the Brier score by the exact class of the estimator that it was given."""
    if not hasattr(model, "predict_proba") or hasattr(model, "decision_function"):
        return False
    known = tuple(kind for each in COMPILED for kind in each.models)
    return swaps_models or (isinstance(model, known) and type(model) not in known)

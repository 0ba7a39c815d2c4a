"""What the two estimators share."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from copy import deepcopy
from typing import ClassVar, Self

from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.metrics import check_scoring
from sklearn.utils.validation import validate_data

from evo.backends import interruptible
from evo.engine.budget import Budget, Progress
from evo.errors import InputError
from evo.models import has_default_space, settled_model
from evo.objective.column_lists import follow_subset
from evo.objective.data import Data, Indices, Metadata, Table, take
from evo.objective.estimators import configured, fit
from evo.objective.routing import is_routing, with_scorers_share
from evo.search import inputs
from evo.search.checkpoint import Checkpoint, remembered_seed
from evo.search.fitted import FittedSearch
from evo.search.folds import make_splits, scorable
from evo.search.plan import Plan
from evo.search.progress import announce_compiling, progress_bar
from evo.search.results import cv_results
from evo.search.run import Outcome, run_search
from evo.search.start import make_starts
from evo.space import MaskSpace, ParamSpace, Space


class GeneticSearchBase(FittedSearch):
    """Fits by evolving candidates."""

    default_population: ClassVar[int]
    default_evaluations: ClassVar[int]

    def _store(self, arguments: dict[str, object]) -> None:
        """Keep a constructor's arguments as they are."""
        for name in list(arguments)[1:]:
            setattr(self, name, arguments[name])

    def _check_X(self, X: Table) -> Table:
        return X

    def mask_space(self, X: Table) -> MaskSpace | None:
        """Give the subsets of X that the constraints allow; None if no features are chosen."""
        return None

    def _wants_top_score(self) -> bool:
        if self.winner not in ("auto", "top_score"):
            raise InputError(f"winner must be 'auto' or 'top_score', got {self.winner!r}.")
        return self.winner == "top_score"

    def fit(
        self,
        X: Table,
        y: ArrayLike,
        *,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        **fit_params: object,
    ) -> Self:
        """Run the search, then fit the winner on all rows.

        Parameters
        ----------
        X : array, sparse matrix or DataFrame of shape (n_rows, n_features)
        y : array of shape (n_rows,) or (n_rows, n_outputs)
        groups : array of shape (n_rows,), optional
            Rows of one group, such as a subject, never straddle the folds of an integer ``cv``.
        sample_weight : array of shape (n_rows,), optional
            Weights for fitting the model and for scoring.
        **fit_params
            Go to the estimator's ``fit``, or where metadata routing sends them. One with a value
            for each row is cut to the fold.
        """
        inputs.check_settings(self.get_params(deep=False))
        top_score = self._wants_top_score()
        plan = self._plan(X, y, groups, sample_weight, fit_params)
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        outcome = self._search(plan, top_score)

        validate_data(self, plan.data.X, skip_check_array=True)
        names = list(inputs.named_scorings(self.scoring, self.refit))
        self.cv_results_ = cv_results(outcome.rows, plan.space, len(plan.splits), names)
        self.multimetric_ = bool(names)
        self.history_, self.stopped_by_ = outcome.logbook, outcome.stopped_by
        self.evaluator_, self.n_fits_, self.seed_ = outcome.evaluator, outcome.n_fits, plan.seed
        self.n_evaluations_, self.n_splits_ = len(outcome.rows), len(plan.splits)
        if plan.data.classes is not None:
            self.classes_ = plan.data.classes
        self._adopt(outcome.rows.index(outcome.winner), plan.estimator, plan.data)
        self._finish(plan, outcome)
        return self

    def _plan(
        self,
        X: Table,
        y: ArrayLike,
        groups: ArrayLike | None,
        sample_weight: ArrayLike | None,
        fit_params: Metadata,
    ) -> Plan:
        X, y = self._check_X(X), inputs.as_target(y)
        estimator, dimensions = self.resolve(X, y)
        params = ParamSpace(dimensions)
        scorings = inputs.named_scorings(self.scoring, self.refit)
        inputs.check_names(params, estimator)
        data = self._data(estimator, X, y, groups, sample_weight, fit_params)
        space, seed = Space(self.mask_space(X), params), inputs.draw_seed(self.random_state)
        if self.random_state is None and self.checkpoint is not None:
            seed = remembered_seed(self.checkpoint, seed)
        return Plan(
            estimator,
            space,
            data,
            scorable(make_splits(self.cv, data, seed), data, self.main_scoring()),
            self.main_scoring(),
            self.toolbox,
            self.population_size or self.default_population,
            self.fast,
            self.racing,
            seed,
            fitness=getattr(self, "fitness", None),
            starts=make_starts(self.start, space, X, estimator),
            other_scorings=dict(list(scorings.items())[1:]),
            uses_defaults=self.estimator is None or has_default_space(estimator, params, len(y)),
        )

    def _data(
        self,
        estimator: BaseEstimator,
        X: Table,
        y: NDArray,
        groups: ArrayLike | None,
        sample_weight: ArrayLike | None,
        fit_params: Metadata,
    ) -> Data:
        data = inputs.make_data(estimator, X, y, groups, sample_weight)
        data.fit_params = fit_params
        if not is_routing():
            return data
        return with_scorers_share(data, estimator, check_scoring(estimator, self.main_scoring()))

    def _search(self, plan: Plan, top_score: bool) -> Outcome:
        names = "n_generations", "max_evaluations", "max_time"
        limits = {name: value for name in names if (value := getattr(self, name)) is not None}
        limits = limits or {"max_evaluations": self.default_evaluations}
        budget = Budget(**limits, patience=self.patience or math.inf)
        callbacks: list[Callable[[Progress], object]] = inputs.as_list(self.callbacks)

        with ExitStack() as stack:
            checkpoint = stack.enter_context(Checkpoint(self.checkpoint, plan))
            stack.enter_context(announce_compiling())
            if self.verbose:
                callbacks.append(stack.enter_context(progress_bar()))

            def on_generation(progress: Progress) -> bool:
                if not checkpoint.note_generation(progress.generation):
                    return False
                answers = [callback(progress) for callback in callbacks]
                return any(answers)

            return run_search(plan, budget, self.n_jobs, top_score, checkpoint, on_generation)

    def _adopt(self, index: int, estimator: BaseEstimator, data: Data) -> None:
        """Make a row of ``cv_results_`` the result."""
        self.best_index_ = index
        self.best_params_ = self.cv_results_["params"][index]
        self.best_score_ = float(self.cv_results_["mean_test_score"][index])
        if self.refit:
            started, columns = time.perf_counter(), self._columns()
            model = configured(estimator, self.best_params_, self.seed_)
            follow_subset(model, data.X, columns)
            X = take(data.X, None, columns)
            with interruptible():  # an MLP would swallow Ctrl-C and stay half trained
                # Copies, since it may write to them.
                fit(model, deepcopy(X), data.y.copy(), data.groups, data.weights, data.fit_params)
            self.best_estimator_ = settled_model(model)
            self.refit_time_ = time.perf_counter() - started

    def _finish(self, plan: Plan, outcome: Outcome) -> None:
        """Make whatever else a fitted search has, once the winner is adopted."""

    def _columns(self) -> Indices | None:
        return None

"""Search a model's settings."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from os import PathLike
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from evo.backends import interruptible
from evo.backends.threads import single_threaded
from evo.errors import InputError
from evo.method.members import close_members, fittest_members
from evo.models import TUNED_MODEL, default_space, for_last_step, make_model, recipe_of
from evo.objective.data import Data, Metadata, Table
from evo.objective.evaluators.mlp import CompiledMLP
from evo.objective.quiet import quiet
from evo.search import inputs
from evo.search.base import GeneticSearchBase
from evo.search.committee import check_n_members, fit_committee
from evo.search.plan import Plan
from evo.search.run import Outcome
from evo.task import guess_task


class GeneticSearchCV(GeneticSearchBase):
    """Search an estimator's settings with a genetic algorithm.

    Parameters
    ----------
    estimator : classifier or regressor, optional
        By default a standardised MLP.
    param_space : dict, optional
        Parameter names, each with a `Categorical`, `Integer`, `Real`, sequence of choices or
        SciPy distribution. By default an MLP's design, training and input scaling, and a small
        space for other common models.
    start : list of dicts, optional
        Settings for members of the first population.
    n_members : int or "auto"
        With other than 1, predict with the mean of so many of the fittest candidates. "auto"
        takes up to 12 that are close to the winner.
    cv : int, splitter or iterable of splits
        An integer gives unshuffled folds that respect classes and ``groups``.
    scoring : str, callable, list or dict, optional
        A scikit-learn scorer, or several; by default the estimator's ``score``.
    population_size : int, optional
        By default 10, and 30 in the selector.
    n_generations, max_evaluations, max_time : optional
        Limits on generations after the first population, on distinct candidates, and on
        seconds. With none of them, 60 candidates, and 1,000 in the selector.
    patience : int, optional
        Stop after this many generations without a better fitness.
    toolbox : "informed", "classic", "nsga2" or callable
        The operators. A callable takes a `Problem` and returns a ``deap.base.Toolbox``.
    winner : "auto" or "top_score"
        Whether the toolbox's own rule or the top search score picks the result.
    fast : bool
        Use compiled evaluators and shared preprocessing where they give the same answer.
    racing : bool
        Skip the remaining folds of a candidate that is clearly out.
    n_jobs : int, optional
        Worker processes. -1 uses all cores once that pays. The result does not depend on it.
    checkpoint : path, optional
        A folder to save progress in, and to resume from.
    refit : bool or str
        Fit the winner on all rows, as ``best_estimator_``. Of several scorings, it names the one
        to search by.
    random_state : int, optional
        Seeds the search, and any estimator or splitter whose own seed is unset.
    verbose : int
        Above 0, show a progress bar.
    callbacks : callable or list of callables, optional
        Each gets a `Progress` after every generation, and stops the search by returning True.

    Attributes
    ----------
    best_estimator_, best_params_, best_index_
        The winner: its fitted model, its settings, and its row of ``cv_results_``.
    ensemble_ : VotingClassifier or VotingRegressor
        The committee, unless ``n_members`` is 1. Its first member is the winner.
    best_score_ : float
        The winner's mean score on the folds that chose it. It is optimistic: `assess`
        estimates the score to expect.
    cv_results_ : dict of arrays
        One row for each distinct candidate.
    history_ : deap.tools.Logbook
        One record for each generation.
    n_evaluations_, n_fits_ : int
        The number of candidates, and of the fold fits that the search ran.
    evaluator_, stopped_by_, seed_
        Which evaluator ran and why, what ended the search, and the ``random_state`` that
        repeats it.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from evo import Real
    >>> search = GeneticSearchCV(SVC(), {"C": Real(0.1, 100, log=True)}, random_state=0)
    >>> search.fit(*load_iris(return_X_y=True)).n_evaluations_
    60
    """

    default_population, default_evaluations = 10, 60

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        param_space: Mapping[str, object] | None = None,
        *,
        start: Sequence[Mapping[str, object]] | None = None,
        n_members: int | Literal["auto"] = 1,
        cv: object = 5,
        scoring: str | Callable | Sequence[str] | Mapping | None = None,
        population_size: int | None = None,
        n_generations: int | None = None,
        max_evaluations: int | None = None,
        max_time: float | None = None,
        patience: int | None = None,
        toolbox: str | Callable = "informed",
        winner: str = "auto",
        fast: bool = True,
        racing: bool = True,
        n_jobs: int | None = None,
        checkpoint: str | PathLike[str] | None = None,
        refit: bool | str = True,
        random_state: int | None = None,
        verbose: int = 0,
        callbacks: Callable | Sequence[Callable] | None = None,
    ) -> None:
        self._store(locals())

    def resolve(self, X: Table, y: ArrayLike) -> tuple[BaseEstimator, Mapping[str, object]]:
        """Give the estimator and the param_space that ``fit`` would use, defaults filled in."""
        if self.param_space == {}:
            raise InputError("param_space is empty, so there is nothing to search.")
        model = self._default_model(X, y) if self.estimator is None else self.estimator
        if (space := self.param_space) is None:
            return model, default_space(model, np.shape(y)[0])
        return model, for_last_step(space, model) if self.estimator is None else space

    def _default_model(self, X: Table, y: ArrayLike) -> BaseEstimator:
        """Leave out the recipe's tuned steps if the user's space sets none of them."""
        task = guess_task(y)
        tuned = make_model(TUNED_MODEL, task, X, tuned=True)
        if not isinstance(self.param_space, Mapping):
            return tuned
        bare = make_model(TUNED_MODEL, task, X)
        extra_settings = tuned.get_params().keys() - bare.get_params().keys()
        return tuned if extra_settings & self.param_space.keys() else bare

    def _check_X(self, X: Table) -> Table:
        # Anything else, such as a list of documents, is for the estimator to judge.
        return X if hasattr(X, "shape") or isinstance(X, list) else inputs.as_table(X)

    def _plan(
        self,
        X: Table,
        y: ArrayLike,
        groups: ArrayLike | None,
        sample_weight: ArrayLike | None,
        fit_params: Metadata,
    ) -> Plan:
        plan = super()._plan(X, y, groups, sample_weight, fit_params)
        check_n_members(self.n_members, self.refit, plan)
        return plan

    def _adopt(self, index: int, estimator: BaseEstimator, data: Data) -> None:
        # To stop at a max_iter that the search chose is no failure to converge.
        chose_length = any(name.endswith("max_iter") for name in self.cv_results_["params"][index])
        with quiet if chose_length else nullcontext():
            super()._adopt(index, estimator, data)

    def _finish(self, plan: Plan, outcome: Outcome) -> None:
        if self.n_members == 1:
            return
        rows, winner = outcome.rows, outcome.winner
        if self.n_members == "auto":
            members = close_members(rows, winner, recipe_of(plan.estimator).unsteady)
        else:
            members = fittest_members(rows, winner, self.n_members)
        others = [plan.space.params.decode(member.alleles) for member in members[1:]]
        compiled = outcome.evaluator.startswith(CompiledMLP.name)
        with interruptible(), single_threaded(), quiet:
            self.ensemble_ = fit_committee(plan, self.best_estimator_, others, compiled)

    def _predictor(self) -> BaseEstimator:
        return getattr(self, "ensemble_", self.best_estimator_)

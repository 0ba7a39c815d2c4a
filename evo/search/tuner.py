"""Search a model's settings."""

from typing import Any

from evo.errors import InputError
from evo.models import TUNED_MODEL, default_space, for_last_step, make_model
from evo.search import inputs
from evo.search.base import GeneticSearchBase
from evo.task import guess_task


class GeneticSearchCV(GeneticSearchBase):
    """Search an estimator's settings with a genetic algorithm.

    Parameters
    ----------
    estimator : classifier or regressor, optional
        By default a standardised MLP.
    param_space : dict, optional
        Parameter names, each with a `Categorical`, `Integer`, `Real`, sequence of choices or
        SciPy distribution. By default `mlp_space` for an MLP, and a small space for other common
        models.
    start : list of dicts, optional
        Settings for members of the first population.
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
        estimator: Any = None,
        param_space: Any = None,
        *,
        start: object = None,
        cv: Any = 5,
        scoring: Any = None,
        population_size: int | None = None,
        n_generations: int | None = None,
        max_evaluations: int | None = None,
        max_time: float | None = None,
        patience: int | None = None,
        toolbox: Any = "informed",
        winner: str = "auto",
        fast: bool = True,
        racing: bool = True,
        n_jobs: int | None = None,
        checkpoint: Any = None,
        refit: bool | str = True,
        random_state: Any = None,
        verbose: int = 0,
        callbacks: Any = None,
    ) -> None:
        self._store(locals())

    def resolve(self, X: Any, y: Any) -> tuple[Any, Any]:
        """Give the estimator and the param_space that ``fit`` would use, defaults filled in."""
        model = self.estimator
        if model is None:
            model = make_model(TUNED_MODEL, guess_task(y), X)
        if self.param_space == {}:
            raise InputError("param_space is empty, so there is nothing to search.")
        space = default_space(model, len(y)) if self.param_space is None else self.param_space
        return model, for_last_step(space, model) if self.estimator is None else space

    def _check_X(self, X: Any) -> Any:
        # Anything else, such as a list of documents, is for the estimator to judge.
        return X if hasattr(X, "shape") or isinstance(X, list) else inputs.as_table(X)

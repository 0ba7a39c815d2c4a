"""What evo needs to know of a model."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sklearn.base import BaseEstimator

from evo.objective.data import Table
from evo.space import Dimension

Settings = Mapping[str, Any]
Dimensions = dict[str, Dimension]
Factory = Callable[[], BaseEstimator]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """How to make, search and report one kind of model.

    Settings have their bare names here, such as ``C``, whatever pipeline the model ends.

    Attributes
    ----------
    label : str
        The model in words, as in "a random forest".
    classifier, regressor : callable or None
        Make the model for that task.
    kinds : tuple of types
        The classes, a user's own instances included, that this recipe applies to.
    applies : callable
        Tells this recipe's models from others of the same class.
    space : callable
        From the model and the number of rows, gives the settings worth searching.
    tuned_steps : callable
        From X, gives steps that go before the model when only its settings are searched. Their
        settings have full names in ``space`` and ``first_settings``.
    first_settings : callable
        From the model, gives settings that often do well, to try after its own.
    cost : callable, optional
        From settings and the number of inputs, estimates a fit's time. Only the order counts.
    least_features : callable
        From the model and the names of the searched settings, gives the fewest that it accepts.
    reported : callable
        From a fitted model, gives the settings that it really ran with.
    unsteady : bool
        Whether more rows can change the course of training, so that finalists need a trial.
    always_tuned : bool
        Whether a feature search evolves its settings without being asked to.
    sample_rows : callable
        From the model, gives the rows to compare candidates on, if the usual number is too slow.
    for_scoring : callable
        From the model and a scoring, gives the fixed settings that suit that scoring.
    """

    label: str
    classifier: Factory | None = None
    regressor: Factory | None = None
    kinds: tuple[type, ...] = ()
    applies: Callable[[BaseEstimator], bool] = lambda model: True
    space: Callable[[BaseEstimator, int], Dimensions] = lambda model, n_rows: {}
    tuned_steps: Callable[[Table], list[BaseEstimator]] = lambda X: []
    first_settings: Callable[[BaseEstimator], Sequence[Settings]] = lambda model: ()
    cost: Callable[[Settings, int], float] | None = None
    least_features: Callable[[BaseEstimator, set[str]], int] = lambda model, searched: 1
    reported: Callable[[BaseEstimator], Settings] = lambda model: model.get_params()
    unsteady: bool = False
    always_tuned: bool = False
    sample_rows: Callable[[BaseEstimator], int | None] = lambda model: None
    for_scoring: Callable[[BaseEstimator, object], Settings] = lambda model, scoring: {}

    def factory(self, task: str) -> Factory | None:
        """Give what makes the model for "classification" or "regression", if anything does."""
        return self.regressor if task == "regression" else self.classifier

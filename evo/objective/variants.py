"""Share the preprocessing among candidates also where they choose it from a short list."""

import math
from itertools import product

from sklearn.base import BaseEstimator

from evo.objective.data import Fold, Table
from evo.objective.estimators import configured, last_step
from evo.objective.evaluators.compiled import Settings
from evo.objective.steps import steps_before_model
from evo.objective.tables import Tables
from evo.space import Categorical, ParamSpace

MOST_VARIANTS = 4  # each keeps prepared folds of its own


class Variants:
    """One `Tables` for each way in which a search can set the steps before its model."""

    def __init__(self, estimator: BaseEstimator, params: ParamSpace, X: Table, seed: int) -> None:
        self.estimator, self.X, self.seed = estimator, X, seed
        prefix = last_step(estimator)[0]
        self._searched = {n: d for n, d in params.dimensions.items() if not n.startswith(prefix)}
        self._tables: dict[str, Tables] = {}

    def obstacle(self, first: Fold) -> str:
        """Say why some variant cannot be prepared; an empty text if all can."""
        earlier_steps = {name for name, _ in getattr(self.estimator, "steps", [])[:-1]}
        lists = [
            dimension.choices
            for name, dimension in self._searched.items()
            if isinstance(dimension, Categorical) and name.partition("__")[0] in earlier_steps
        ]
        if len(lists) < len(self._searched) or math.prod(map(len, lists)) > MOST_VARIANTS:
            return "the preprocessing is searched too"
        for values in product(*lists):
            try:
                tables = self.tables_for(dict(zip(self._searched, values, strict=True)))
            except ValueError, AttributeError:  # the fit will name the fault
                return "the preprocessing refuses a searched setting"
            if why := tables.obstacle(first):
                return why
        return ""

    def tables_for(self, params: Settings) -> Tables:
        """Give the tables of a candidate with these settings."""
        chosen = {name: params[name] for name in self._searched if name in params}
        key = str([self._searched[name].encode(value) for name, value in chosen.items()])
        if key not in self._tables:
            estimator = configured(self.estimator, chosen, self.seed) if chosen else self.estimator
            self._tables[key] = Tables(steps_before_model(estimator), self.X)
        return self._tables[key]

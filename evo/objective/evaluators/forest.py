"""Random forests and extremely randomised trees, from scikit-learn's own single trees."""

from typing import ClassVar

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.utils.class_weight import compute_sample_weight

from evo.objective.data import Fold
from evo.objective.evaluators import compiled as rule
from evo.objective.evaluators.compiled import Compiled, Rules, Settings, Unsupported
from evo.objective.predictions import Computed, from_probabilities
from evo.objective.prepared import Columns

OF_TREES = (  # settings that a forest hands to its trees, which check them
    "criterion", "max_depth", "min_samples_split", "min_samples_leaf", "min_weight_fraction_leaf",
    "max_features", "max_leaf_nodes", "min_impurity_decrease", "ccp_alpha",
)  # fmt: skip


class LeanForest(Compiled):
    """Grows a ``forest``'s very trees by refitting one ``tree``.

    On a small table, a forest spends most of its time on making, seeding and dispatching them.
    """

    name = "lean forest"
    rules: ClassVar[Rules] = {
        "n_estimators": rule.whole,
        "bootstrap": rule.boolean,
        "class_weight": rule.one_of(None, "balanced"),
        "random_state": rule.seed,
        "n_jobs": rule.one_of(None, 1),
        **dict.fromkeys(OF_TREES, lambda value: True),
    }

    def __init__(self, forest: type[BaseEstimator], tree: type[BaseEstimator]) -> None:
        self.models, self.tree = (forest,), tree

    def predict(self, columns: Columns, fold: Fold, settings: Settings) -> Computed:
        n, X = len(fold.train), np.ascontiguousarray(columns.values().T, np.float32)
        is_poisson = settings["criterion"] == "poisson"  # whose target the forest checks
        if fold.train_weights is not None or is_poisson or not np.isfinite(X).all():
            raise Unsupported
        weights = None
        if settings.get("class_weight"):
            if settings["bootstrap"]:  # versions differ in how they then draw the rows
                raise Unsupported
            # Weights that were rounded otherwise would break ties between cuts otherwise.
            weights = compute_sample_weight("balanced", fold.train_targets)
        rng = np.random.RandomState(settings["random_state"])
        seeds = rng.randint(np.iinfo(np.int32).max, size=int(settings["n_estimators"]))
        tree = self.tree(**{name: settings[name] for name in OF_TREES}, random_state=rng)
        total = np.zeros((len(fold.test), 1))
        for number, seed in enumerate(seeds.tolist()):
            if settings["bootstrap"]:
                rng.seed(seed)
                weights = np.bincount(rng.randint(n, size=n), minlength=n).astype(float)
            rng.seed(seed)
            with config_context(skip_parameter_validation=number > 0, assume_finite=True):
                tree.fit(X[:n], fold.train_targets, sample_weight=weights, check_input=False)
            total = total + tree.tree_.value[tree.tree_.apply(X[n:]), 0]
        mean = total / len(seeds)
        if fold.data.classes is None:
            return Computed(fold, mean[:, 0])
        return from_probabilities(fold, mean)

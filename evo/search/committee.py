"""Average the predictions of a search's fittest candidates."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from numbers import Integral

import numpy as np
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import VotingClassifier, VotingRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import LabelEncoder
from sklearn.utils import Bunch

from evo.errors import InputError
from evo.models import plain_model
from evo.models.recipe import Settings
from evo.objective.data import Table
from evo.objective.estimators import configured, fit, last_step
from evo.objective.evaluators import Unsupported
from evo.objective.evaluators.mlp import fit_compiled
from evo.objective.predictions import Values
from evo.search.plan import Plan


def check_n_members(n_members: object, refit: object, plan: Plan) -> None:
    """Refuse a committee that could not be made, before the search takes any time."""
    is_count = isinstance(n_members, Integral) and int(n_members) >= 1
    if isinstance(n_members, bool) or not (is_count or n_members == "auto"):
        raise InputError(f"n_members must be 'auto' or a whole number from 1, got {n_members!r}.")
    if n_members == 1:
        return
    if not refit:
        raise InputError("A committee is fitted on all rows, so n_members needs refit=True.")
    if plan.data.targets is None:
        raise InputError("n_members needs a target of one column, of classes or of numbers.")
    model = last_step(plan.estimator)[1]
    is_graded = hasattr(model, "predict_proba") or hasattr(model, "decision_function")
    if is_classifier(model) and not is_graded:
        raise InputError("n_members needs a classifier with predict_proba or decision_function.")


def fit_committee(
    plan: Plan, winner: BaseEstimator, others: Sequence[Settings], compiled: bool
) -> VotingClassifier | VotingRegressor:
    """Seat the fitted winner, and beside it the others, each fitted on all rows.

    ``compiled`` says that the kernel trained the search's networks, so that it may train these.
    """
    trainer = _Trainer(plan, compiled)
    fitted = [winner, *(trainer.fit(settings, seat) for seat, settings in enumerate(others, 1))]
    members = [trainer.with_probabilities(plain_model(member)) for member in fitted]
    return _voting(members, plan.data.classes)


def _voting(
    members: list[BaseEstimator], classes: Values | None
) -> VotingClassifier | VotingRegressor:
    """Put fitted members where scikit-learn's own ``fit`` would have put them."""
    named = {f"member{seat}": member for seat, member in enumerate(members)}
    unfitted = [(name, clone(member)) for name, member in named.items()]
    if classes is None:
        committee = VotingRegressor(unfitted)
    else:
        committee = VotingClassifier(unfitted, voting="soft")
        committee.le_, committee.classes_ = LabelEncoder().fit(classes), classes
    committee.estimators_, committee.named_estimators_ = members, Bunch(**named)
    return committee


class _Trainer:
    """Fits members. Networks that have the same preprocessing share one fitted copy of it."""

    def __init__(self, plan: Plan, compiled: bool) -> None:
        self.plan, self.data, self.compiled = plan, plan.data, compiled
        self._prepared: dict[str, tuple[Pipeline, Table]] = {}

    def fit(self, settings: Settings, seat: int) -> BaseEstimator:
        member = configured(self.plan.estimator, settings, self.plan.seed)
        prefix, model = last_step(member)
        seed = model.get_params().get("random_state")
        if isinstance(seed, Integral):  # members with one seed would make the same errors
            model.set_params(random_state=(int(seed) + seat) % 2**32)
        if self.compiled:
            earlier = {name: settings[name] for name in settings if not name.startswith(prefix)}
            with suppress(Unsupported):
                return self._fit_network(member, preprocessing=str(earlier))
        return self._fit_whole(member)

    def with_probabilities(self, member: BaseEstimator) -> BaseEstimator:
        """Turn a classifier's decision values into probabilities, if it has none of its own.

        Scaling by a temperature keeps the order of the classes, and so what class weights did.
        """
        if not is_classifier(member) or hasattr(member, "predict_proba"):
            return member
        splits, (prefix, model) = self.plan.splits, last_step(member)
        tested = np.sort(np.concatenate([test for _, test in splits]))
        each_row_once = np.array_equal(tested, np.arange(len(self.data.y)))
        if not each_row_once:  # the folds' own models predict, so early ones in time must not
            longest = max(len(train) for train, _ in splits)
            splits = [(train, test) for train, test in splits if len(train) >= 0.9 * longest]
        calibrated = CalibratedClassifierCV(
            clone(model), method="temperature", cv=splits, ensemble=not each_row_once
        )
        step = {prefix.removesuffix("__"): calibrated}
        member = self._fit_whole(clone(member).set_params(**step) if prefix else calibrated)
        calibrated.set_params(cv=None)  # the splits are large, and suit no other rows
        return member

    def _fit_whole(self, member: BaseEstimator) -> BaseEstimator:
        data = self.data
        X, y = deepcopy(data.X), data.y.copy()  # it may write to them
        return fit(member, X, y, data.groups, data.weights, data.fit_params)

    def _fit_network(self, member: BaseEstimator, preprocessing: str) -> BaseEstimator:
        X, y, weights = self.data.X, self.data.y, self.data.weights
        if not isinstance(member, Pipeline):
            return fit_compiled(member, X, y, weights)
        *steps, (name, model) = member.steps
        if isinstance(model, Pipeline):
            raise Unsupported
        if preprocessing not in self._prepared:
            head = Pipeline([*steps, (name, "passthrough")])
            self._prepared[preprocessing] = head, head.fit_transform(deepcopy(X), y)
        head, inputs = self._prepared[preprocessing]
        return Pipeline([*head.steps[:-1], (name, fit_compiled(model, inputs, y, weights))])

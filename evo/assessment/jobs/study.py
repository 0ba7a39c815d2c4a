"""The jobs of an assessment: one method on one outer split, safe to run anywhere, or twice."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from evo.assessment.baselines import Rival
from evo.assessment.features.importance import Losses, measure_losses
from evo.assessment.features.size_curve import Point, score_sizes
from evo.assessment.fitting.calibration import usable_model
from evo.assessment.fitting.partition import Steps
from evo.assessment.fitting.trial import Trial
from evo.assessment.jobs.progress import Beacon
from evo.assessment.outer import OuterSplit
from evo.assessment.procedure import Procedure, output_names
from evo.assessment.scores.responses import Responses, Tested
from evo.errors import RunError
from evo.objective.data import respond
from evo.objective.quiet import quiet
from evo.search.base import GeneticSearchBase

# What a job can run beside the baselines: the search, in three roles.
SEARCH, SHUFFLED, FINAL = "search", "shuffled search", "final search"
SINGLE_WINNER = "single winner"


class BaselineWarning(UserWarning):
    """A stock baseline could not run on these data."""


class Job(NamedTuple):
    method: str
    split: OuterSplit
    keeps_model: bool = False
    limits: Mapping[str, Any] = {}  # of the search, in place of its own


class Fitted(NamedTuple):
    """A fitted procedure, and its model as plain scikit-learn."""

    steps: Steps
    search: GeneticSearchBase
    model: BaseEstimator


@dataclass
class Found:
    """What the search of one outer split chose, and what is known of that choice."""

    params: dict[str, Any]
    search_score: float
    n_evaluations: int
    out_of_time: bool
    names: np.ndarray = field(default_factory=lambda: np.empty(0))  # of its columns
    support: np.ndarray | None = None
    points: dict[int, Point] = field(default_factory=dict)
    losses: Losses = field(default_factory=dict)


@dataclass
class Outcome:
    """What a job gives: the tests of each method that it ran, and more if it ran the search."""

    tests: dict[str, list[Tested]] = field(default_factory=dict)
    found: Found | None = None
    fitted: Fitted | None = None


@dataclass(frozen=True, eq=False)
class Study:
    """Runs jobs. `own` are the user's baselines, which get the columns as they were given."""

    procedure: Procedure
    in_blocks: bool
    pooled: bool  # whether the shuffled searches' responses are scored together
    rivals: dict[str, Rival]
    own: dict[str, BaseEstimator]

    def __call__(self, job: Job, beacon: Beacon | None = None) -> Outcome:
        if job.method in self.own:
            trial = self.procedure.raw_trial(job.split, self.in_blocks)
            return Outcome({job.method: [trial.fit(self.own[job.method], fast=False)]})
        trial = self.procedure.trial(job.split, self.in_blocks and job.method != SHUFFLED, beacon)
        if job.method in self.rivals:
            return Outcome(self._baseline(job.method, trial))

        search = trial.search
        own_limits = {name: getattr(search, name) for name in job.limits}
        trial.run_search(search.set_params(**job.limits)).set_params(**own_limits)
        if job.method == SHUFFLED and not (self.pooled or trial.measure.sensitivity):
            return Outcome({SHUFFLED: [_test_search(trial, search)]})
        model = usable_model(trial)
        if job.method == SHUFFLED:  # tested just as the real one is, or the p-value would be off
            return Outcome({SHUFFLED: [with_predictions(_test_search(trial, model), trial, model)]})
        with quiet:
            outcome = Outcome() if job.method == FINAL else self._examine(trial, model)
        outcome.fitted = Fitted(trial.steps, search, model) if job.keeps_model else None
        return outcome

    def _baseline(self, name: str, trial: Trial) -> dict[str, list[Tested]]:
        """A stock baseline that cannot run on these data must not cost the user the search."""
        try:
            tests = self.rivals[name].run(trial)
        except RunError:  # such as a full disk, which resuming can mend
            raise
        except Exception as error:
            message = f"The baseline '{name}' is left out, as it failed with {error!r}"
            warnings.warn(message, BaselineWarning, stacklevel=1)
            return {}
        return {name: tests if isinstance(tests, list) else [tests]}

    def _examine(self, trial: Trial, model: BaseEstimator) -> Outcome:
        """Test a fitted search, and all that follows from its choice."""
        search = trial.search
        tests = {SEARCH: [with_predictions(_test_search(trial, model), trial, model)]}
        if hasattr(search, "ensemble_"):
            tests[SINGLE_WINNER] = [trial.fit(search.best_estimator_)]
        out_of_time = search.stopped_by_ == "max_time"
        found = Found(search.best_params_, search.best_score_, search.n_evaluations_, out_of_time)
        for name, rival in self.rivals.items():
            if rival.follows_search:
                tests |= self._baseline(name, trial)
        if hasattr(search, "support_"):
            found.support = search.support_
            found.names = output_names(trial.steps, self.procedure.data.X, trial.data.X)
            found.points = score_sizes(trial, with_filter=bool(self.rivals))
            if trial.data.targets is not None:
                found.losses = measure_losses(trial, model)
        return Outcome(tests, found)


def _test_search(trial: Trial, model: BaseEstimator) -> Tested:
    """The search predicts by itself, unless its model was given a threshold."""
    support = getattr(trial.search, "support_", None)
    if trial.measure.sensitivity:
        return trial.test(model, trial.test_X(support), support)
    return trial.test(trial.search, trial.test_X(), support)


def with_predictions(tested: Tested, trial: Trial, model: BaseEstimator) -> Tested:
    """Complete a search's responses, to hold its predictions and any probabilities."""
    X = trial.test_X(getattr(trial.search, "support_", None))
    responses = Responses(model, X, trial.data.classes)
    said = responses.said = tested.responses.said if tested.responses else {}
    if "predict" not in said:
        by_threshold = trial.measure.sensitivity
        predictor, X = (model, X) if by_threshold else (trial.search, trial.test_X())
        said["predict"] = respond(predictor, "predict", X)
    if trial.data.classes is not None and hasattr(model, "predict_proba"):
        said["predict_proba"] = responses["predict_proba"]
        said.pop("decision_function", None)  # its scale differs from split to split
    return replace(tested, responses=responses.keep())

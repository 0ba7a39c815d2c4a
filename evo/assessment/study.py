"""The jobs of an assessment: one method on one outer split, safe to run anywhere, or twice."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.metrics import check_scoring

from evo.assessment.baselines import BASELINES, Contest
from evo.assessment.chance import guessers
from evo.assessment.jackknife import jackknife_scores
from evo.assessment.parts import fit_on, part, score_on, with_columns
from evo.assessment.planner import Trial
from evo.assessment.progress import Beacon
from evo.objective.data import Data
from evo.search.inputs import as_list


class Job(NamedTuple):
    method: str  # of `Study`
    trial: Trial
    keep_search: bool = False
    beacon: Beacon | None = None


@dataclass
class JobResult:
    """What a job found. A method's scores are its test score, then any of the jackknife."""

    scores: dict[str, np.ndarray] = field(default_factory=dict)
    supports: dict[str, np.ndarray] = field(default_factory=dict)
    predictions: Any = None
    search_score: float = np.nan
    params: dict[str, Any] = field(default_factory=dict)
    search: Any = None
    warnings: list[tuple[str, type[Warning]]] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Study:
    """Runs jobs. Only `_scores` and the predictions ever see a trial's test rows."""

    data: Data
    estimator: Any
    scoring: Any
    classifier: bool
    jackknife: bool
    baselines: bool

    def __call__(self, job: Job) -> JobResult:
        # Collected, to be given once each and by the caller's process.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            run = self.baseline if job.method in BASELINES else getattr(self, job.method)
            outcome = run(job)
        outcome.warnings = list(dict.fromkeys((str(w.message), w.category) for w in caught))
        return outcome

    def search(self, job: Job) -> JobResult:
        trial, search = job.trial, self._fit_search(job)
        outcome = JobResult({"search": self._scores(search, trial)})
        outcome.predictions = search.predict(part(self.data, trial.test).X)
        outcome.search_score, outcome.params = search.best_score_, search.best_params_
        outcome.search = search if job.keep_search else None
        if hasattr(search, "support_"):
            outcome.supports["search"] = search.support_
        for name, baseline in BASELINES.items():
            if self.baselines and baseline.after_search and baseline.applies(search):
                theirs = self.baseline(Job(name, trial), search)
                outcome.scores |= theirs.scores
                outcome.supports |= theirs.supports
        return outcome

    def final(self, job: Job) -> JobResult:
        return JobResult(search=self._fit_search(job))

    def shuffled(self, job: Job) -> JobResult:
        study = replace(self, data=replace(self.data, y=job.trial.shuffled_y), jackknife=False)
        return JobResult({"shuffled": study._scores(study._fit_search(job), job.trial)})

    def chance(self, job: Job) -> JobResult:
        ways = guessers(part(self.data, job.trial.train), self.scoring, self.classifier)
        scores = [np.mean([self._scores(m, job.trial) for m in way], axis=0) for way in ways]
        return JobResult({"chance": max(scores, key=lambda scores: scores[0])})

    def baseline(self, job: Job, winner: Any = None) -> JobResult:
        trial = job.trial
        contest = Contest(
            trial.search if winner is None else winner,
            part(self.data, trial.train),
            trial.fold,
            lambda search: self._scores(self._fit_search(job, search), trial),
            lambda estimator, mask: self._refit(estimator, trial, mask),
        )
        scores, mask = BASELINES[job.method].run(contest)
        return JobResult({job.method: scores}, {} if mask is None else {job.method: mask})

    def _fit_search(self, job: Job, other: Any = None) -> Any:
        search, train = (
            clone(job.trial.search if other is None else other),
            part(self.data, job.trial.train),
        )
        own = {"callbacks": search.callbacks, "verbose": search.verbose}
        search.set_params(callbacks=[*as_list(search.callbacks), job.beacon], verbose=0)
        search.fit(train.X, train.y, groups=train.groups, sample_weight=train.weights)
        return search.set_params(**own)

    def _refit(self, estimator: Any, trial: Trial, mask: np.ndarray | None = None) -> np.ndarray:
        study = self if mask is None else replace(self, data=with_columns(self.data, mask))
        model = fit_on(part(study.data, trial.train), estimator, trial.search.random_state)
        return study._scores(model, trial)

    def _scores(self, model: Any, trial: Trial) -> np.ndarray:
        scorer, test = check_scoring(model, self.scoring), part(self.data, trial.test)
        if trial.credits is not None:
            return np.array([trial.credits @ (model.predict(test.X) == test.y)])
        if self.jackknife:
            return jackknife_scores(model, scorer, test)
        return np.array([score_on(test, model, scorer)])

"""The tasks of an assessment: one method on one outer split, safe to run anywhere, or twice."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.metrics import check_scoring

from evo.assessment.baselines import guessers, random_masks, tuner_like
from evo.assessment.jackknife import jackknife_scores
from evo.assessment.plan import Trial
from evo.assessment.progress import Beacon
from evo.assessment.sample import Sample
from evo.engine.toolboxes import random_toolbox
from evo.search.inputs import as_list
from evo.search.tree_filter import tree_filter


class Job(NamedTuple):
    method: str  # of `Study`
    trial: Trial
    keep_search: bool = False
    beacon: Beacon | None = None


@dataclass
class JobResult:
    """What a task found. A method's scores are its test score, then any of the jackknife."""

    scores: dict[str, np.ndarray] = field(default_factory=dict)
    supports: dict[str, np.ndarray] = field(default_factory=dict)
    predictions: Any = None
    search_score: float = np.nan
    params: dict[str, Any] = field(default_factory=dict)
    search: Any = None
    warnings: list[tuple[str, type[Warning]]] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Study:
    """Runs tasks. Only `_scores` and the predictions ever see a trial's test rows."""

    sample: Sample
    estimator: Any
    scoring: Any
    classifier: bool
    jackknife: bool
    baselines: bool

    def __call__(self, task: Job) -> JobResult:
        # Collected, to be given once each and by the caller's process.
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            outcome = getattr(self, task.method)(task)
        outcome.warnings = list(dict.fromkeys((str(w.message), w.category) for w in caught))
        return outcome

    def search(self, task: Job) -> JobResult:
        trial, search = task.trial, self._fit_search(task)
        outcome = JobResult({"search": self._scores(search, trial)})
        outcome.predictions = search.predict(self.sample.rows(trial.test).X)
        outcome.search_score, outcome.params = search.best_score_, search.best_params_
        outcome.search = search if task.keep_search else None
        if hasattr(search, "support_"):
            outcome.supports["search"] = search.support_
            if self.baselines:
                masks = random_masks(search.support_, [trial.search.random_state, trial.fold])
                scores = [self._refit(search.best_estimator_, trial, mask) for mask in masks]
                outcome.scores["random_subsets"] = np.mean(scores, axis=0)
                outcome.supports["random_subsets"] = masks[0]
        return outcome

    def final(self, task: Job) -> JobResult:
        return JobResult(search=self._fit_search(task))

    def shuffled(self, task: Job) -> JobResult:
        study = replace(self, sample=replace(self.sample, y=task.trial.shuffled_y), jackknife=False)
        return JobResult({"shuffled": study._scores(study._fit_search(task), task.trial)})

    def random_search(self, task: Job) -> JobResult:
        search = self._fit_search(task, toolbox=random_toolbox)
        return JobResult({"random_search": self._scores(search, task.trial)})

    def chance(self, task: Job) -> JobResult:
        ways = guessers(self.sample.rows(task.trial.train), self.scoring, self.classifier)
        scores = [np.mean([self._scores(m, task.trial) for m in way], axis=0) for way in ways]
        return JobResult({"chance": max(scores, key=lambda scores: scores[0])})

    def untuned(self, task: Job) -> JobResult:
        return JobResult({"untuned": self._refit(self.estimator, task.trial)})

    def all_features(self, task: Job) -> JobResult:
        return self._on_all_features(task, self._refit(self.estimator, task.trial))

    def tuning_alone(self, task: Job) -> JobResult:
        trial = replace(task.trial, search=tuner_like(task.trial.search))
        search = self._fit_search(task._replace(trial=trial))
        return self._on_all_features(task, self._scores(search, trial))

    def tree_filter(self, task: Job) -> JobResult:
        search, train = task.trial.search, self.sample.rows(task.trial.train)
        mask = tree_filter(
            self.estimator,
            train.X,
            train.y,
            cv=search.cv,
            scoring=self.scoring,
            groups=train.groups,
            sample_weight=train.weights,
            seed=search.random_state,
        )
        scores = self._refit(self.estimator, task.trial, mask)
        return JobResult({"tree_filter": scores}, {"tree_filter": mask})

    def _on_all_features(self, task: Job, scores: np.ndarray) -> JobResult:
        return JobResult(
            {task.method: scores}, {task.method: np.ones(self.sample.X.shape[1], bool)}
        )

    def _fit_search(self, task: Job, **settings: Any) -> Any:
        search, train = clone(task.trial.search), self.sample.rows(task.trial.train)
        own = {"callbacks": search.callbacks, "verbose": search.verbose}
        search.set_params(
            callbacks=[*as_list(search.callbacks), task.beacon], verbose=0, **settings
        )
        search.fit(train.X, train.y, groups=train.groups, sample_weight=train.weights)
        return search.set_params(**own)

    def _refit(self, estimator: Any, trial: Trial, mask: np.ndarray | None = None) -> np.ndarray:
        study = self if mask is None else replace(self, sample=self.sample.columns(mask))
        model = study.sample.rows(trial.train).fit(estimator, trial.search.random_state)
        return study._scores(model, trial)

    def _scores(self, model: Any, trial: Trial) -> np.ndarray:
        scorer, test = check_scoring(model, self.scoring), self.sample.rows(trial.test)
        if trial.credits is not None:
            return np.array([trial.credits @ (model.predict(test.X) == test.y)])
        if self.jackknife:
            return jackknife_scores(model, scorer, test)
        return np.array([test.score(model, scorer)])

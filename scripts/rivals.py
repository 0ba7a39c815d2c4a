"""What a researcher would use in place of a genetic selection. They need the `benchmark` extra."""

import warnings
from functools import partial

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.feature_selection import SelectKBest, VarianceThreshold, f_classif
from sklearn.linear_model import RidgeClassifierCV, RidgeCV
from sklearn.metrics import check_scoring
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

N_TREES = 200


def folds(scoring: str, seed: int | None = None) -> KFold | StratifiedKFold:
    """Five shuffled folds."""
    return (KFold if scoring == "r2" else StratifiedKFold)(5, shuffle=True, random_state=seed)


def standardised(*steps: BaseEstimator) -> Pipeline:
    """The steps, after constant columns are dropped and the others standardised."""
    return make_pipeline(VarianceThreshold(), StandardScaler(), *steps)


class Fitted(BaseEstimator):
    """Tunes by ``scoring`` in ``fit``, and answers with the resulting ``model_``."""

    def __init__(self, scoring: str = "accuracy", random_state: int | None = None) -> None:
        self.scoring, self.random_state = scoring, random_state

    @property
    def classes_(self) -> np.ndarray:
        return self.model_.classes_

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.model_.predict(X)

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        return self.model_.decision_function(X)

    def __sklearn_tags__(self):
        kind = RegressorMixin if self.scoring == "r2" else ClassifierMixin
        return type("Plain", (kind, BaseEstimator), {})().__sklearn_tags__()


class TunedSVM(Fitted):
    """A grid search of an RBF machine. The distances are computed once, which saves minutes."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> TunedSVM:
        squares, scorer = euclidean_distances(X, squared=True), check_scoring(None, self.scoring)
        splits, means = list(folds(self.scoring, self.random_state).split(X, y)), {}
        for gamma in np.array([0.05, 0.25, 1, 4]) / X.shape[1]:
            K = np.exp(-gamma * squares)
            for C in (1, 10, 100):
                machine, scores = self._machine(C=C, kernel="precomputed"), []
                for train, test in splits:
                    machine.fit(K[np.ix_(train, train)], y[train])
                    scores.append(scorer(machine, K[np.ix_(test, train)], y[test]))
                means[C, gamma] = np.mean(scores)
        C, gamma = max(means, key=means.get)
        self.model_ = self._machine(C=C, gamma=gamma).fit(X, y)
        return self

    def _machine(self, **settings) -> BaseEstimator:
        if self.scoring != "r2":
            return SVC(**settings)
        return TransformedTargetRegressor(SVR(**settings), transformer=StandardScaler())


class Glmnet(Fitted):
    """The best of 40 penalties by cross-validation. A ``mix`` of 1 is the lasso."""

    def __init__(self, scoring: str = "accuracy", mix: float = 1.0, random_state=None) -> None:
        self.scoring, self.mix, self.random_state = scoring, mix, random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Glmnet:
        from glmnet import ElasticNet, LogitNet

        kind = ElasticNet if self.scoring == "r2" else LogitNet
        settings = {"n_lambda": 40, "n_splits": 5, "cut_point": 0, "scoring": self.scoring}
        with warnings.catch_warnings(action="ignore"):
            self.model_ = kind(alpha=self.mix, random_state=self.random_state, **settings).fit(X, y)
        self.coef_ = self.model_.coef_
        return self


class TreeFilter(Fitted):
    """``SVC()`` on the trees' top features. Their number is tuned, ranking inside each fold."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> TreeFilter:
        sizes = np.unique(np.geomspace(2, X.shape[1], 10).round().astype(int))
        totals = np.zeros(len(sizes))
        for train, test in folds(self.scoring, self.random_state).split(X, y):
            order = np.argsort(-by_trees(X[train], y[train], 0))
            for at, size in enumerate(sizes):
                top = X[:, order[:size]]
                totals[at] += SVC().fit(top[train], y[train]).score(top[test], y[test])
        self.best_estimator_ = self.model_ = make_pipeline(
            SelectKBest(lambda X, y: by_trees(X, y, 0), k=sizes[totals.argmax()]), SVC()
        ).fit(X, y)
        return self


def on_all_features(scoring: str) -> dict[str, Pipeline]:
    """The rivals of a search without limits."""
    is_quantity, penalties = scoring == "r2", np.logspace(-3, 5, 17)
    models = {
        "tuned SVM": TunedSVM(scoring),
        "ridge": (RidgeCV if is_quantity else RidgeClassifierCV)(penalties),
        "trees": (ExtraTreesRegressor if is_quantity else ExtraTreesClassifier)(N_TREES),
        "elastic net": Glmnet(scoring, mix=0.3),
        "lasso": Glmnet(scoring),
    }
    return {name: standardised(model) for name, model in models.items()}


def by_trees(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    """Importance in extremely randomised trees."""
    return ExtraTreesClassifier(N_TREES, random_state=0).fit(X, y).feature_importances_


def by_lasso(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    """The coefficients' sizes where the lasso's path first has k features."""
    from glmnet import LogitNet

    with warnings.catch_warnings(action="ignore"):
        path = abs(LogitNet(n_splits=0).fit(X, y).coef_path_).sum(axis=0)
    enough = (path > 0).sum(axis=0) >= k
    return path[:, enough.argmax() if enough.any() else -1]


def by_abess(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    """The best subset of k features for logistic regression (Zhu et al., 2022)."""
    from abess import LogisticRegression, MultinomialRegression

    classes, codes = np.unique(y, return_inverse=True)
    kind = LogisticRegression if len(classes) == 2 else MultinomialRegression
    weights = kind(support_size=[k]).fit(X, codes).coef_
    return abs(weights.reshape(X.shape[1], -1)).sum(axis=1)


def by_mrmr(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    """Add k features in turn, by their F statistic over their mean correlation with the chosen."""
    relevance, redundancy = np.nan_to_num(f_classif(X, y)[0]), np.full(X.shape[1], 1e-3)
    chosen = np.zeros(X.shape[1])
    for _ in range(k):
        best = np.where(chosen, -1, relevance / redundancy).argmax()
        chosen[best] = 1
        redundancy += abs(X.T @ X[:, best]) / len(X)
    return chosen


def on_top_features(k: int) -> dict[str, Pipeline]:
    """The rivals of a search for k features. Each one's choice gets a tuned SVC."""
    rankings = {"abess": by_abess, "lasso": by_lasso, "mRMR": by_mrmr, "tree importance": by_trees}
    return {
        name: standardised(SelectKBest(partial(ranking, k=k), k=k), TunedSVM())
        for name, ranking in rankings.items()
    }

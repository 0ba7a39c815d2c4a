"""Score evo's subsets on unseen rows, against filters run on the same splits.

The defaults were tuned on seeds 0 to 9 of the nine sets. docs/benchmarks.md has the protocol.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import protocol
from joblib import Parallel, delayed
from sklearn import datasets
from sklearn.base import clone, is_classifier
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.feature_selection import f_classif, f_regression
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from evo import GeneticSelectorCV


def synthetic(n_rows: int, n_features: int, **settings: int) -> Callable:
    """Make classes from 8 informative features and 8 combinations of them, among noise."""
    return lambda: datasets.make_classification(
        n_rows, n_features, n_informative=8, n_redundant=8, random_state=0, **settings
    )


def sphere() -> tuple[np.ndarray, np.ndarray]:
    """Make classes that lie inside and outside a sphere in 10 dimensions, among 50 of noise."""
    X, y = datasets.make_hastie_10_2(800, random_state=0)
    return np.hstack([X, np.random.default_rng(0).normal(size=(800, 50))]), y


UNTOUCHED = {
    "wine, SVC": (lambda: datasets.load_wine(return_X_y=True), SVC()),
    "digits, SVC": (lambda: datasets.load_digits(return_X_y=True), SVC()),
    "digits, k-NN": (lambda: datasets.load_digits(return_X_y=True), KNeighborsClassifier()),
    "synthetic 150 x 1000, SVC": (synthetic(150, 1000), SVC()),
    "synthetic 500 x 200, k-NN": (synthetic(500, 200, n_classes=3), KNeighborsClassifier()),
    "synthetic 300 x 500, logistic": (synthetic(300, 500), LogisticRegression()),
    "diabetes, Ridge (R²)": (lambda: datasets.load_diabetes(return_X_y=True), Ridge()),
    "linear 200 x 100, Ridge (R²)": (
        lambda: datasets.make_regression(200, 100, noise=60, random_state=0),
        Ridge(),
    ),
    "Friedman 400 x 40, k-NN (R²)": (
        lambda: datasets.make_friedman1(400, 40, noise=1, random_state=0),
        KNeighborsRegressor(),
    ),
    "synthetic 400 x 300, logistic": (synthetic(400, 300, n_classes=4), LogisticRegression()),
    "digits, logistic": (
        lambda: datasets.load_digits(n_class=5, return_X_y=True),
        LogisticRegression(),
    ),
    "sphere 800 x 60, SVC": (sphere, SVC()),
    "low rank 150 x 600, Ridge (R²)": (
        lambda: datasets.make_regression(150, 600, effective_rank=30, noise=1, random_state=0),
        Ridge(),
    ),
}


def tuned_filter(rank: Callable, model, X, y, folds) -> np.ndarray:
    """Keep the top of a ranking. Cross-validation picks the size, ranking anew in each fold."""
    sizes = np.unique(np.geomspace(2, X.shape[1], 10).round().astype(int))
    totals = np.zeros(len(sizes))
    for train, test in folds.split(X, y):
        order = np.argsort(-np.nan_to_num(rank(X[train], y[train])))
        for at, size in enumerate(sizes):
            part = X[:, order[:size]]
            totals[at] += clone(model).fit(part[train], y[train]).score(part[test], y[test])
    return np.argsort(-np.nan_to_num(rank(X, y))).argsort() < sizes[totals.argmax()]


def compare(folder: Path, name: str, seed: int) -> dict[str, tuple[float, int]]:
    """Give each method's score on unseen rows, and its number of features."""
    make, model = UNTOUCHED.get(name, (lambda: protocol.load(folder, name), SVC()))
    classify, model = is_classifier(model), make_pipeline(StandardScaler(), model)
    X, X_test, y, y_test, folds = protocol.split(*make(), seed, classify)
    forest = (ExtraTreesClassifier if classify else ExtraTreesRegressor)(200, random_state=seed)
    f_test = f_classif if classify else f_regression
    selector = GeneticSelectorCV(model, cv=folds, refit=False, random_state=seed)
    masks = {
        "all features": np.ones(X.shape[1], bool),
        "F filter": tuned_filter(lambda *xy: f_test(*xy)[0], model, X, y, folds),
        "tree filter": tuned_filter(
            lambda *xy: forest.fit(*xy).feature_importances_, model, X, y, folds
        ),
        "evo": selector.fit(X, y).support_,
    }
    if name in protocol.NINE:
        rows = selector.cv_results_
        masks["the start alone"] = rows["support"][0]
        masks["top search score"] = rows["support"][rows["rank_test_score"].argmin()]
        masks["top smooth fitness"] = rows["support"][np.nanargmax(rows["fitness"])]
        masks["evo without racing"] = selector.set_params(racing=False).fit(X, y).support_
    return {
        method: (clone(model).fit(X[:, mask], y).score(X_test[:, mask], y_test), mask.sum())
        for method, mask in masks.items()
    }


def report(names: list[str], runs: list[dict]) -> list[str]:
    """Give a table by data set and a table by method."""
    cells = {
        method: np.reshape([run[method] for run in runs], (len(names), -1, 2)) for method in runs[0]
    }
    tree, shown = cells["tree filter"], list(cells)[:4]
    by_set = [
        [
            name,
            *("{:.3f} / {:.0f}".format(*cells[method][at].mean(axis=0)) for method in shown),
            protocol.paired((cells["evo"] - tree)[at, :, 0]),
        ]
        for at, name in enumerate(names)
    ]
    by_method = [
        [
            method,
            f"{cell[..., 0].mean():.4f}",
            protocol.paired((cell - tree)[..., 0].mean(axis=0)),
            f"{np.exp(np.log(cell[..., 1].mean(axis=1) / tree[..., 1].mean(axis=1)).mean()):.2f}",
            f"{np.exp(np.log(cell[..., 1] / tree[..., 1]).mean()):.2f}",
        ]
        for method, cell in cells.items()
    ]
    racing = []
    if "evo without racing" in cells:
        effect = (cells["evo"] - cells["evo without racing"])[..., 0].mean(axis=0)
        racing = [f"Racing changes the score by {protocol.paired(effect)}."]
    ratios = ["size ratio, by set", "size ratio, by run"]
    return [
        protocol.table(["data", *shown, "evo − tree filter"], by_set),
        protocol.table(["method", "mean score", "− tree filter", *ratios], by_method),
        *racing,
    ]


def main() -> None:
    parser = protocol.parser(__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=[10, 29], metavar=("FIRST", "LAST"))
    parser.add_argument("--untouched", action="store_true", help="run the untouched sets instead")
    parser.add_argument("--jobs", type=int, default=-1)
    arguments = parser.parse_args()
    first, last = arguments.seeds
    names = list(UNTOUCHED) if arguments.untouched else protocol.NINE
    runs = Parallel(arguments.jobs, verbose=5)(
        delayed(compare)(arguments.data, name, seed)
        for name in names
        for seed in range(first, last + 1)
    )
    protocol.publish(
        arguments.out,
        "quality_untouched" if arguments.untouched else "quality",
        "Subsets on unseen rows",
        f"Score / features kept; means over seeds {first} to {last}. Intervals are 95%, paired by "
        "seed. A size ratio is the geometric mean of the ratios to the tree filter's size.",
        *report(names, runs),
    )


if __name__ == "__main__":
    with threadpool_limits(1):  # as in the workers
        main()

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from sklearn import metrics
from sklearn.calibration import calibration_curve
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_breast_cancer, load_iris, load_wine
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import evo
from evo import Categorical, GeneticSelectorCV, Integer, Real, assess
from evo.errors import InputError
from evo.report.ranking import ranked_features
from evo.report.spectra import is_spectrum


@pytest.fixture(scope="module")
def result():
    space = {"n_neighbors": Integer(1, 9), "weights": Categorical([None, "distance"])}
    search = GeneticSelectorCV(KNeighborsClassifier(), space, max_evaluations=60, cv=2)
    return assess(search, *load_wine(return_X_y=True, as_frame=True), cv=2, refit=True)


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_fitness_draws_the_history(result, ax):
    assert evo.plot_fitness(result.search, ax) is ax
    assert list(ax.lines[0].get_ydata()) == result.search.history_.select("max")
    assert ax.get_ylabel() == "Search score"


def test_the_winner_is_marked_at_its_size_and_settings(result):
    search = result.search
    for plot, arguments, x in (
        (evo.plot_sizes, [], search.support_.sum()),
        (evo.plot_parameter, ["n_neighbors"], search.best_params_["n_neighbors"]),
    ):
        ax = plot(search, *arguments, ax=Figure().add_subplot())
        assert ax.collections[1].get_offsets().tolist() == [[x, pytest.approx(search.best_score_)]]
    ax = evo.plot_parameter(search, "weights", Figure().add_subplot())
    tick = ax.get_xticklabels()[round(ax.collections[1].get_offsets()[0, 0])]
    assert tick.get_text() == str(search.best_params_["weights"])
    with pytest.raises(InputError, match="n_neighbors"):
        evo.plot_parameter(search, "neighbours")


def test_a_setting_is_drawn_only_where_it_had_an_effect(ax):
    space = {"kernel": ["linear", "rbf"], "gamma": Real(0.01, 1, only_if={"kernel": ["rbf"]})}
    search = evo.GeneticSearchCV(SVC(), space, max_evaluations=8, racing=False, random_state=0)
    tried = search.fit(*load_iris(return_X_y=True)).cv_results_["params"]
    drawn = evo.plot_parameter(search, "gamma", ax).collections[0].get_offsets()[:, 0]
    assert list(drawn) == [each["gamma"] for each in tried if each["kernel"] == "rbf"]
    assert len(drawn) < len(tried)


def test_baselines_draws_the_paired_intervals(result, ax):
    evo.plot_baselines(result, ax)
    drawn = [segment[:, 0] for segment in ax.collections[0].get_segments()]
    np.testing.assert_allclose(drawn, [b.interval for b in result.baselines.values()])


def test_each_bar_has_its_features_frequency(result, ax):
    evo.plot_frequency(result, ax)
    names = [tick.get_text() for tick in ax.get_yticklabels()]
    drawn = {names[round(bar.get_center()[1])]: bar.get_width() for bar in ax.patches}
    shares = dict(zip(result.feature_names, result.frequency, strict=True))
    assert drawn.items() <= shares.items()
    assert sum(drawn.values()) == sum(shares.values())


@pytest.mark.parametrize(
    ("pattern", "title"), [("NIR.{} nm", "NIR (nm)"), ("hue_{}", "hue"), ("{}.0", "Feature")]
)
def test_a_spectrum_is_drawn_along_its_own_scale(pattern, title, result, ax):
    names = np.array([pattern.format(n) for n in range(900, 1000, 2)])
    spectrum = replace(result, feature_names=names, supports=np.eye(50)[[3, 40]], search=None)
    evo.plot_frequency(spectrum, ax)
    assert [list(line[1]) for line in ax.collections[0].get_segments()] == [[906, 0.5], [980, 0.5]]
    assert ax.get_xlabel() == title


def test_odd_names_render_on_new_axes_without_a_screen(result, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    names = np.array(["$x_$", r"$\nosuch$", "a\x00b", "long" * 50])
    odd = replace(result, feature_names=names, supports=np.ones((2, 4), bool), search=None)
    ax = evo.plot_frequency(odd)
    ax.figure.savefig(io.BytesIO(), format="png")
    assert [t.get_text() for t in ax.get_yticklabels()][:3] == ["$x_$", r"$\nosuch$", r"a\x00b"]


@pytest.fixture(scope="module")
def two_classes():
    X, y = load_breast_cancer(return_X_y=True)
    search = GeneticSelectorCV(RidgeClassifier(), max_features=2, max_evaluations=4, cv=2)
    return assess(search, X, np.array(["$_ill", "well"])[y], cv=2, baselines=False)


def test_the_curves_are_scikit_learns_on_the_stored_predictions(two_classes):
    table = two_classes.predictions
    ill, shares = table["actual"] == "$_ill", table["p_$_ill"]
    for plot, expected in (
        (evo.plot_roc, metrics.roc_curve(ill, shares)[:2]),
        (evo.plot_precision_recall, metrics.precision_recall_curve(ill, shares)[1::-1]),
        (
            evo.plot_calibration,
            calibration_curve(ill, shares, n_bins=10, strategy="uniform")[::-1],
        ),
    ):
        ax = plot(two_classes, Figure().add_subplot())
        np.testing.assert_allclose(ax.lines[0].get_data(), expected)
    legend = evo.plot_roc(two_classes, Figure().add_subplot()).get_legend()
    assert legend.texts[0].get_text() == f"$_ill, AUC {metrics.roc_auc_score(ill, shares):.3f}"


def test_the_confusion_matrix_is_scikit_learns(result, ax):
    drawn = np.zeros((3, 3))
    for text in evo.plot_confusion(result, ax).texts:
        drawn[text.get_position()[::-1]] = int(text.get_text())
    table = result.predictions
    assert (drawn == metrics.confusion_matrix(table["actual"], table["predicted"])).all()
    with pytest.raises(InputError, match="quantity"):
        evo.plot_residuals(result)


def test_the_size_curve_and_the_importances_are_drawn_as_they_are(result):
    ax = evo.plot_size_curve(result, Figure().add_subplot())
    for line, key in zip(ax.lines, ["score", "filter_score"], strict=False):
        assert line.get_xydata().tolist() == [[p["n_features"], p[key]] for p in result.size_curve]
    ax = evo.plot_importances(result, Figure().add_subplot())
    tested = result.importances.query("frequency > 0")
    assert [tick.get_text() for tick in ax.get_yticklabels()] == list(tested["feature"])
    assert list(ax.lines[1].get_xdata()) == list(tested["importance"])


def test_covariates_do_not_hide_a_spectrum(ax):
    rng = np.random.default_rng(0)
    spectrum = pd.DataFrame(rng.normal(size=(40, 60)).cumsum(axis=1)).add_suffix(" nm")
    X = pd.DataFrame({"celsius": rng.normal(size=40), "variety": ["a", "b"] * 20}).join(spectrum)
    step = make_column_transformer(
        (StandardScaler(), spectrum.columns),
        remainder="passthrough",
        verbose_feature_names_out=False,
    ).set_output(transform="pandas")
    bands = {"feature_groups": [*np.arange(60) // 10, 6, 7], "max_features": 11}
    search = GeneticSelectorCV(None, {}, keep=["celsius"], cv=2, **bands)
    y = X["29 nm"] - X["20 nm"]
    result = assess(make_pipeline(step, search), X, y, cv=2, refit=True)
    assert is_spectrum(result)
    evo.plot_spectrum(result, ax)
    assert list(ax.lines[0].get_ydata()) == pytest.approx(list(spectrum.mean()))
    assert [(band.get_x(), band.get_width()) for band in ax.patches] == [(19.5, 10)]
    assert set(ranked_features(result)["feature"]) == {"20 nm to 29 nm", "celsius"}
    assert evo.plot_frequency(result, Figure().add_subplot()).get_xlabel() == "Feature (nm)"
    assert [point["n_features"] for point in result.size_curve] == [1, 11]
    assert result.size_curve[0]["filter_score"] < 0.1  # with no room for a band


def test_chosen_bands_lie_over_the_mean_spectrum(ax):
    X = np.random.default_rng(0).normal(size=(40, 60)).cumsum(axis=1)
    X = pd.DataFrame(X, columns=[f"{900 + 2 * n} nm" for n in range(60)])
    bands = {"feature_groups": np.arange(60) // 10, "max_features": 10}
    search = GeneticSelectorCV(Ridge(), cv=2, **bands)
    y = X["958 nm"] - X["940 nm"]
    result = assess(
        make_pipeline(StandardScaler(), search), X, y, cv=2, refit=True, baselines=False
    )
    assert is_spectrum(result)
    evo.plot_spectrum(result, ax)
    assert list(ax.lines[0].get_ydata()) == pytest.approx(list(X.mean()))
    assert [(band.get_x(), band.get_width()) for band in ax.patches] == [(939, 20)]
    assert list(ranked_features(result)["feature"]) == ["940 nm to 958 nm"]
    residuals = evo.plot_residuals(result, Figure().add_subplot()).lines[0].get_ydata()
    assert list(residuals) == pytest.approx(list(y - result.predictions["predicted"]))

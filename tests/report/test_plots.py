import io
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from sklearn.datasets import load_wine
from sklearn.neighbors import KNeighborsClassifier

from evo import Categorical, GeneticSelectorCV, Integer, assess
from evo.errors import InputError
from evo.report import plots


@pytest.fixture(scope="module")
def result():
    space = {"n_neighbors": Integer(1, 9), "weights": Categorical([None, "distance"])}
    search = GeneticSelectorCV(KNeighborsClassifier(), space, max_evaluations=60, cv=2)
    return assess(search, *load_wine(return_X_y=True, as_frame=True), cv=2, refit=True)


@pytest.fixture
def ax():
    return Figure().add_subplot()


def test_fitness_draws_the_history(result, ax):
    assert plots.plot_fitness(result.search, ax) is ax
    assert list(ax.lines[0].get_ydata()) == result.search.history_.select("max")
    assert ax.get_ylabel() == "Search score"


def test_the_winner_is_marked_at_its_size_and_settings(result):
    search = result.search
    for plot, arguments, x in (
        (plots.plot_sizes, [], search.support_.sum()),
        (plots.plot_parameter, ["n_neighbors"], search.best_params_["n_neighbors"]),
    ):
        ax = plot(search, *arguments, ax=Figure().add_subplot())
        assert ax.collections[1].get_offsets().tolist() == [[x, pytest.approx(search.best_score_)]]
    ax = plots.plot_parameter(search, "weights", Figure().add_subplot())
    tick = ax.get_xticklabels()[round(ax.collections[1].get_offsets()[0, 0])]
    assert tick.get_text() == str(search.best_params_["weights"])
    with pytest.raises(InputError, match="n_neighbors"):
        plots.plot_parameter(search, "neighbours")


def test_baselines_draws_the_paired_intervals(result, ax):
    plots.plot_baselines(result, ax)
    drawn = [segment[:, 0] for segment in ax.collections[0].get_segments()]
    np.testing.assert_allclose(drawn, [b.interval for b in result.baselines.values()])


def test_each_bar_has_its_features_frequency(result, ax):
    plots.plot_frequency(result, ax)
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
    plots.plot_frequency(spectrum, ax)
    assert [list(line[1]) for line in ax.collections[0].get_segments()] == [[906, 0.5], [980, 0.5]]
    assert ax.get_xlabel() == title


def test_odd_names_render_on_new_axes_without_a_screen(result, monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    names = np.array(["$x_$", r"$\nosuch$", "a\x00b", "long" * 50])
    odd = replace(result, feature_names=names, supports=np.ones((2, 4), bool), search=None)
    ax = plots.plot_frequency(odd)
    ax.figure.savefig(io.BytesIO(), format="png")
    assert [t.get_text() for t in ax.get_yticklabels()][:3] == ["$x_$", r"$\nosuch$", r"a\x00b"]

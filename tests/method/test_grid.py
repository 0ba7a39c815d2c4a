import numpy as np
import pytest

from evo.method.constants import DEFAULT
from evo.method.grid import Grid, cell_means

SIZES = 2 ** np.arange(1, 8)
EASE = np.array([-0.02, 0, 0.02])[:, None, None, None]  # of three folds


def grid_of(*curves, sizes=SIZES):
    """One ranking, and one kind of model for each curve."""
    merits = np.transpose(curves)[None, None] + EASE
    return Grid(merits, sizes, np.arange(len(curves))[:, None], DEFAULT)


def test_the_start_is_not_put_between_two_good_sizes():
    assert grid_of([0.8, 0.9, 0.8, 0.7, 0.8, 0.88, 0.8]).choose(n_rows=50).size == 4


def test_all_features_are_taken_while_each_doubling_helps():
    assert grid_of(np.linspace(0.8, 0.83, 7)).choose(n_rows=1000).size == 128


def test_many_rows_end_the_subset_where_the_curve_levels_off():
    assert 8 <= grid_of([0.6, 0.7, *[0.9] * 5]).choose(n_rows=1000).size <= 12


def test_the_room_under_a_small_limit_is_used():
    assert grid_of([0.8] * 5, sizes=np.array([2, 3, 5, 7, 10])).choose(n_rows=100).size >= 8


@pytest.mark.parametrize(("lead", "expected"), [(0.002, 0), (0.02, 1)])
def test_another_kind_of_model_needs_a_clear_lead(lead, expected):
    assert grid_of([0.8] * 7, [0.8 + lead] * 7).choose(n_rows=100).settings == expected


def test_each_small_size_gets_the_model_that_suits_it():
    grid = grid_of(np.linspace(0.6, 0.9, 7), np.linspace(0.7, 0.8, 7))
    assert [grid.at_size(size).settings for size in (2, 128)] == [1, 0]


def test_a_cell_tried_on_an_easy_fold_alone_is_not_flattered():
    merits = np.array([[0.9, 0.9, 0.9], [0.7, np.nan, -np.inf]]).reshape(2, 1, 1, 3)
    assert cell_means(merits).ravel() == pytest.approx([0.8, 0.8, -np.inf])

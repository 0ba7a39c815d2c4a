import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from evo import GeneticSelectorCV
from evo.assessment.splits import Holdout, OrderedSplit, shuffled_order
from evo.errors import InputError


@pytest.mark.parametrize("seed", range(5))
def test_a_holdout_takes_its_share_of_each_class_and_whole_groups(seed):
    y = np.repeat(["a", "b", "c"], [60, 39, 1])
    ((train, test),) = Holdout(0.2, True, seed).split(None, y)
    assert sorted([*train, *test]) == list(range(100))
    assert list(y[test]) == ["a"] * 12 + ["b"] * 8

    groups = np.random.default_rng(seed).integers(20, size=100)
    ((train, test),) = Holdout(0.25, True, seed).split(None, y, groups)
    assert len(set(groups[test])) == 5
    assert not set(groups[test]) & set(groups[train])


@pytest.mark.parametrize("splitter", [OrderedSplit(4), OrderedSplit(fraction=0.3)])
def test_ordered_splits_train_on_the_past_and_on_other_groups(splitter):
    y, groups = np.zeros(50), np.arange(50) // 3
    splits = list(splitter.split(None, y, groups))
    assert len(splits) == splitter.get_n_splits()
    assert splits[-1][1][-1] == 49
    for train, test in splits:
        assert list(train) == list(np.flatnonzero(groups < groups[test].min()))
    with pytest.raises(InputError, match="no training rows"):
        list(splitter.split(None, y, np.zeros(50)))


def test_shuffling_swaps_labels_among_pure_groups_and_stays_within_mixed_ones():
    groups = np.tile(np.arange(12), 6)
    y = np.where(groups < 10, groups % 2, np.arange(72) // 36)
    shuffles = [y[shuffled_order(y, groups, np.random.default_rng(seed))] for seed in range(20)]
    for shuffled in shuffles:
        sums = np.bincount(groups, shuffled)
        assert sorted(sums[:10]) == [0] * 5 + [6] * 5
        assert list(sums[10:]) == [3, 3]
    assert np.std(shuffles, axis=0).min() > 0
    assert sorted(shuffled_order(y, None, np.random.default_rng(0))) == list(range(72))


def test_groups_that_span_the_whole_time_are_tested_later_and_apart():
    groups = np.arange(120) % 6
    splits = list(OrderedSplit(3).split(None, np.zeros(120), groups))
    assert set(np.concatenate([groups[test] for _, test in splits])) == set(range(6))
    for train, test in splits:
        assert train.max() < test.min()
        assert len(set(groups[train]) - set(groups[test])) == len(set(groups[train])) == 4


def test_a_search_refuses_a_splitter_that_divides_its_groups():
    X, y, groups = np.eye(20), np.arange(20) % 2, np.arange(20) // 2
    search = GeneticSelectorCV(cv=StratifiedKFold(2, shuffle=True))
    with pytest.raises(InputError, match="on both sides"):
        search.fit(X, y, groups=groups)

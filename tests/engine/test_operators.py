from copy import deepcopy

import numpy as np
import pytest

from evo import mlp_space
from evo.engine import operators
from evo.engine.racing import Heat, Race, run_heat
from evo.fold_result import FoldResult
from evo.space import BitString, Candidate, Configuration, ParamSpace


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_crossover_cuts_once_anywhere_in_a_long_mask(rng):
    points = set()
    for _ in range(4000):
        first, second = operators.one_point(BitString([0] * 360), BitString([1] * 360), rng)
        point = first.index(1)
        assert list(first) == [0] * point + [1] * (360 - point)
        assert (first.bits != second.bits).all()
        points.add(point)
    assert points == set(range(1, 360))


def test_each_child_gets_its_own_flips(rng):
    children = [operators.flip_bits(BitString(360), rng, 3)[0] for _ in range(50)]
    assert {sum(child) for child in children} == {3}
    assert len(set(map(bytes, children))) == 50


def test_balanced_flips_keep_a_sparse_mask_sparse(rng):
    start, even = BitString([1] * 40 + [0] * 9960), np.arange(1, 10001) / 10000
    sizes = [sum(operators.flip_balanced(deepcopy(start), rng, even, 0.1)[0]) for _ in range(200)]
    assert abs(np.mean(sizes) - 40) < 1 < np.std(sizes)


def test_an_integer_step_moves_one_width(rng):
    params = ParamSpace(mlp_space(classic=True))
    for _ in range(200):
        before = params.sample(rng)
        (after,) = operators.step_integer(Configuration(before), rng, params, 10)
        moves = np.subtract(after, before)
        assert np.flatnonzero(moves).tolist() in ([3], [4])
        assert abs(moves).max() <= 10


def test_survivors_are_the_fittest_and_then_the_smallest(rng):
    pool = [BitString([at]) for at in range(4)]
    for individual, values in zip(pool, [(0.5, 1), (0.9, 7), (0.9, 3), (0.1, 1)], strict=True):
        individual.fitness.values = values
    assert [each[0] for each in operators.best(pool, 3)] == [2, 1, 0]
    assert {each[0] for each in operators.nondominated(pool, 2)} == {0, 2}
    assert {each[0] for each in operators.random_pairs(pool, 6, rng, n_parents=2)} == {1, 2}


def test_a_race_allows_for_a_hard_first_fold(rng):
    ease = np.array([-0.3, 0.1, 0.1, 0.05, 0.05])
    population = 0.8 + ease + rng.normal(0, 0.01, (20, 5))
    (floors,) = Race(population, population).floors(np.array([0.8]))
    task = Heat(Candidate.of([0]), range(5), {}, floors)
    for level, n_folds in [(0.8, 5), (0.7, 1)]:
        results = run_heat(lambda _, k, at=level: FoldResult(0, at + ease[k], 0, 0), task)
        assert len(results) == n_folds

import numpy as np
import pytest

from evo.engine.problem import Problem
from evo.method.blend import blend
from evo.method.constants import DEFAULT
from evo.method.masks import MaskOperators
from evo.method.prior import Prior
from evo.method.start import FeatureProblem
from evo.space import Categorical, MaskSpace, ParamSpace, Space

N_FEATURES, NOISE = 40, 0.01
START, EVOLVED = list(range(8)), [0, 1, 20, 21]


def final_choice(n_rows, gain, constant=(), max_features=None):
    """The search began with START and the first setting, and ended with EVOLVED and the second."""
    space = Space(
        MaskSpace(np.arange(N_FEATURES), 1, max_features),
        ParamSpace({"kind": Categorical(["a", "b"])}),
    )
    known = vars(Problem(space, np.random.default_rng(0), 10))
    problem = FeatureProblem(**known, folds=[], runner=None)
    order = np.arange(N_FEATURES)
    prior = Prior(
        order=order,
        size=len(START),
        alleles=(0,),
        n_rows=n_rows,
        noise=NOISE,
        constant=np.isin(order, constant),
        sheltered=np.zeros(N_FEATURES, bool),
    )
    operators = MaskOperators(problem, prior, DEFAULT)
    operators.first_fitness = 0.8
    leader = space.individual(np.isin(order, EVOLVED), [1])
    leader.fitness.values = 0.8 + gain, len(EVOLVED)
    individual, floor = blend(operators, [leader] * 10)
    candidate = space.candidate(individual)
    return candidate.columns.tolist(), candidate.alleles, floor


def test_few_rows_keep_the_starts_size_and_settings():
    columns, alleles, _ = final_choice(n_rows=50, gain=NOISE)
    assert (columns, alleles) == (START, (0,))


def test_the_vote_counts_on_few_rows_too_if_the_limit_cramps_the_start():
    columns, _, _ = final_choice(n_rows=50, gain=NOISE, max_features=len(START))
    assert len(columns) == len(START)
    assert set(EVOLVED) < set(columns)


@pytest.mark.parametrize(("n_rows", "gain"), [(5000, NOISE), (50, 10 * NOISE)])
def test_many_rows_or_a_clear_gain_give_the_leader(n_rows, gain):
    columns, alleles, floor = final_choice(n_rows, gain)
    assert (columns, alleles) == (EVOLVED, (1,))
    assert floor == pytest.approx(0.8 + gain - NOISE)


def test_constant_columns_are_left_out():
    assert 2 not in final_choice(n_rows=50, gain=NOISE, constant=[2])[0]

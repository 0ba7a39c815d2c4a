import numpy as np
import pytest

from evo.assessment.scores.jackknife import block_scores, deal_blocks
from evo.objective.data import Data


@pytest.mark.parametrize("n_rows", [20, 400])
def test_a_blocks_score_of_a_mean_is_its_own_mean(n_rows):
    values, blocks = np.random.default_rng(0).normal(size=n_rows), np.arange(n_rows) % 10
    scores = block_scores(lambda rows: values[rows].mean(), values.mean(), blocks, 0 * blocks)
    assert scores == pytest.approx(values.reshape(-1, 10).mean(axis=0))


def test_blocks_keep_groups_whole_and_spread_a_rare_class():
    groups = np.arange(300) // 3
    y = (groups % 10 == 0).astype(int)  # dealt in their order, these would share one block
    blocks = deal_blocks(Data(None, y, groups, None, np.array([0, 1])))
    assert (blocks.reshape(-1, 3).std(axis=1) == 0).all()
    assert list(np.bincount(blocks, y)) == [3] * 10

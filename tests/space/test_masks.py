from itertools import product

import numpy as np
import pytest

from evo import InputError
from evo.space import MaskSpace


@pytest.mark.parametrize("seed", range(150))
def test_constraints_agree_with_brute_force(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(1, 10)
    labels = rng.integers(5, size=n) if seed % 2 else np.arange(n)
    bit_of = np.unique(labels, return_inverse=True)[1]
    low, high = sorted(rng.integers(1, n + 1, 2))
    keep = rng.choice(n, rng.integers(min(n, 3)), replace=False)
    valid = {
        bits
        for bits in product([False, True], repeat=bit_of.max() + 1)
        if low <= (on := np.array(bits)[bit_of]).sum() <= high and on[keep].all()
    }
    if not valid:
        with pytest.raises(InputError, match="max_features"):
            MaskSpace(bit_of, low, high, keep)
        return
    masks = MaskSpace(bit_of, low, high, keep)
    assert sorted(map(tuple, masks.members())) == sorted(valid)
    for _ in range(10):
        before = rng.random(masks.n_bits) < rng.random()
        bits = before.copy()
        masks.repair(bits, rng)
        assert tuple(bits) in valid
        assert tuple(before) not in valid or (bits == before).all()
        assert tuple(masks.top(rng.permutation(masks.n_bits), rng.integers(12))) in valid

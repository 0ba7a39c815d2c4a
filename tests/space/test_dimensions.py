from collections import Counter

import numpy as np
import pytest

from evo import Categorical, InputError, Integer, Layers, Real, mlp_space
from evo.space import ParamSpace

GENES = [
    Integer(2, 5),
    Integer(1, 300, log=True),
    Integer(-3, -3),
    Real(-1, 1),
    Real(1e-5, 10, log=True),
    Categorical(["a", "b", "c"]),
]


@pytest.mark.parametrize("gene", GENES, ids=repr)
def test_mutation_stays_in_range_and_goes_both_ways(gene):
    rng = np.random.default_rng(0)
    walk = [gene.sample(rng)]
    for _ in range(500):
        walk.append(gene.mutate(walk[-1], rng))
    low, high = gene.alleles()[0], gene.alleles()[-1]
    assert (min(walk), max(walk)) == (low, high)
    assert {type(allele) for allele in walk} == {type(low)}


def test_sampling_is_even_on_its_scale():
    rng = np.random.default_rng(0)
    counts = Counter(Integer(1, 4).sample(rng) for _ in range(4000))
    assert all(abs(counts[value] - 1000) < 100 for value in (1, 2, 3, 4))
    assert 0.7 < np.median([Real(0.01, 100, log=True).sample(rng) for _ in range(2000)]) < 1.4


@pytest.mark.parametrize("start", [2, 50, 97])
def test_a_step_reaches_exactly_the_neighbours_in_range(start):
    rng = np.random.default_rng(0)
    reached = {Integer(2, 100).step(start, 10, rng) for _ in range(500)}
    assert reached == {width for width in range(2, 101) if 1 <= abs(width - start) <= 10}


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Integer(5, 2), "above high"),
        (lambda: Integer(1.5, 2), "whole"),
        (lambda: Real(0, 1, log=True), "log"),
        (lambda: Real(0, np.inf), "finite"),
        (lambda: Categorical([]), "at least one"),
        (lambda: Categorical("abc"), "list"),
        (lambda: Layers(Integer(0, 2), Integer(1, 2)), "above 0"),
        (lambda: ParamSpace({"C": 1}), "'C'"),
    ],
)
def test_bad_ranges_are_named(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_classic_space_is_the_published_one():
    params = ParamSpace(mlp_space(classic=True))
    assert np.prod([len(gene.alleles()) for gene in params.genes]) == 4 * 3 * 99 * 99


def test_genes_without_effect_are_no_part_of_the_identity():
    params = ParamSpace({"sizes": Layers(Integer(1, 2), Integer(1, 3))})
    assert len({params.canonical(member) for member in params.members()}) == 3 + 3 * 3
    params, rng = ParamSpace(mlp_space(prefix="net")), np.random.default_rng(0)
    own = {"net__activation": "tanh", "net__alpha": 1, "net__hidden_layer_sizes": (9,)}
    for solver, n_distinct in [("lbfgs", 1), ("adam", 5)]:
        draws = [params.encode({**own, "net__solver": solver}, rng) for _ in range(5)]
        assert len(set(map(params.canonical, draws))) == n_distinct


def test_one_value_is_a_condition_of_layers_too():
    layers = Layers(Integer(1, 2), Integer(1, 3), only_if={"kind": "wide net"})
    assert ParamSpace({"sizes": layers}).unused({"kind": "net"}) == ["sizes"]

"""The design space of a multi-layer perceptron."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from evo.errors import InputError
from evo.space.dimensions import Categorical, Dimension, Gene, Integer, Real


@dataclass
class Layers(Dimension):
    """A tuple of layer widths, for ``hidden_layer_sizes``.

    Parameters
    ----------
    depth : Integer
        The number of hidden layers.
    width : Integer
        The number of units, which each layer draws for itself.
    only_if : dict, optional
        Other settings, each with the values under which this one has an effect.

    Examples
    --------
    >>> Layers(depth=Integer(1, 3), width=Integer(8, 64)).decode([2, 30, 20, 10])
    (30, 20)
    """

    depth: Integer
    width: Integer

    def __post_init__(self) -> None:
        super().__post_init__()
        if not all(isinstance(part, Integer) and part.low > 0 for part in (self.depth, self.width)):
            raise InputError(f"{self}: depth and width must be Integer ranges above 0.")

    @property
    def genes(self) -> Sequence[Gene]:
        return (self.depth, *[self.width] * int(self.depth.high))

    def n_active(self, alleles: Sequence[float]) -> int:
        return 1 + int(alleles[0])

    def decode(self, alleles: Sequence[float]) -> tuple[float, ...]:
        return tuple(alleles[1 : self.n_active(alleles)])

    def encode(self, value: ArrayLike) -> list[float] | None:
        widths = np.ravel(value).tolist()
        if not widths:
            return None
        padded = [len(widths), *widths, *[widths[-1]] * len(self.genes)]
        return [gene.repair(allele) for gene, allele in zip(self.genes, padded, strict=False)]


def mlp_space(
    *, classic: bool = False, training: bool = False, prefix: str = ""
) -> dict[str, Dimension]:
    """Give a search space for ``MLPClassifier`` and ``MLPRegressor``.

    It has the activation, the solver, the layers, ``alpha`` and ``learning_rate_init``.

    Parameters
    ----------
    classic : bool
        Search only 4 activations, 3 solvers and two layers of 2 to 100 units.
    training : bool
        Also search ``max_iter``, ``batch_size``, ``beta_2`` and ``early_stopping``.
    prefix : str
        The name of the MLP's step in a pipeline, with or without the trailing ``__``.

    Examples
    --------
    >>> list(mlp_space(classic=True, prefix="mlp"))
    ['mlp__activation', 'mlp__solver', 'mlp__hidden_layer_sizes']
    """
    prefix = prefix and prefix.removesuffix("__") + "__"
    stochastic = {prefix + "solver": ["sgd", "adam"]}
    space: dict[str, Dimension] = {
        "activation": Categorical(["identity", "logistic", "tanh", "relu"]),
        "solver": Categorical(["lbfgs", "sgd", "adam"]),
    }
    if classic:
        space["hidden_layer_sizes"] = Layers(Integer(2, 2), Integer(2, 100))
    else:
        space["learning_rate_init"] = Real(1e-4, 1e-1, log=True, only_if=stochastic)
        space["alpha"] = Real(1e-5, 30, log=True)
        space["hidden_layer_sizes"] = Layers(Integer(1, 3), Integer(8, 128, log=True))
    if training:
        space["max_iter"] = Integer(10, 300, log=True)
        space["batch_size"] = Categorical(["auto", 64, 32], only_if=stochastic)
        space["beta_2"] = Categorical([0.999, 0.95], only_if={prefix + "solver": ["adam"]})
        space["early_stopping"] = Categorical([False, True], only_if=stochastic)
    return {prefix + name: dimension for name, dimension in space.items()}

"""Genes: how they are sampled, varied, repaired and decoded. No data, no models."""

from evo.space.dimensions import Categorical, Dimension, Integer, Real
from evo.space.genome import BitString, Candidate, Configuration, Individual, Joint, Space
from evo.space.masks import MaskSpace
from evo.space.mlp import Layers, mlp_space
from evo.space.params import ParamSpace

__all__ = [
    "BitString",
    "Candidate",
    "Categorical",
    "Configuration",
    "Dimension",
    "Individual",
    "Integer",
    "Joint",
    "Layers",
    "MaskSpace",
    "ParamSpace",
    "Real",
    "Space",
    "mlp_space",
]

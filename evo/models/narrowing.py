"""Narrow or fix a model's space with texts such as ``solver=adam`` or ``depth=1:2``."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np
from sklearn.base import BaseEstimator, clone

from evo.errors import InputError
from evo.models.recipe import Dimensions
from evo.objective.estimators import last_step
from evo.objective.quiet import quiet
from evo.space import Categorical, Dimension, Integer, Layers, Real

WORDS = {"true": True, "false": False, "none": None}
LAYERS, LAYER_PARTS = "hidden_layer_sizes", ("depth", "width")


def narrowed(space: Dimensions, estimator: BaseEstimator, texts: Iterable[str]) -> Dimensions:
    """Give ``space`` with each text's setting fixed to a value, a list or a range.

    A name is any setting of the space or of the model, without its step. A network also has
    ``depth``, ``width`` and ``layers``, as in ``layers=64x32``.

    Examples
    --------
    >>> from sklearn.neural_network import MLPClassifier
    >>> from evo.space import mlp_space
    >>> space = narrowed(mlp_space(), MLPClassifier(), ["solver=adam", "depth=2", "width=16:64"])
    >>> space["solver"], space["hidden_layer_sizes"].width
    (Categorical(choices=['adam']), Integer(low=16, high=64, log=True))
    """
    space, full_names = dict(space), _full_names(space, estimator)
    done: set[tuple[str, str]] = set()
    for text in texts:
        name, _, values = (part.strip() for part in text.partition("="))
        try:
            if not values:
                raise InputError("write NAME=VALUE, NAME=ONE,OTHER or NAME=LOW:HIGH.")
            if name not in full_names:
                raise InputError(f"the model's settings are {', '.join(sorted(full_names))}.")
            full = full_names[name]
            parts = {(full, part) for part in ([name] if name in LAYER_PARTS else LAYER_PARTS)}
            if parts & done:
                raise InputError("an earlier text has set that already.")
            done |= parts
            if full.endswith(LAYERS):
                space[full] = _layers(space[full], name, values)
            else:
                space[full] = _dimension(values, space.get(full))
                _check_with_model(estimator, full, space[full])
        except InputError as error:
            raise InputError(f"Cannot set '{text}': {error}") from None
    return space


def _full_names(space: Dimensions, estimator: BaseEstimator) -> dict[str, str]:
    prefix, model = last_step(estimator)
    names = {name: prefix + name for name in model.get_params()}
    names |= {name.rpartition("__")[2]: name for name in space}
    if LAYERS in names:
        names |= dict.fromkeys([*LAYER_PARTS, "layers"], names[LAYERS])
    return names


def _layers(old: Dimension, name: str, text: str) -> Dimension:
    if name not in LAYER_PARTS:
        shapes = [shape.lower().split("x") for shape in text.split(",")]
        return Categorical([tuple(map(_count, widths)) for widths in shapes])
    if not isinstance(old, Layers):
        raise InputError(f"the space has no range for the {name}.")
    low, _, high = text.partition(":")
    counts = replace(getattr(old, name), low=_count(low), high=_count(high or low))
    return replace(old, **{name: counts})


def _count(text: str) -> int:
    if not (text.strip().isdecimal() and int(text) > 0):
        raise InputError(f"'{text}' is not a whole number above 0.")
    return int(text)


def _dimension(text: str, old: Dimension | None) -> Dimension:
    """Read a list or a range. It keeps the old dimension's scale, kind of number and condition."""
    only_if, is_real = old.only_if if old else {}, type(old) is Real
    if ":" not in text:
        values = [_value(part.strip()) for part in text.split(",")]
        choices = [float(v) if is_real and type(v) is int else v for v in values]
        return Categorical(choices, only_if=only_if)
    low, high = (_value(end.strip()) for end in text.split(":", 1))
    if not (isinstance(low, int | float) and isinstance(high, int | float)):
        raise InputError("a range is two numbers, LOW:HIGH.")
    kind = Integer if type(low) is type(high) is int and not is_real else Real
    return kind(low, high, log=getattr(old, "log", False) and low > 0, only_if=only_if)


def _value(text: str) -> object:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return WORDS.get(text.lower(), text)


def _check_with_model(estimator: BaseEstimator, full_name: str, dimension: Dimension) -> None:
    """Fit four rows with each choice or end, as scikit-learn checks a setting only in ``fit``."""
    step_name, _, name = full_name.rpartition("__")
    step = estimator.get_params()[step_name] if step_name else estimator
    values = dimension.choices if isinstance(dimension, Categorical) else []
    if isinstance(dimension, Real):
        values = [dimension.repair(end) for end in (dimension.low, dimension.high)]
    for value in values:
        try:
            with quiet:
                clone(step).set_params(**{name: value}).fit(np.eye(4), [0, 1, 0, 1])
        except (ValueError, TypeError) as error:  # most are about there being four rows
            if f"'{name}' parameter" in str(error):
                raise InputError(str(error)) from None

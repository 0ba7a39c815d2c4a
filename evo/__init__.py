"""Genetic feature selection and model design for scikit-learn."""

import ast
from importlib import import_module
from pathlib import Path

__version__ = "0.2.0"

# The stub's names load on first use, so that `evo --help` does not wait for scikit-learn.
_HOMES = {
    alias.name: line.module
    for line in ast.parse(Path(__file__).with_suffix(".pyi").read_bytes()).body
    if isinstance(line, ast.ImportFrom)
    for alias in line.names
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'evo' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__

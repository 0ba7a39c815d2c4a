"""A digest of data and settings that is the same in every process.

A pickle's bytes would not do: they vary with the order of sets, with which objects are shared,
and with file names, while they leave out the code of a function that is stored by name.
"""

import copyreg
import dis
import hashlib
import random
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple, cast

import numpy as np
from scipy import sparse

_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes)
_GLOBAL_GENERATORS = {id(cast(Any, draw).__self__) for draw in (random.choice, np.random.choice)}


class Name(NamedTuple):
    """Stands for a class or a function, by the parts that it is digested as."""

    parts: tuple[str, ...]

    @classmethod
    def of_class(cls, name: str) -> Name:
        return cls(("class", "evo", name))


class Record(NamedTuple):
    """Stands for an object of evo's class ``kind`` with these attributes."""

    kind: str
    attributes: Mapping[str, object]


def fingerprint(value: object, replace: Callable[[object], object] = lambda part: part) -> str:
    """Digest a value by content, down to the code and captured values of the user's functions.

    Each of its parts goes through ``replace``, which may give a `Name` or a `Record` for it.

    Examples
    --------
    >>> fingerprint(lambda x: x + 1) == fingerprint(lambda x: x + 2)
    False
    """
    walk = _Walk(replace)
    digests = [walk.digest(value)]
    for definition in walk.definitions:  # the list grows as it is read
        digests.append(walk.digest(_definition_parts(definition)))
    return hashlib.sha256(b"".join(digests)).hexdigest()


def version_behind(part: object) -> dict[str, str]:
    """Give the library, or Python, with whose version the digest of this one part changes."""
    if isinstance(part, CodeType):
        return {"Python": f"{sys.version_info.major}.{sys.version_info.minor}"}
    library = _library(part.__module__) if isinstance(part, type | FunctionType) else None
    name, _, version = (library or "").partition(" ")
    return {"scikit-learn" if name == "sklearn" else name: version} if version else {}


class _Walk:
    """Digests values. It only numbers functions and classes, as they refer to one another."""

    def __init__(self, replace: Callable[[object], object]) -> None:
        self._replace = replace
        self.definitions: list[Any] = []
        self._numbers: dict[Name | int, int] = {}
        self._enclosing: dict[int, int] = {}

    def digest(self, value: Any) -> bytes:
        if type(value) in _PLAIN:
            return hashlib.sha256(ascii(value).encode()).digest()
        if type(value) is memoryview:
            return hashlib.sha256(value).digest()
        value = self._replace(value)
        if isinstance(value, type | FunctionType | Name):
            key = _key(value)
            if self._numbers.setdefault(key, len(self._numbers)) == len(self.definitions):
                self.definitions.append(value)
            return self.digest(("definition", self._numbers[key]))
        if id(value) in self._enclosing:
            return self.digest(("cycle", len(self._enclosing) - self._enclosing[id(value)]))
        self._enclosing[id(value)] = len(self._enclosing)
        digests = [self.digest(part) for part in _parts(value)]
        del self._enclosing[id(value)]
        if isinstance(value, set | frozenset):
            digests.sort()
        return hashlib.sha256(b"".join(digests)).digest()


def _key(definition: type | FunctionType | Name) -> Name | int:
    """Give a class of evo's one number, whether it is met as itself or by its name."""
    if isinstance(definition, type) and _library(definition.__module__) == "evo":
        return Name.of_class(definition.__qualname__)
    return definition if isinstance(definition, Name) else id(definition)


def _definition_parts(definition: Any) -> list[Any]:
    if isinstance(definition, Name):
        return list(definition.parts)
    return (_class_parts if isinstance(definition, type) else _function_parts)(definition)


def _parts(value: Any) -> list[Any]:
    """Break a value into what defines it, starting with its kind."""
    if type(value) in (list, tuple) or isinstance(value, set | frozenset):
        return [type(value).__name__, *value]
    if type(value) is dict:  # in order, as the order of a search space matters
        return ["dict", *value.items()]
    if isinstance(value, Record):  # as `_object_parts` would see the object
        build, state = vars(copyreg)["__newobj__"], sorted(value.attributes.items())
        return ["object", build, (Name.of_class(value.kind),), state, [], []]
    if isinstance(value, np.ndarray | np.generic):
        return _array_parts(value)
    if sparse.issparse(value):
        entries = value.tocoo()
        return [type(value), value.shape, entries.data, *(i.astype(int) for i in entries.coords)]
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(value, pandas.DataFrame | pandas.Series):
        return [value.ndim, *_table_parts(pandas.DataFrame(value))]
    if isinstance(value, ModuleType):
        return ["module", value.__name__]
    if isinstance(value, CodeType):  # without its file and lines, which may move
        return ["code", value.co_code, value.co_consts, value.co_names, value.co_varnames]
    if isinstance(value, property):
        return ["property", value.fget]
    if id(value) in _GLOBAL_GENERATORS:  # reached through functions such as random.choice
        return ["global", type(value)]
    if hasattr(type(value), "recompile"):  # numba's pickles hold a random id
        return ["compiled", value.py_func]
    return _object_parts(value)


def _table_parts(frame: Any) -> list[Any]:
    kinds = [(kind.name, list(getattr(kind, "categories", []))) for kind in frame.dtypes]
    blocks = [column for _, column in frame.items()] if frame.dtypes.nunique() > 1 else [frame]
    return ["table", kinds, *(part.to_numpy() for part in (frame.columns, frame.index, *blocks))]


def _array_parts(value: Any) -> list[Any]:
    array = np.asarray(value)
    if array.dtype.hasobject or np.ma.is_masked(value):
        return ["objects", array.shape, value.tolist()]
    return ["array", str(array.dtype), array.shape, array.ravel().view(np.uint8).data]


def _object_parts(value: Any) -> list[Any]:
    """Ask an object what it would pickle."""
    try:
        recipe = value.__reduce_ex__(4)
    except Exception:  # a lock, a file, a static method or the like
        recipe = re.sub(r"0x\w+", "", repr(value))
    if isinstance(recipe, str):
        return ["named", type(value), recipe, getattr(value, "__wrapped__", None)]
    build, arguments, state, items, pairs = [*recipe, None, None, None][:5]
    if isinstance(state, dict):
        state = sorted(state.items(), key=lambda item: str(item[0]))
    return ["object", build, arguments, state, list(items or ()), list(pairs or ())]


def _class_parts(cls: type) -> list[Any]:
    if library := _library(cls.__module__):
        return ["class", library, cls.__qualname__]
    methods = [member for member in vars(cls).values() if isinstance(member, FunctionType)]
    tallies = {name for method in methods for name in _tallies(method.__code__, "STORE_ATTR")}
    members = [
        (name, member)
        for name, member in sorted(vars(cls).items())
        if isinstance(member, FunctionType) or not (name.startswith("__") or name in tallies)
    ]
    return ["class", cls.__name__, cls.__bases__, members]


def _function_parts(function: FunctionType) -> list[Any]:
    code, scope = function.__code__, function.__globals__
    library = _library(scope.get("__name__"))
    if library and _library(function.__module__) and "<" not in function.__qualname__:
        return ["function", library, function.__module__, function.__qualname__]
    captured = {}
    for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
        try:
            captured[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            continue
    if not library:
        loaded = {i.argval for i in _instructions(code) if i.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        captured.update((name, scope[name]) for name in loaded & scope.keys())
        # Of the user's own modules, whatever the code may be naming.
        names = {i.argval for i in _instructions(code) if i.opcode in dis.hasname}
        for module in [value for value in captured.values() if isinstance(value, ModuleType)]:
            for name in () if _library(module.__name__) else names & vars(module).keys():
                captured[f"{module.__name__}.{name}"] = vars(module)[name]
    tallies = _tallies(code, "STORE_GLOBAL", "STORE_DEREF")
    values = [(name, captured[name]) for name in sorted(captured.keys() - tallies)]
    return ["function", code, function.__defaults__, function.__kwdefaults__, values]


def _tallies(code: CodeType, *stores: str) -> set[str]:
    """Find the names that code adds or appends to: counters and logs, which are no settings."""
    steps = [step for step in _instructions(code) if step.opname not in ("COPY", "SWAP")]
    counters, logs, of_self = set(), set(), set()
    for step, following in pairwise(steps):
        if step.argrepr == "+=" and following.opname in stores:
            counters.add(following.argval)
        elif "LOAD" in step.opname and following.argval == "append":
            logs.add(step.argval)
        elif step.argval == "self" and following.opname == "LOAD_ATTR":
            of_self.add(following.argval)
    if "STORE_ATTR" in stores:  # `self.n += 1` leaves the class's own value as it was
        counters -= of_self
    return counters | logs


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _library(module: str | None) -> str | None:
    """Name the installed package that a module is part of; None if it is the user's own."""
    name = (module or "__main__").partition(".")[0]
    package = sys.modules.get(name)
    if name == "evo" or name in sys.stdlib_module_names:
        return name
    if name != "__main__" and "-packages" in (getattr(package, "__file__", None) or ""):
        return f"{name} {getattr(package, '__version__', '')}"
    return None

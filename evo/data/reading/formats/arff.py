"""Weka's ARFF, dense or sparse.

SciPy's and liac-arff's readers refuse what Weka accepts and real files have: tabs, stray blanks,
comments after values, and weights.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from evo.data.limits import check_shape
from evo.data.reading.delimited.text import decode
from evo.data.spelling import tidy
from evo.data.table import ReadOptions, Table, listing, unique_names
from evo.errors import InputError

# Commas and blanks only separate. What remains is quoted text, a comment, a brace or a word.
TOKEN = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|%.*|[{}]|[^\s,{}%]+""")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
NUMERIC = re.compile(r"numeric|real|integer", re.IGNORECASE)


@dataclass
class Attribute:
    name: str
    numeric: bool
    values: list[str] | None  # if it is nominal

    @property
    def zero(self) -> str:
        """The token that a sparse row leaves out."""
        return "0" if self.numeric else repr(self.values[0]) if self.values else "?"


def read_arff(data: bytes, options: ReadOptions) -> Table:
    text = decode(data, options.encoding).split("\n")
    lines = ((n, tokens) for n, line in enumerate(text, 1) if (tokens := _tokens(line)))
    attributes = []
    for line, (keyword, *rest) in lines:
        if keyword.lower() == "@attribute":
            attributes.append(_attribute(line, rest))
        elif keyword.lower() == "@data" and attributes:
            break
    else:
        raise InputError("an ARFF file needs @attribute lines and a @data line")
    check_shape(len(text) - line, len(attributes))

    rows, notes, zeros = {}, [], [attribute.zero for attribute in attributes]
    for line, tokens in lines:
        if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
            tokens, notes = tokens[:-3], ["The rows' weights are not used."]
        rows[line] = _expand(line, tokens, zeros) if tokens[0] == "{" else tokens
        if len(rows[line]) != len(attributes):
            raise InputError(
                f"line {line} has {len(rows[line])} fields where there are {len(attributes)} "
                "attributes: is the file cut off, or does a value with blanks lack quotes?"
            )
    grid = np.array(list(rows.values()), object).reshape(len(rows), len(attributes))
    places = list(rows)
    names = dict(zip(unique_names(a.name for a in attributes), attributes, strict=True))
    columns = {n: _column(a, grid[:, c], places) for c, (n, a) in enumerate(names.items())}
    return Table(
        pd.DataFrame(columns, places),
        "line",
        notes=notes,
        categorical={name for name, attribute in names.items() if attribute.values},
        literal={name for name, attribute in names.items() if not attribute.numeric},
    )


def _tokens(line: str) -> list[str]:
    tokens = TOKEN.findall(line)
    return tokens[:-1] if tokens and tokens[-1].startswith("%") else tokens


def _unquote(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
        return re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[1]), token[1:-1])
    return token


def _attribute(line: int, tokens: list[str]) -> Attribute:
    name, kind, *rest = [*tokens, "", ""]
    if kind == "{":
        values = [_unquote(token) for token in rest if token not in ("}", "")]
        return Attribute(tidy(_unquote(name)), False, values)
    if not NUMERIC.match(kind) and kind.lower() not in ("string", "date"):
        raise InputError(f"line {line}: '{kind}' is not numeric, string, date or {{a list}}")
    return Attribute(tidy(_unquote(name)), bool(NUMERIC.match(kind)), None)


def _expand(line: int, tokens: list[str], zeros: list[str]) -> list[str]:
    """{0 1.5, 3 yes} as a full row."""
    positions, values, row = tokens[1:-1:2], tokens[2:-1:2], zeros.copy()
    in_range = all(p.isdecimal() and int(p) < len(row) for p in positions)
    if tokens[-1] != "}" or len(positions) != len(values) or not in_range:
        raise InputError(f"line {line} is not {{position value, ...}}: is the file cut off?")
    for position, value in zip(positions, values, strict=True):
        row[int(position)] = value
    return row


def _column(attribute: Attribute, tokens: np.ndarray, places: list[int]) -> np.ndarray:
    codes, distinct = pd.factorize(tokens)
    declared = set(attribute.values or ())
    values: list[float | str] = []
    for code, token in enumerate(distinct):
        text = _unquote(token)
        try:
            if token == "?":
                values.append(np.nan)
            elif declared and text not in declared:
                raise ValueError
            else:
                values.append(float(text) if attribute.numeric else text)
        except ValueError as error:
            place = f"line {places[(codes == code).argmax()]}, column '{attribute.name}'"
            due = f"one of {listing(attribute.values)}" if attribute.values else "a number"
            raise InputError(f"{place}: '{text}' is not {due}, as the file declares") from error
    return np.array(values, float if attribute.numeric else object)[codes]

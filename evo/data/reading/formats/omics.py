"""Text formats of gene expression, which have the features in rows: GCT, CLS and GEO's matrix."""

from dataclasses import replace

import pandas as pd

from evo.data.limits import check_shape
from evo.data.reading.delimited.text import Text, as_utf8, decode
from evo.data.reading.delimited.transpose import parse_samples
from evo.data.table import SAMPLE_NAMES, ReadOptions, Table
from evo.errors import InputError

CHARACTERISTICS = "!Sample_characteristics"


def read_gct(data: bytes, options: ReadOptions) -> Table:
    """Version 1.2, or 1.3, which counts the annotations of features and samples too."""
    text, rows = _rows(data, options)
    version, *lines = rows
    sizes = [cell for cell in rows[lines.pop(0)] if cell] if lines else []
    if not rows[version][0].startswith("#1.") or len(sizes) < 2 or not "".join(sizes).isdecimal():
        raise InputError("a GCT file starts with #1.2 or #1.3, and then its rows and columns")
    n_features, n_samples, *annotated = map(int, sizes)
    n_annotations, n_descriptions = annotated or (1, 0)
    if (found := len(lines) - 1 - n_descriptions) != n_features:
        raise InputError(f"it declares {n_features:,} features but has {found:,}: is it cut off?")
    first = 1 + n_annotations
    matrix = [text.fitted(line, rows[line], first + n_samples) for line in lines]
    return _samples(matrix, first, n_descriptions, options)


def read_cls(data: bytes, options: ReadOptions) -> Table:
    """A class or a number for each sample, in the order of the matrix."""
    lines = [line for line in decode(data, options.encoding).split("\n") if line.strip()]
    if len(lines) < 3 or not lines[1].lstrip().startswith("#"):
        raise InputError("a CLS file has a line of counts, one of # and names, and one of labels")
    names, labels = lines[1].strip().removeprefix("#").split(), " ".join(lines[2:]).split()
    if lines[0].strip() == "#numeric":
        values = pd.DataFrame({" ".join(names): lines[2].split()})
        return Table(values.set_axis(values.index + 1), target=" ".join(names))
    codes = list(dict.fromkeys(labels))
    if lines[0].split()[0] != str(len(labels)) or len(codes) > len(names):
        raise InputError(f"its {len(labels):,} labels do not fit its first two lines")
    if not set(codes) <= set(names):
        # Numbers from 0 are positions among the names. Other codes go by their first appearance.
        positions = [str(position) for position in range(len(names))]
        name_of = dict(
            zip(positions if set(codes) <= set(positions) else codes, names, strict=False)
        )
        labels = [name_of[label] for label in labels]
    frame = pd.DataFrame({"class": labels}, range(1, len(labels) + 1))
    return Table(frame, target="class", categorical={"class"}, literal={"class"})


def read_series_matrix(data: bytes, options: ReadOptions) -> Table:
    """Each line about the samples is a column, and so is each characteristic, by its own name."""
    text, rows = _rows(data, options)
    if not any(row[0] == "!series_matrix_table_end" for row in rows.values()):
        raise InputError("the line !series_matrix_table_end is missing: is the file cut off?")
    table = {line: row for line, row in rows.items() if not row[0].startswith("!")}
    width = len(next(iter(table.values()), ()))
    header, *features = (text.fitted(line, row, width) for line, row in table.items())
    about = [text.fitted(n, row, width) for n, row in rows.items() if row[0].startswith("!Sample_")]

    # One line may hold different characteristics, where some samples lack one.
    named: dict[str, list[str]] = {}
    for row in (row for row in about if row[0].startswith(CHARACTERISTICS)):
        parts = {c: cell.split(": ", 1) for c, cell in enumerate(row) if c and ": " in cell}
        alike = len({key for key, _ in parts.values()}) == 1
        for c, (key, value) in parts.items():
            named.setdefault(key, [key] + [""] * (width - 1))[c] = value
            row[c] = value if alike else row[c]
    about += named.values()
    return _samples([header, *about, *features], 1, len(about), options)


def _rows(data: bytes, options: ReadOptions) -> tuple[Text, dict[int, list[str]]]:
    text = Text(as_utf8(data, options.encoding), "\t")
    check_shape(text.n_lines, len(text.head()[-1]))
    return text, {line: row for line, row in enumerate(text.rows(), 1) if any(row)}


def _samples(rows: list[list[str]], first: int, n_descriptions: int, options: ReadOptions) -> Table:
    """The rows are the samples' names, what describes them, and the features."""
    samples = range(first, len(rows[0]))
    options = replace(options, na=[*options.na, "na"])
    table = parse_samples([row[0] for row in rows], rows, samples, options)
    names = table.frame.columns
    table.ignored = {names[0]: SAMPLE_NAMES}
    table.ignored |= dict.fromkeys(names[1 : 1 + n_descriptions], "describes the samples")
    return table

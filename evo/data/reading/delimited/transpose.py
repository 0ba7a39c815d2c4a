"""Tables with the features in rows and the samples in columns, beside columns of annotations."""

import re
from collections.abc import Iterable, Sequence
from statistics import median_high

import numpy as np

from evo.data.columns.names import ID_NAME, words
from evo.data.limits import check_shape
from evo.data.reading.delimited.header import has_row_names
from evo.data.reading.delimited.parse import parse
from evo.data.reading.delimited.strays import TOTAL
from evo.data.reading.delimited.text import Text
from evo.data.spelling import GAP, NUMBER, WORD, kind, tidy
from evo.data.table import SAMPLE_NAMES, ReadOptions, Table, listing
from evo.errors import InputError

ROWS_SAMPLED = 50
# Annotations that hold words are known by their cells. These can hold numbers, or nothing.
ANNOTATION_NAME = re.compile(
    r"((entrez|ncbi|ensembl|hugo) ?)?(gene|probe( ?set)?|feature|otu|transcript|protein|entrez)s?"
    r"( ?(id|name|symbol|length|description|accession( number)?))?"
    r"|description|accession|symbol|wave(length|number)s?( .*)?"
    r"|chr(om(osome)?)?|start|end|stop|pos(ition)?|length|(row )?(id|m ?z|rt|retention time)"
)


def parse_transposed(text: Text, options: ReadOptions) -> Table:
    rows = _matrix(text)
    heads, width = [tidy(cell) for cell in rows[0]], len(rows[0])
    named = {c for c in range(width) if ANNOTATION_NAME.fullmatch(words(heads[c]))}
    worded = _worded_columns(rows, named)
    annotations = named | worded
    annotations |= {width - 1} if TOTAL.fullmatch(heads[-1]) else set()
    has_corner = 0 in named or not heads[0] or bool(ID_NAME.fullmatch(words(heads[0])))
    if has_corner or _all_words(row[0] for row in rows[:ROWS_SAMPLED]):
        annotations.add(0)
    naming = annotations & (worded | {0})
    if not naming:  # the first column may be a sample, or numbers that name the features
        return _parse_columns(zip(*rows, strict=True), text.separator, options, None)

    names_at = max(sorted(naming), key=lambda c: _worth_as_names([row[c] for row in rows]))
    totals = rows.pop() if TOTAL.fullmatch(tidy(rows[-1][0])) else None
    samples = [c for c in range(width) if c not in annotations]
    table = parse_samples([row[names_at] for row in rows], rows, samples, options, text.separator)
    sample_names = [heads[c] for c in samples]
    distinct = len(set(sample_names)) == len(samples)
    if distinct and (has_corner or _all_words(sample_names)):
        table.ignored[table.frame.columns[0]] = SAMPLE_NAMES
    if totals:
        table.notes.append("Left out: the last row, of totals.")
    if others := [heads[c] for c in sorted(annotations - {names_at}) if heads[c]]:
        table.notes.append(f"Left out as annotations: {listing(dict.fromkeys(others))}.")
    return table


def parse_samples(
    names: Sequence[str],
    rows: Sequence[Sequence[str]],
    samples: Sequence[int],
    options: ReadOptions,
    separator: str = "\t",
) -> Table:
    """A table with a column for each of the named `rows`, and a row for each of the `samples`."""
    wanted = set(samples)
    columns = (column for c, column in enumerate(zip(*rows, strict=True)) if c in wanted)
    return _parse_columns(columns, separator, options, [tidy(name) for name in names])


def _parse_columns(
    columns: Iterable[Sequence[str]], separator: str, options: ReadOptions, names: list[str] | None
) -> Table:
    table = parse(Text.from_rows(columns, "sample" if names else "column"), options, names)
    table.separator, table.transposed = separator, True
    return table


def _matrix(text: Text) -> list[list[str]]:
    """The table's rows, all of one width, without the titles above them."""
    check_shape(text.n_lines, len(text.head()[-1]))
    rows = {line: row for line, row in enumerate(text.rows(), 1) if len(row) - row.count("") > 1}
    if not rows:
        raise InputError("there is no table to transpose")
    width = median_high(map(len, rows.values()))
    usual = median_high(len(row) - row.count("") for row in rows.values())
    for line, row in list(rows.items()):
        if len(row) - row.count("") > usual / 2:
            break
        del rows[line]
    first, *rest = rows.values()
    if len(first) == width - 1:
        first.insert(0 if has_row_names(text, first, rest) else width, "")
    matrix = [text.fitted(line, row, width) for line, row in rows.items()]
    used = [c for c in range(width) if any(row[c] for row in matrix)]
    return [row[used[0] : used[-1] + 1] for row in matrix]


def _worded_columns(rows: list[list[str]], annotations: set[int]) -> set[int]:
    """The columns that hold words where the samples hold numbers."""
    sample = rows[1 :: 1 + len(rows) // ROWS_SAMPLED] or rows
    kinds = np.array([[kind(cell.strip()) for cell in row] for row in sample])
    share = (kinds == WORD).sum(axis=0) / np.maximum((kinds != GAP).sum(axis=0), 1)
    others = np.delete(share, list(annotations))
    usual = np.quantile(others, 0.25, method="lower") if len(others) else 1
    return set(np.flatnonzero(share > usual + 0.5).tolist())


def _all_words(cells: Iterable[str]) -> bool:
    return all(kind(cell.strip()) != NUMBER for cell in cells)


def _worth_as_names(column: list[str]) -> tuple[bool, int, bool]:
    """Names are no row numbers, differ, and are short."""
    counts_rows = column[1:] in (
        [str(n + first) for n in range(len(column) - 1)] for first in (0, 1)
    )
    return not counts_rows, len(set(column[1:]) - {""}), "description" not in words(column[0])

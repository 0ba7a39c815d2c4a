"""Tables in other formats: Excel workbooks, ARFF and Parquet."""

import io
import re
import warnings
from dataclasses import replace

import pandas as pd

from evo.data.delimited import parse
from evo.data.spelling import decimal_mark, fold, tidy
from evo.data.table import ROW_NAMES, ReadOptions, Table, check_shape, listing, unique_names
from evo.data.text import Text, decode
from evo.errors import InputError

ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))\s*(\S+)""", re.IGNORECASE | re.MULTILINE
)


def read_workbook(data: bytes, options: ReadOptions) -> Table:
    """The chosen sheet, or else the visible one with the most cells."""
    from openpyxl import load_workbook

    # openpyxl warns about styles and extensions, which do not affect the values.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets
        titles = [sheet.title for sheet in sheets]
        if options.sheet is None:
            sheets = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        else:
            sheets = [sheet for sheet in sheets if fold(tidy(sheet.title)) == fold(options.sheet)]
            if not sheets:
                raise InputError(f"there is no sheet '{options.sheet}'. Sheets: {listing(titles)}")
        grids = {}
        for sheet in sheets:
            sheet.reset_dimensions()  # some programs store a wrong size
            grids[sheet.title] = list(sheet.values)
    title = max(grids, key=lambda t: sum(len(row) - row.count(None) for row in grids[t]))
    width = max(map(len, grids[title]), default=0)
    check_shape(len(grids[title]), width)

    # Stored numbers have no spelling, so write them with the mark that the typed ones use.
    typed = (cell for row in grids[title][:200] for cell in row if isinstance(cell, str))
    mark = options.decimal or decimal_mark(typed)

    def spell(cell: object) -> object:
        return str(cell).replace(".", ",") if mark == "," and isinstance(cell, float) else cell

    rows = ([*map(spell, row), *[None] * (width - len(row))] for row in grids[title])
    table = parse(Text.from_rows(rows, "row"), replace(options, decimal=mark))
    if options.sheet is None and len(titles) > 1:
        table.notes.insert(
            0, f"Read the sheet '{title}', the largest of {listing(titles)} (--sheet)."
        )
    return table


def read_arff(data: bytes, options: ReadOptions) -> Table:
    # scipy.io.arff refuses the stray blanks and the string attributes that real files have.
    content = re.sub(r"(?m)^[ \t]*%.*", "", decode(data, options.encoding))
    parts = re.split(r"(?im)^[ \t]*@data\b", content, maxsplit=1)
    attributes = ATTRIBUTE.findall(parts[0])
    if len(parts) < 2 or not attributes:
        raise InputError("an ARFF file needs @attribute lines and a @data line")
    if parts[1].lstrip().startswith("{"):
        raise InputError("sparse ARFF is not supported. Convert it with Weka's SparseToNonSparse")
    names = unique_names(tidy("".join(attribute[:3])) for attribute in attributes)
    body = "\n" * parts[0].count("\n") + parts[1].replace("\t", " ")  # keeps the line numbers
    quote = '"' if body.count('"') > body.count("'") else "'"
    text = Text(body.encode(), quote=quote, escape="\\")
    table = parse(text, replace(options, decimal=".", transpose=False), names)
    table.categorical = {n for n, a in zip(names, attributes, strict=True) if a[3].startswith("{")}
    return table


def read_parquet(data: bytes, options: ReadOptions) -> Table:
    try:
        from pyarrow.parquet import ParquetFile
    except ImportError as error:
        raise InputError("Parquet needs pyarrow: pip install 'evo-search[parquet]'") from error

    file = ParquetFile(io.BytesIO(data))
    check_shape(file.metadata.num_rows, file.metadata.num_columns)
    frame = file.read().to_pandas()
    ignored = {}
    if not isinstance(frame.index, pd.RangeIndex) or frame.index.name:
        levels = [str(name or ROW_NAMES) for name in frame.index.names]
        frame = frame.reset_index(names=levels, allow_duplicates=True)
        ignored = dict.fromkeys(levels, "the table's index")
    if options.transpose:
        return parse(Text(frame.to_csv(index=False, lineterminator="\n").encode()), options)
    frame.columns = unique_names(map(tidy, frame.columns))
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    return Table(frame, categorical=set(frame.select_dtypes("category")), ignored=ignored)

"""Excel workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

import numpy as np
from python_calamine import CalamineSheet, SheetTypeEnum, SheetVisibleEnum, load_workbook

from evo.data import limits
from evo.data.reading.formats.archives import choose_sheet
from evo.data.reading.formats.grid import read_grid
from evo.data.table import ReadOptions, Table, listing
from evo.errors import InputError

# In a sheet's XML: a cell that holds something, a reference to shared text, an unsolved formula.
_CELL = rb'<(?:\w+:)?c (?:[^>]*? )?r="([A-Z]+)(\d+)"[^>]*(?<!/)>'
FILLED = re.compile(_CELL)
SHARED = re.compile(rb't="s"[^>]*><(?:\w+:)?v>(\d+)')
UNSOLVED = re.compile(_CELL + rb"<f\b(?:[^>]*/>|[^<]*</f>)(?:<v ?/>|<v></v>)?</c>")
NO_VALUES = "formulas with no stored values. Open the workbook in a spreadsheet program and save it"


def read_workbook(data: bytes, options: ReadOptions) -> Table:
    """The chosen sheet, or else the visible one with the most cells."""
    book = load_workbook(io.BytesIO(data))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    titles = [sheet.name for sheet in sheets]
    visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    wanted = visible if options.sheet is None else [choose_sheet(titles, options.sheet)]
    is_xml = data.startswith(b"PK")  # the older format cannot hold enough to be over the limits
    unsolved = {title: _survey(data, title) if is_xml else set() for title in wanted}
    grids = {t: _cells(book.get_sheet_by_name(t, load_merged_cells=True)) for t in wanted}
    title = max(grids, key=lambda t: np.count_nonzero(grids[t] != ""))

    if unsolved[title] and options.transpose:
        raise InputError(f"the sheet '{title}' has {NO_VALUES}")
    table = read_grid(grids[title], options)
    rows = set(table.frame.index)
    columns = {column for row, column in unsolved[title] if row in rows}
    table.unreadable = {name: NO_VALUES for name, c in table.positions.items() if c in columns}
    table.sheets = [other for other in titles if other != title]
    if options.sheet is None and table.sheets:
        note = f"Read the sheet '{title}', the largest of {listing(titles)} (--sheet)."
        table.notes.insert(0, note)
    return table


def _cells(sheet: CalamineSheet) -> np.ndarray:
    """Each cell's value. Merged cells all take the merged value, unless it is a title."""
    grid = np.array(sheet.to_python(skip_empty_area=False) or [[""]], object)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        if top < len(grid) and left < grid.shape[1]:
            is_title = right > left and np.count_nonzero(grid[top] != "") == 1
            if not is_title:
                grid[top : bottom + 1, left : right + 1] = grid[top, left]
    return grid


def _survey(data: bytes, title: str) -> set[tuple[int, int]]:
    """Check a sheet's size, and find its formulas without values, as (row from 1, column from 0).

    The library lays out the whole rectangle of a sheet at once, and shows those cells as empty.
    """
    archive = zipfile.ZipFile(io.BytesIO(data))
    strings = [archive.read(name) for name in archive.namelist() if "sharedStrings" in name]
    lengths = np.array([len(item) for item in re.split(rb"</(?:\w+:)?si>", b"".join(strings))])
    n_rows = n_columns = n_cells = n_bytes = 0
    unsolved = set()
    for xml in _sheet_xml(archive, title):
        if cells := FILLED.findall(xml):
            letters, rows = map(set, zip(*cells, strict=True))
            n_rows = max(n_rows, *map(int, rows))
            n_columns = max(n_columns, *map(_column_number, letters))
            n_cells += len(cells)
        n_bytes += lengths[list(map(int, SHARED.findall(xml)))].sum()
        limits.check_bytes(n_bytes)
        for cell in UNSOLVED.finditer(xml) if b"<f" in xml else ():
            if b't="str"' not in cell[0]:  # which is a formula that gave empty text
                unsolved.add((int(cell[2]), _column_number(cell[1]) - 1))
    limits.check_shape(n_rows, n_columns)
    if n_rows * n_columns > 4 * n_cells:
        what = f"empty cells within {n_rows:,} rows and {n_columns:,} columns of '{title}'"
        limits.check_count(n_rows * n_columns - n_cells, limits.MAX_EMPTY_CELLS, what)
    return unsolved


def _sheet_xml(archive: zipfile.ZipFile, title: str) -> Iterator[bytes]:
    """A sheet's XML, in pieces that end between rows."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == title)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(item.attrib["Target"] for item in links if item.get("Id") == link)
    with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as file:
        rest = b""
        while piece := file.read(1 << 22):
            whole, _, rest = (rest + piece).rpartition(b"row>")
            yield whole


def _column_number(letters: bytes) -> int:
    """A is 1, and AA is 27."""
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))

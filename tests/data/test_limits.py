"""A small file that claims a huge table is refused before the memory is taken."""

import io
import subprocess
import sys
import zipfile

import h5py
import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

CAPPED = """
import resource, sys
from evo.cli.app import main
resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
for path in sys.argv[1:]:
    try:
        main(["inspect", path])
    except SystemExit as end:
        print(end.code)
"""


def far_cell(path, n_rows):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[f"XFD{n_rows}"] = 1
    book.save(path)


def shared_text(path):
    far_cell(path, 1)
    rows = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(1, 100_000))
    parts = {
        "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        "xl/sharedStrings.xml": f"<sst><si><t>{'x' * 30_000}</t></si></sst>",
    }
    with zipfile.ZipFile(path) as book:
        parts = {name: book.read(name) for name in book.namelist()} | parts
    with zipfile.ZipFile(path, "w") as book:
        for name, content in parts.items():
            book.writestr(name, content)


def repeated_text(path):
    cells = pa.DictionaryArray.from_arrays(np.zeros(10**6, np.int8), ["x" * 10_000])
    pq.write_table(pa.table({"a": cells}), path, store_schema=False)


def claimed_shape(path):
    header = io.BytesIO()
    claim = {"descr": "<f8", "fortran_order": False, "shape": (100_000, 100_000)}
    np.lib.format.write_array_header_1_0(header, claim)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("X.npy", header.getvalue())


def unwritten_matrix(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("set/X", (100_000, 100_000), float, chunks=True)
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3")


def huge_image(path):
    (path / "a").mkdir(parents=True)
    Image.new("1", (13_000, 13_000)).save(path / "a" / "1.png")


def sparse_rows(path):
    attributes = "".join(f"@attribute a{n} real\n" for n in range(20_000))
    path.write_text(f"{attributes}@data\n" + "{0 1}\n" * 20_000)


FILES = {
    "far.xlsx": lambda path: far_cell(path, 100_000),
    "hollow.xlsx": lambda path: far_cell(path, 10_000),
    "text.xlsx": shared_text,
    "text.parquet": repeated_text,
    "claim.npz": claimed_shape,
    "claim.mat": unwritten_matrix,
    "images": huge_image,
    "sparse.arff": sparse_rows,
    "sparse.libsvm": lambda path: path.write_text("1 900000:1\n" * 1000),
}


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_refusals_under_a_memory_cap(tmp_path):
    for name, write in FILES.items():
        write(tmp_path / name)
    command = [sys.executable, "-c", CAPPED, *(tmp_path / name for name in FILES)]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert result.stdout.split() == ["2"] * len(FILES)
    assert result.stderr.count("over the limit") == len(FILES), result.stderr

"""Pick the reader for a file, a folder or a bundled name."""

import gzip
import io
import re
import zipfile
from collections.abc import Callable
from pathlib import Path

from evo.data.arrays import read_matlab, read_numpy
from evo.data.delimited import read_delimited
from evo.data.formats import read_arff, read_parquet, read_workbook
from evo.data.images import read_images
from evo.data.table import MAX_BYTES, ReadOptions, Table, check_bytes
from evo.errors import InputError

BUNDLED = ("iris", "wine", "breast_cancer", "digits", "diabetes")
WORKBOOKS = (".xlsx", ".xlsm")
READERS: dict[str, Callable[[bytes, ReadOptions], Table]] = {
    **dict.fromkeys(WORKBOOKS, read_workbook),
    ".arff": read_arff,
    ".parquet": read_parquet,
    ".pq": read_parquet,
    ".npy": read_numpy,
    ".npz": read_numpy,
    ".mat": read_matlab,
}
PICKLES = (".pkl", ".pickle", ".joblib")
UNSUPPORTED = (".xls", ".ods", ".json", ".jsonl", ".sav", ".dta", ".rds", ".rdata", ".h5", ".zip")


def read_table(source: str | Path, options: ReadOptions) -> Table:
    if options.decimal not in (None, ".", ","):
        raise InputError(f"--decimal takes . or , not '{options.decimal}'")
    path = Path(source).expanduser()
    if source in BUNDLED and not path.is_file():
        return _read_bundled(str(source))
    if not path.exists():
        raise InputError(f"{source}: no such file or folder. Bundled sets: {', '.join(BUNDLED)}")
    try:
        table = read_images(path) if path.is_dir() else _read_file(path, options)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    except MemoryError:
        raise
    except Exception as error:  # each parser has its own errors for a damaged file
        raise InputError(f"{source}: cannot read it: {error or type(error).__name__}") from error
    if table.frame.empty:
        raise InputError(f"{source}: there are no rows of data")
    return table


def _read_file(path: Path, options: ReadOptions) -> Table:
    check_bytes(path.stat().st_size)
    data = path.read_bytes()
    if data.startswith(b"\x1f\x8b"):
        data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        check_bytes(len(data))
    elif data.startswith(b"PK\x03\x04"):
        if not zipfile.is_zipfile(io.BytesIO(data)):
            raise InputError("the file is cut off or damaged")
        check_bytes(sum(item.file_size for item in zipfile.ZipFile(io.BytesIO(data)).infolist()))
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if not data:
        raise InputError("the file is empty")
    if suffix in PICKLES or re.match(rb"\x80[\x02-\x05]", data):
        raise InputError(
            "this is a pickle, and loading a pickle can run any code. If you trust it, convert it "
            "in Python: pandas.DataFrame(pandas.read_pickle(FILE)).to_csv('data.csv', index=False)"
        )
    if suffix in UNSUPPORTED:
        raise InputError(f"{suffix} files are not supported. Save the table as .csv or .xlsx")
    if options.sheet is not None and suffix not in WORKBOOKS:
        raise InputError("--sheet is for .xlsx workbooks")
    return READERS.get(suffix, read_delimited)(data, options)


def _read_bundled(name: str) -> Table:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")(as_frame=True)
    frame, has_classes = bunch.frame, "target_names" in bunch
    if has_classes:
        frame["target"] = bunch.target_names[bunch.target]
    frame.index += 1
    return Table(frame, target="target", categorical={"target"} if has_classes else set())

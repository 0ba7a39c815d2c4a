"""Pick the reader for a file, a folder or a bundled name."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from evo.data.limits import check_bytes
from evo.data.reading.delimited.parse import parse
from evo.data.reading.delimited.text import as_utf8, with_dialect
from evo.data.reading.delimited.transpose import parse_transposed
from evo.data.reading.formats.archives import check_zip, decompress, unzip
from evo.data.reading.formats.arff import read_arff
from evo.data.reading.formats.arrays import read_libsvm, read_numpy
from evo.data.reading.formats.frames import read_parquet, read_statistics
from evo.data.reading.formats.images import read_images
from evo.data.reading.formats.matlab import read_matlab
from evo.data.reading.formats.omics import read_cls, read_gct, read_series_matrix
from evo.data.reading.formats.r import read_r
from evo.data.reading.formats.workbook import read_workbook
from evo.data.table import ReadOptions, Table
from evo.errors import InputError

type Reader = Callable[[bytes, ReadOptions], Table]

LARGE = 5_000_000  # bytes
BUNDLED = ("iris", "wine", "breast_cancer", "digits", "diabetes")
READERS: dict[str, Reader] = {
    **dict.fromkeys((".xlsx", ".xlsm", ".xls"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
    **dict.fromkeys((".sav", ".zsav"), partial(read_statistics, "sav")),
    ".dta": partial(read_statistics, "dta"),
    ".sas7bdat": partial(read_statistics, "sas7bdat"),
    ".xpt": partial(read_statistics, "xport"),
    **dict.fromkeys((".rdata", ".rda", ".rds"), read_r),
    **dict.fromkeys((".npy", ".npz"), read_numpy),
    ".mat": read_matlab,
    ".arff": read_arff,
    **dict.fromkeys((".libsvm", ".svm", ".svmlight"), read_libsvm),
    ".gct": read_gct,
    ".cls": read_cls,
}
# Formats that have no extension of their own are known by how they start.
SIGNATURES: dict[bytes, Reader] = {
    rb"(\xef\xbb\xbf)?!Series_": read_series_matrix,
    rb"[+-]?[\d.]+( +[1-9]\d*:[-+.\deE]+){3}": read_libsvm,
}
WITH_SHEETS = (read_workbook, read_r, read_numpy, read_matlab)
PICKLES = (".pkl", ".pickle", ".joblib")
UNSUPPORTED = re.compile(r"\.(ods|xlsb|jsonl?|h5(ad)?|feather|tar|tgz|7z)")


def read_table(source: str | Path, options: ReadOptions) -> Table:
    if options.decimal not in (None, ".", ","):
        raise InputError(f"--decimal takes . or , not '{options.decimal}'")
    path = Path(source).expanduser()
    if source in BUNDLED and not path.is_file():
        return _read_bundled(str(source))
    if not path.exists():
        raise InputError(f"{source}: no such file or folder. Bundled sets: {', '.join(BUNDLED)}")
    try:
        check_bytes(path.stat().st_size)
        table = read_images(path) if path.is_dir() else _read(path, path.read_bytes(), options)
    except InputError as error:
        raise InputError(f"{source}: {error}") from error
    except ModuleNotFoundError as error:
        raise InputError(
            f"{source}: this format needs {error.name}: pip install 'evo-search[formats]'"
        ) from error
    except MemoryError as error:
        raise InputError(f"{source}: there is not enough memory to read it") from error
    except Exception as error:  # each parser has its own errors for a damaged file
        raise InputError(f"{source}: cannot read it: {error or type(error).__name__}") from error
    if table.frame.empty:
        raise InputError(f"{source}: there are no rows of data")
    return table


def suffix_of(name: str | Path) -> str:
    """The extension that tells the format: .csv for DATA.CSV.gz."""
    return Path(re.sub(r"\.(gz|bz2|xz)$", "", str(name).lower())).suffix


def _read(name: Path | str, stored: bytes, options: ReadOptions) -> Table:
    """Read a file, or an archive's member, which has a name but no Path."""
    data, suffix = decompress(stored), suffix_of(name)
    check_zip(data)
    if not data:
        raise InputError("the file is empty")
    if suffix in PICKLES or re.match(rb"\x80[\x02-\x05]", data):
        raise InputError(
            "this is a pickle, and loading a pickle can run any code. If you trust it, convert it "
            "in Python: pandas.DataFrame(pandas.read_pickle(FILE)).to_csv('data.csv', index=False)"
        )
    if UNSUPPORTED.fullmatch(suffix):
        raise InputError(f"{suffix} files are not supported. Save the table as .csv or .xlsx")
    if suffix == ".zip":
        member, content, others = unzip(data, options.sheet)
        table = _read(member, content, replace(options, sheet=None) if others else options)
        table.sheets = others or table.sheets
        return table
    signed = (reader for signature, reader in SIGNATURES.items() if re.match(signature, data))
    reader = READERS.get(suffix) or next(signed, None)
    if suffix == ".xls" and not data.startswith((b"\xd0\xcf", b"PK")):
        reader = None  # instruments and sequencing centres give this name to delimited text
    if options.sheet is not None and reader not in WITH_SHEETS:
        raise InputError("--sheet is for a file that holds several tables, such as a workbook")
    if reader:
        return reader(data, options)
    text = with_dialect(as_utf8(data, options.encoding), options.separator)
    if isinstance(name, Path) and len(stored) > LARGE and name.is_file() and text.data == stored:
        text = replace(text, path=name)
    return parse_transposed(text, options) if options.transpose else parse(text, options)


def _read_bundled(name: str) -> Table:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")(as_frame=True)
    frame, has_classes = bunch.frame, "target_names" in bunch
    if has_classes:
        frame["target"] = bunch.target_names[bunch.target]
    frame.index += 1
    return Table(frame, target="target", categorical={"target"} if has_classes else set())

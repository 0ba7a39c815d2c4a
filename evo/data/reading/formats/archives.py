"""Compressed files, and files that hold several tables."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Sequence
from pathlib import PurePath

from evo.data import limits
from evo.data.spelling import fold, tidy
from evo.data.table import listing
from evo.errors import InputError

OPENERS: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
NOT_A_TABLE = re.compile(
    r"(.*/)?(\.|__macosx/|readme|licen[cs]e|index$).*|.*(/|\.(names|md|pdf|docx?|html?|info))",
    re.IGNORECASE,
)


def decompress(data: bytes) -> bytes:
    """The content of a gzip, bzip2 or xz file; any other file as it is."""
    for signature, opener in OPENERS.items():
        if re.match(signature, data):
            with opener(io.BytesIO(data)) as file:
                limits.check_bytes(file.seek(limits.MAX_BYTES + 1))  # measures, and keeps nothing
                file.seek(0)
                return file.read()
    return data


def check_zip(data: bytes) -> None:
    """Check the unpacked size of a zip archive, which .xlsx and .npz files are too."""
    if data.startswith(b"PK\x03\x04"):
        if not zipfile.is_zipfile(io.BytesIO(data)):
            raise InputError("the file is cut off or damaged")
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        limits.check_bytes(sum(member.file_size for member in members))


def unzip(data: bytes, wanted: str | None) -> tuple[str, bytes, list[str]]:
    """The name and content of an archive's table, and the names of its other tables."""
    archive = zipfile.ZipFile(io.BytesIO(data))
    names = [name for name in archive.namelist() if not NOT_A_TABLE.fullmatch(name)]
    name = choose_sheet(names, wanted if len(names) > 1 else None)
    return name, archive.read(name), [other for other in names if other != name]


def choose_sheet(names: Sequence[str], wanted: str | None) -> str:
    """The `wanted` one of a file's tables, or the only one."""
    if wanted is None:
        if len(names) == 1:
            return names[0]
        held = f"several tables: {listing(names)}. Name one with --sheet" if names else "no table"
        raise InputError(f"it holds {held}")
    for name in names:
        if fold(tidy(wanted)) in (fold(tidy(name)), fold(PurePath(name).name)):
            return name
    raise InputError(f"there is no sheet '{wanted}'. Sheets: {listing(names)}")

"""How one cell spells a number, a word or a missing value."""

import re
import unicodedata
from collections.abc import Collection, Iterable

from evo.errors import InputError

MISSING = frozenset(
    {"", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>"}
    | {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"}
)
# Among numbers these mean "no value"; among words they can be categories.
NO_NUMBER = frozenset(
    {text.casefold() for text in MISSING}
    | {"none", "missing", "n.a.", "nd", "n.d.", "-", "--", "–", "—", "."}
    | {"inf", "+inf", "-inf", "infinity", "-infinity"}
)
WORD, NUMBER, GAP = "word", "number", "gap"
OTHER_MARK = {".": ",", ",": "."}
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?"
    )
    for mark, other in OTHER_MARK.items()
}
_ACCOUNTING = re.compile(r"\(([\d.,]+)\)|([\d.,]+)-")  # (1.5) and 1.5- are negative
_UNIT = r"(?:[%$€£¥°]|[^\W\d_])[^\d\s]{0,5}"
_QUANTITY = re.compile(rf"([+-]?)([$€£¥]?) ?(.*?\d(?:\.(?!\w))?) ?({_UNIT})?")  # not 12.png


def tidy(cell: object) -> str:
    """A cell's text without padding. Stored numbers come out as people write them: 3, not 3.0."""
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    return " ".join(unicodedata.normalize("NFC", str(cell)).split())


def fold(text: str) -> str:
    """What is left of a text when letter case and character width are set aside."""
    return unicodedata.normalize("NFKC", text).casefold()


def split_unit(text: str) -> tuple[str, str]:
    """'12.5 mm' -> ('12.5', 'mm'). The first part need not be a number."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if negative := _ACCOUNTING.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    match = _QUANTITY.fullmatch(text)
    return (match[1] + match[3], match[2] + (match[4] or "")) if match else (text, "")


def to_number(text: str, mark: str = ".") -> float | None:
    """The number that `text` spells with this decimal mark, thousands separators allowed."""
    if not _NUMBER[mark].fullmatch(text):
        return None
    return float(re.sub(f"[{OTHER_MARK[mark]} '’]", "", text).replace(mark, "."))


def is_number(text: str) -> bool:
    return bool(_NUMBER["."].fullmatch(text) or _NUMBER[","].fullmatch(text))


def any_number(text: str) -> float | None:
    """The number in `text` under either decimal mark, the point first."""
    number = to_number(text)
    return to_number(text, ",") if number is None else number


def kind(cell: str, na: Collection[str] = ()) -> str:
    """Whether a cell is a WORD, a NUMBER (perhaps with a unit) or a GAP."""
    if is_number(cell):
        return GAP if cell in na else NUMBER
    if cell in na or fold(cell) in NO_NUMBER:
        return GAP
    return NUMBER if is_number(split_unit(cell)[0]) else WORD


def proved_marks(texts: Iterable[str]) -> set[str]:
    """The decimal marks in use. '1,5' proves a comma; '1,500' and '15' prove nothing."""
    fits = ([mark for mark in _NUMBER if _NUMBER[mark].fullmatch(text)] for text in texts)
    return {marks[0] for marks in fits if len(marks) == 1}


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The one decimal mark that the texts prove, if there is one."""
    marks = proved_marks(texts)
    return marks.pop() if len(marks) == 1 else None


def unclear_mark(place: str) -> InputError:
    return InputError(
        f"{place} has either a decimal mark or a thousands separator. "
        "Pass the decimal mark: --decimal , or --decimal ."
    )

"""Put a header's names above the right columns, also where R wrote none above its row names."""

import re
from collections.abc import Sequence

import pandas as pd

from evo.data.columns.names import ID_NAME, words
from evo.data.reading.delimited.text import Text
from evo.data.spelling import is_number, tidy
from evo.data.table import ROW_NAMES, unique_names
from evo.errors import InputError


def column_names(text: Text, row: list[str], body: list[list[str]]) -> list[str]:
    """The names in the header `row`, one for each field of the rows in `body`."""
    names = [n[1:-1] if n[:1] == n[-1:] == "'" else n for n in map(tidy, row)]
    names[0] = names[0].removeprefix("# ") if len(names[0].split()) == 2 else names[0]
    return ["", *names] if has_row_names(text, names, body) else names


def has_row_names(text: Text, names: list[str], body: list[list[str]]) -> bool:
    """Whether the rows start with a field that the header leaves out."""
    longer = [row for row in body if len(row) == len(names) + 1]
    if 2 * len(longer) <= len(body):
        return False
    counts = f"the header has {len(names)} names but the rows have {len(names) + 1} fields"
    n_named = max(c for c, name in enumerate(names) if name) + 1
    if any(row[n_named].strip() for row in longer):
        if len({row[0] for row in longer}) < len(longer):
            raise InputError(
                f"{counts}, and the first does not hold row names. Add the missing name"
            )
        return True
    # The rows end in a separator, or they are R's and the last column is blank.
    first, second = ([row[c].strip() for row in longer] for c in (0, 1))
    if not names[0] or not _could_identify(first):
        return False
    named_like_id, quoted = ID_NAME.fullmatch(words(names[0])), _quotes_row_number(text, longer[0])
    if quoted and not named_like_id and first == [str(n + 1) for n in range(len(first))]:
        return True
    # The first name may belong to the second field, if that holds identifiers, repeated or not.
    if quoted or not named_like_id or _could_identify(sorted(set(second))):
        raise InputError(
            f"{counts}, the last of them blank, so the first may be '{names[0]}' or unnamed row "
            f"names. If it is '{names[0]}', end the header with {text.separator!r}; "
            "if it holds row names, start the header with it"
        )
    return False


def _quotes_row_number(text: Text, row: list[str]) -> bool:
    """Whether the row starts with a number in quotes and leaves other cells bare, as R does."""
    line = row[0].isdigit() and re.search(rb'(?m)^"%b".*' % row[0].encode(), text.data)
    return bool(line and line[0].count(b'"') < 2 * sum(map(bool, row)))


def _could_identify(cells: Sequence[str]) -> bool:
    """Whether the cells all differ, and are words or whole numbers."""
    labels = {cell for cell in cells if cell.isdigit() or (cell and not is_number(cell))}
    return len(labels) == len(cells)


def name_fields(frame: pd.DataFrame, header: list[str] | None, used: list[bool]) -> dict[str, int]:
    """Column name -> position, for each field that has a name or is `used`."""
    last = max(c for c, is_used in enumerate(used) if is_used)
    labels = [*(header or []), *[""] * len(used)]
    kept = [c for c in range(len(used)) if used[c] or labels[c] or (not header and c < last)]
    if header and not labels[kept[0]]:
        labels[kept[0]] = ROW_NAMES
    elif (
        header
        and not labels[last]
        and frame[last].notna().all()
        and _count_or_name_rows(frame[kept[0]])
    ):
        raise InputError(
            "the last column has no name and the first looks like row names, so the names may be "
            "one column too far left. Move them, or name the last column"
        )
    return dict(zip(unique_names(labels[c] for c in kept), kept, strict=True))


def _count_or_name_rows(column: pd.Series) -> bool:
    return column.is_unique and (column.dtype.kind == "O" or bool((column.diff()[1:] == 1).all()))

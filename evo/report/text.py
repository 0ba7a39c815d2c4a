"""Users' text, kept as text wherever it is shown."""

import re

# Control characters, line separators, and the marks that reverse the direction of text.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_FORMULA = re.compile(r"(?![-+](\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\Z)\s*[-+=@].|[\t\r]", re.DOTALL)


def printable(text: object) -> str:
    """The text on one line, with control characters written as escapes such as \\x1b."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], str(text))


def inert(cell: object) -> object:
    """A cell that a spreadsheet will not run: an apostrophe goes before what could be a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell

"""Terminal output in which users' text stays text: no markup, no control characters."""

import json
import sys
from collections.abc import Iterable
from typing import Any

from evo.report.text import printable


def say(text: object = "", *, stderr: bool = False) -> None:
    """Print one line."""
    print(printable(text), file=sys.stderr if stderr else sys.stdout, flush=True)


def print_facts(facts: Iterable[tuple[str, object]], *, stderr: bool = False) -> None:
    """Print (heading, text) pairs as two columns, wrapped only on a terminal."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    rows = [(printable(heading), printable(text)) for heading, text in facts]
    console = Console(stderr=stderr)
    if not console.is_terminal:
        width = max((len(heading) for heading, _ in rows), default=0)
        for heading, text in rows:
            say(f"{heading:<{width}}  {text}", stderr=stderr)
        return
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for row in rows:
        grid.add_row(*map(Text, row))
    console.print(grid)


def print_json(value: Any) -> None:
    """Print one JSON value, in ASCII so that it is safe in any terminal and locale."""
    print(json.dumps(value, indent=2, allow_nan=False), flush=True)

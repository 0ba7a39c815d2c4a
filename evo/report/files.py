"""Everything that a finished run keeps in its folder."""

import numpy as np
import pandas as pd

from evo.assessment import Assessment
from evo.report.figures import draw_run
from evo.report.folder import MODEL, REPORT, Summary
from evo.report.model import dump_model
from evo.report.page import render_report
from evo.report.tables import csv_bytes, run_tables


def run_files(
    summary: Summary,
    result: Assessment,
    X: pd.DataFrame,
    rows: np.ndarray,
    head: list[tuple[str, str]],
) -> dict[str, bytes]:
    """File name -> content. `rows` are positions in the source, and `head` describes the data."""
    pictures = draw_run(result)
    return {
        MODEL: dump_model(result.search, X),
        **{name: csv_bytes(table) for name, table in run_tables(result, rows).items()},
        **{f"plots/{name}.svg": picture.svg.encode() for name, picture in pictures.items()},
        REPORT: render_report(summary, result, pictures, head).encode(),
    }

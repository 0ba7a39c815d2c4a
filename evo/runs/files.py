"""Everything that a run keeps in its folder."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from evo.assessment import Assessment
from evo.report.summary import Summary, library_versions, summarise
from evo.runs.folder import MODEL, REPORT, RunFolder
from evo.runs.model import dump_model, saved_model
from evo.search.fingerprint import fingerprint


def data_hash(X: ArrayLike, y: np.ndarray, groups: np.ndarray | None, n_train: int) -> str:
    """Digest a run's rows, of which those after the first `n_train` are a test file's."""
    return fingerprint((X, y, groups, n_train))


def identify(facts: Summary, digest: str, settings: Summary, command_line: str) -> Summary:
    """What a run's summary says from its start: the `facts` of its data, and how it is run."""
    return {
        "command": settings["command"],
        "command_line": command_line,
        "data_hash": digest,
        "seed": settings["seed"],
        "settings": settings,
        "versions": library_versions(),
        **facts,
    }


def save_result(
    folder: RunFolder,
    result: Assessment,
    X: pd.DataFrame,
    rows: np.ndarray,
    head: list[tuple[str, str]],
    warnings: Sequence[str] = (),
) -> None:
    """Finish a run with its model, tables, plots and report.

    `X` has the features, `rows` each assessed row's position in its source, and `head` the words.
    """
    from evo.report import figures, page, tables  # matplotlib is slow to import

    model = saved_model(result, X)
    inputs = model[0].feature_names_in_.tolist()
    results = summarise(result) | {"inputs": inputs, "warnings": list(warnings)}
    pictures, frames = figures.draw_run(result), tables.run_tables(result, rows)
    files = {
        MODEL: dump_model(model),
        **{name: tables.csv_bytes(frame) for name, frame in frames.items()},
        **{f"plots/{name}.svg": picture.svg.encode() for name, picture in pictures.items()},
        REPORT: page.render_report(folder.head | results, result, pictures, head).encode(),
    }
    folder.finish(results, files)

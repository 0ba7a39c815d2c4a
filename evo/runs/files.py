"""Everything that a run keeps in its folder."""

from collections.abc import Sequence

from evo.assessment import Assessment
from evo.data import Dataset
from evo.report.summary import Summary, library_versions, summarise
from evo.runs.folder import MODEL, REPORT, RunFolder
from evo.runs.model import dump_model, saved_model
from evo.search.fingerprint import fingerprint


def identify(train: Dataset, assessed: Dataset, settings: Summary, command_line: str) -> Summary:
    """What a run's summary says from its start. `assessed` has the rows of any test file too."""
    return {
        "command": settings["command"],
        "command_line": command_line,
        "source": train.source,
        "data_hash": fingerprint((assessed.X, assessed.y, assessed.groups, len(train.y))),
        "seed": settings["seed"],
        "settings": settings,
        "versions": library_versions(),
        **train.summary(),
        "schema": train.schema,
    }


def save_result(
    folder: RunFolder,
    result: Assessment,
    assessed: Dataset,
    head: list[tuple[str, str]],
    warnings: Sequence[str] = (),
) -> None:
    """Finish a run with its model, tables, plots and report. `head` describes the data."""
    from evo.report import figures, page, tables  # matplotlib is slow to import

    model = saved_model(result, assessed.X)
    inputs = model[0].feature_names_in_.tolist()
    results = summarise(result) | {"inputs": inputs, "warnings": list(warnings)}
    pictures, frames = figures.draw_run(result), tables.run_tables(result, assessed.rows)
    files = {
        MODEL: dump_model(model),
        **{name: tables.csv_bytes(frame) for name, frame in frames.items()},
        **{f"plots/{name}.svg": picture.svg.encode() for name, picture in pictures.items()},
        REPORT: page.render_report(folder.head | results, result, pictures, head).encode(),
    }
    folder.finish(results, files)

"""``evo predict``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evo.cli.flags import DataArgument, JsonFlag, ReadFlags, expand_flags
from evo.cli.terminal import print_json, say
from evo.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


@expand_flags
def predict(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="The folder of a finished run.")],
    data: DataArgument,
    flags: ReadFlags,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the CSV to this new file.")
    ] = None,
    id_column: Annotated[
        str | None, typer.Option("--id", metavar="COL", help="Copy this column to the output.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Apply a finished run's model to DATA, which needs only the chosen columns."""
    from evo.report.tables import csv_bytes, to_csv

    if out and out.exists():
        raise InputError(f"{out} exists already. Give --out a new name.")
    table = _predict(run, data, flags.keywords(), id_column)
    if out:
        try:
            with out.open("xb") as file:
                file.write(csv_bytes(table))
        except OSError as error:
            raise InputError(f"Cannot write {out}: {error}") from error
    if as_json:
        print_json(table.astype(object).where(table.notna(), None).to_dict("list"))
    elif not out:
        for line in to_csv(table).split("\n")[:-1]:
            say(line)


def _predict(
    run: Path, data: str, reading: dict[str, Any], id_column: str | None
) -> "pd.DataFrame":
    import pandas as pd

    from evo.data import load_features
    from evo.data.dataset import IGNORED, TARGET
    from evo.report.folder import MODEL, read_summary
    from evo.report.model import load_model

    summary = read_summary(run)
    if summary["status"] != "finished":
        raise InputError(f"The run in {run} has not finished. Repeat its command to resume it.")
    # Codes for missing values belong to the measurements; the other flags, to one file.
    trained = summary["reading"]
    same_file = Path(data).name == Path(summary["source"]).name
    na = [*trained.get("na", []), *reading.get("na", [])]
    if same_file and (
        reused := [f"{k}={v}" for k, v in trained.items() if k not in {*reading, "na"}]
    ):
        say(f"Note: as in the run, this file is read with {', '.join(reused)}.", stderr=True)
    reading = (trained if same_file else {}) | reading | {"na": na}

    schema, names = summary["schema"], summary["selected"]
    id_column = id_column or ("file" if Path(data).is_dir() else None)
    extra = [id_column] if id_column and id_column not in names else []
    schema |= {name: [] for name in extra if schema.get(name, IGNORED) in (IGNORED, TARGET)}
    X = load_features(data, schema, names + extra, **reading)
    for note in X.attrs["notes"]:
        say(f"Note: {note}", stderr=True)
    ids = {"id": X[id_column]} if id_column else {}
    predicted = load_model(run / MODEL).predict(X[names])
    return pd.DataFrame({"row": range(len(X)), **ids, "predicted": predicted})

"""``evo predict``."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evo.cli.flags import DataArgument, JoinFlag, JsonFlag, ReadFlags, expand_flags
from evo.cli.terminal import print_json, say
from evo.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from evo.runs import Summary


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
    proba: Annotated[
        bool, typer.Option("--proba", help="Add each class's probability, as p_LABEL.")
    ] = False,
    labels: Annotated[
        str | None, typer.Option(metavar="FILE", help="A file or sheet with further columns.")
    ] = None,
    join: JoinFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Apply a finished run's model to DATA, which needs only the chosen columns."""
    from evo.report.tables import csv_bytes, to_csv

    if out and out.exists():
        raise InputError(f"{out} exists already. Give --out a new name.")
    reading = flags.keywords() | {"labels": labels, "join": join}
    table = _predict(run, data, reading, id_column, proba)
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
    run: Path, data: str, reading: dict[str, Any], id_column: str | None, proba: bool
) -> pd.DataFrame:
    import pandas as pd

    from evo.data import NewRows, stored_schema
    from evo.runs import apply_model, read_summary

    summary = read_summary(run)
    if summary["status"] != "finished":
        raise InputError(f"The run in {run} has not finished. Repeat its command to resume it.")

    rows = NewRows(data, stored_schema(summary), **_as_in_the_run(summary, data, reading))
    X = rows.features(summary.get("inputs") or summary["selected"])
    table = pd.DataFrame({"row": range(len(X))})
    if id_column := id_column or ("file" if Path(data).is_dir() else None):
        table["id"] = rows.written(id_column)
    for note in rows.notes:
        say(f"Note: {note}", stderr=True)
    return table.join(apply_model(run, X, proba))


def _as_in_the_run(summary: Summary, data: str, given: dict[str, Any]) -> dict[str, Any]:
    """Codes for missing values belong to the measurements; the other flags, to one file."""
    trained, given = _switched_on(summary["reading"]), _switched_on(given)
    na = [*trained.get("na", []), *given.get("na", [])]
    if Path(data).name != Path(summary["source"]).name:
        if "transpose" in trained and "transpose" not in given:
            say("Note: the run had --transpose. Give it again if this file needs it.", stderr=True)
        return given | {"na": na}
    if reused := [f"{k}={v}" for k, v in trained.items() if k not in {*given, "na"}]:
        say(f"Note: as in the run, this file is read with {', '.join(reused)}.", stderr=True)
    return trained | given | {"na": na}


def _switched_on(reading: dict[str, Any]) -> dict[str, Any]:
    """--transpose has no opposite, so False only means that it was not given."""
    return {name: value for name, value in reading.items() if name != "transpose" or value}

"""The flags that several commands share, each declared once."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, is_dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from evo.data import Dataset

DataArgument = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="A table, a folder of images with one subfolder a class, or a bundled set: "
        "iris, wine, breast_cancer, digits, diabetes.",
    ),
]


def option(panel: str | None, help: str, *names: str, metavar: str = "N", **rules: Any) -> Any:
    """A flag that takes a value, under the heading `panel` in the help."""
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel=panel, **rules)


def switch(panel: str | None, help: str, *names: str) -> Any:
    return option(panel, help, *names, metavar="")


JsonFlag = Annotated[bool, switch(None, "Print the result as one JSON object.", "--json")]


def _column(help: str, metavar: str = "COL") -> Any:
    return option("Columns", help, metavar=metavar)


def _file(help: str, *names: str, metavar: str = "") -> Any:
    return option("Reading the file", help, *names, metavar=metavar)


JoinFlag = Annotated[
    str | None, _column("Match rows to labels by these columns, or by order.", "COL=COL|order")
]


@dataclass
class ReadFlags:
    """How to read a file: the keywords of `evo.data.load_features`."""

    sheet: Annotated[str | None, _file("The sheet, or the file's table.", metavar="NAME")] = None
    transpose: Annotated[bool, _file("The features are in rows.", "--transpose")] = False
    na: Annotated[
        list[str] | None, _file("A missing-value code, such as -200. Repeatable.", metavar="CODE")
    ] = None
    header: Annotated[
        bool | None, _file("Whether the first row names the columns.", "--header/--no-header")
    ] = None
    separator: Annotated[str | None, _file("A character, tab or space.", metavar="SEP")] = None
    decimal: Annotated[str | None, _file("The decimal mark: . or ,", metavar="MARK")] = None
    encoding: Annotated[str | None, _file("Such as utf-8 or cp1250.", metavar="NAME")] = None

    def keywords(self) -> dict[str, Any]:
        """The flags that were given, as plain JSON values."""
        return {name: value for name, value in asdict(self).items() if value not in (None, [])}

    def reading(self) -> dict[str, Any]:
        """Those of the keywords that say how to read a file."""
        names = {field.name for field in fields(ReadFlags)}
        return {name: value for name, value in self.keywords().items() if name in names}


@dataclass
class DataFlags(ReadFlags):
    """How to read a file and use its columns: the keywords of `evo.data.load_dataset`."""

    target: Annotated[
        str | None, _column("What to predict: a name, or a position (0 first, -1 last).")
    ] = None
    task: Annotated[str | None, _column("classification or regression.", "TASK")] = None
    labels: Annotated[str | None, _column("A file or sheet with the target.", "FILE")] = None
    join: JoinFlag = None
    drop: Annotated[list[str] | None, _column("Leave a column out. Repeatable.")] = None
    use: Annotated[list[str] | None, _column("Use a column that would be ignored.")] = None
    text: Annotated[list[str] | None, _column("Read a column as categories.")] = None
    groups: Annotated[
        str | None,
        option("Splits", "Keep rows with one value, or match, together.", metavar="COL[:REGEX]"),
    ] = None
    time: Annotated[
        str | None, option("Splits", "Always train on rows earlier in this column.", metavar="COL")
    ] = None
    time_ordered: Annotated[
        bool,
        switch("Splits", "The same, by the dates or else the file's order.", "--time-ordered"),
    ] = False
    independent_rows: Annotated[
        bool,
        switch("Splits", "Look for no groups, copies or time order.", "--independent-rows"),
    ] = False

    def for_new_rows(self) -> dict[str, Any]:
        """The keywords with which to read a second file like the first."""
        return self.reading() | {"labels": self.labels, "join": self.join}

    def load(self, source: str, keep: Sequence[str] = ()) -> Dataset:
        from evo.data import load_dataset

        return load_dataset(source, keep=keep, **self.keywords())


def expand_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of flags as one parameter; typer sees each field."""
    bundles = {}
    parameters: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command, eval_str=True).parameters.items():
        if isinstance(parameter.annotation, type) and is_dataclass(parameter.annotation):
            flags = inspect.signature(parameter.annotation).parameters
            bundles[name] = parameter.annotation, flags
            parameters += flags.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def expanded(**values: Any) -> None:
        bundled = {
            name: bundle(**{flag: values.pop(flag) for flag in flags})
            for name, (bundle, flags) in bundles.items()
        }
        command(**values, **bundled)

    signature = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])
    expanded.__signature__ = signature  # type: ignore[attr-defined]
    expanded.__annotations__ = {p.name: p.annotation for p in parameters}
    return expanded

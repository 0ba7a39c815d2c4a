"""``evo inspect``."""

from evo.cli.flags import DataArgument, DataFlags, JsonFlag, expand_flags
from evo.cli.terminal import print_facts, print_json


@expand_flags
def inspect(data: DataArgument, flags: DataFlags, as_json: JsonFlag = False) -> None:
    """Show how DATA is read."""
    dataset = flags.load(data)
    if as_json:
        print_json(dataset.summary())
    else:
        print_facts(dataset.describe())

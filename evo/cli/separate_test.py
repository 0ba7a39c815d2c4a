"""``--test FILE``."""

import evo.data as data
from evo.cli.flags import DataFlags


def append_test_rows(
    train: data.Dataset, source: str, flags: DataFlags
) -> tuple[data.Dataset, list[str]]:
    return data.append_test_rows(train, source, **flags.for_new_rows())

"""The rows of a run, in the order and the groups that its splits must follow."""

from dataclasses import replace

import numpy as np

from evo.cli.flags import DataFlags
from evo.data import Dataset, load_features
from evo.data.subjects import group_labels
from evo.data.table import listing
from evo.errors import InputError


def with_test_groups(train: Dataset, joined: Dataset, source: str, flags: DataFlags) -> Dataset:
    """Give the rows of ``--test`` their groups, none of which may be a training row's."""
    if train.groups is None:
        return joined
    rows = joined.rows[len(train.y) :]
    if (column := train.groups_column) is None:  # ties between copies only
        groups = train.groups.max() + 1 + np.arange(len(rows))
        return replace(joined, groups=np.concatenate([train.groups, groups]))
    texts = load_features(source, train.schema | {column: []}, [column], **flags.reading())[column]
    groups = group_labels(texts.to_numpy(object)[rows], train.structure.groups_pattern, "test row")
    if shared := sorted(train.group_names & set(groups.tolist())):
        raise InputError(
            f"--test {source} shares groups with the training data: {listing(shared)}."
        )
    return replace(joined, groups=np.concatenate([train.groups, groups]))

"""Name the columns of new rows that have no header, by the training data's order."""

from evo.data.columns.categories import known_spellings
from evo.data.columns.cells import Cells
from evo.data.new_rows.schema import IGNORED, NUMBER, TARGET, Role
from evo.data.spelling import WORD, kind
from evo.data.table import listing
from evo.errors import InputError


def names_by_position(cells: Cells, roles: dict[str, Role], classes: list[str]) -> list[str]:
    """All the training columns, all but the target, or the features, whichever are as many."""
    width = cells.table.frame.shape[1]
    unlabelled = [name for name, role in roles.items() if role != TARGET]
    features = [name for name in unlabelled if roles[name] != IGNORED]
    names = next((n for n in (list(roles), unlabelled, features) if len(n) == width), None)
    if names is None:
        raise InputError(
            f"the data has no header, so it needs the training data's {len(roles):,} columns, "
            f"or its {len(features):,} features, in the same order. It has {width:,} columns"
        )

    # As many columns remain if the target was kept and another column taken out.
    spare = [name for name, role in roles.items() if role == IGNORED]
    for removed in [[name] for name in spare[:20]] + [spare[:-1], spare[1:]]:
        rival = [name for name in roles if name not in removed]
        same_features = all(a == b for a, b in zip(rival, names, strict=False) if b in features)
        if len(rival) != width or same_features:
            continue
        if _could_be(cells, [roles[name] for name in rival], classes):
            raise InputError(
                f"the data has no header, and its {width:,} columns are ambiguous: what was "
                f"left out may be the target or {listing(map(repr, removed))}. Add the header"
            )
    return names


def _could_be(cells: Cells, roles: list[Role], classes: list[str]) -> bool:
    """Whether the first cells of each column fit its role."""
    for column, role in zip(cells.table.frame.columns[:1000], roles, strict=False):
        if role == NUMBER and column in cells.stored_as_numbers:
            continue
        texts = [text for text in cells.distinct(column)[1][:100] if text]
        if role == NUMBER and any(kind(text) == WORD for text in texts):
            return False
        if role != TARGET or not (classes and texts):
            continue
        if set(classes).isdisjoint(texts) and not known_spellings(texts, classes):
            return False
    return True

"""Whether a target of whole numbers holds class codes or a quantity."""

from typing import Any

MOST_CODES = 15


def are_class_codes(counts: Any, named_like_classes: bool = False) -> bool:
    """Judge by an array of how often each distinct value occurs."""
    repeated = counts.sum() >= 2 * len(counts)
    designed = counts.min() >= max(3, counts.max() / 2)  # quantities thin out at the ends
    return bool(repeated and (len(counts) <= MOST_CODES or designed or named_like_classes))

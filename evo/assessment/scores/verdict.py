"""A baseline's result, and what it says of the search."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True, eq=False)
class Baseline:
    """A simpler method on the same folds.

    Attributes
    ----------
    score : float
    scores : ndarray of shape (n_splits,)
    difference : float
        The search's score less this one.
    interval : (float, float)
        The 95% interval of the paired difference.
    n_features : float or None
        The mean size of its subsets, if it chooses features.
    label : str
        Its name in a sentence.
    tolerance : float
        The largest difference that counts as negligible.
    is_the_search : bool
        Whether it is the search's model on every feature, as the search's own choice was.
    """

    score: float
    scores: np.ndarray = field(repr=False)
    difference: float
    interval: tuple[float, float]
    n_features: float | None = None
    label: str = field(default="", repr=False)
    tolerance: float = field(default=0.0, repr=False)
    is_the_search: bool = field(default=False, repr=False)

    @property
    def verdict(self) -> str:
        """How the search compares with it: "better", "worse" or "unclear"."""
        low, high = self.interval
        return "better" if low > 0 else "worse" if high < 0 else "unclear"

    @property
    def about_equal(self) -> bool:
        """Whether an unclear difference is known to be negligible, rather than poorly measured."""
        return self.verdict == "unclear" and bool(np.abs(self.interval).max() <= self.tolerance)

    @property
    def reading(self) -> str:
        """The verdict in words, such as "about equal" or "too few rows to tell, leans better"."""
        return read_verdict(self.verdict, self.about_equal, self.difference)


def read_verdict(verdict: str, about_equal: bool, difference: float) -> str:
    if verdict != "unclear":
        return verdict
    if about_equal:
        return "about equal"
    lean = "" if abs(difference) < 1e-12 else ", leans " + ("better" if difference > 0 else "worse")
    return f"too few rows to tell{lean}"

"""Give scores their intervals, and set a search against its baselines."""

from evo.assessment.scores.design import Design, Scores
from evo.assessment.scores.intervals import Interval, Share, footing_of, scale_of
from evo.assessment.scores.verdict import Baseline

NEGLIGIBLE = 0.05  # of the way from chance to a perfect score


class Judge:
    """Knows the search's scores, and chance's where a scorer gave them."""

    def __init__(self, design: Design, search: Scores, chance: Scores | None) -> None:
        measure = design.measure
        self.design, self.search, self.chance = design, search, chance
        lead = abs(search.value - chance.value) if chance else 0
        rests_on = footing_of(measure.name, design.tested, measure.positive)
        self.scale = scale_of(measure.name, rests_on, search.value, lead, measure.classifies)
        best = search.value if self.scale.best is None else self.scale.best
        self.tolerance = NEGLIGIBLE * abs(best - (chance.value if chance else 0))

    def interval(self, scores: Scores) -> Interval:
        low, high = self.scale.interval(scores.value, self.design.margin(scores))
        return float(low), float(high)

    def baseline(self, label: str, theirs: Scores, n_features: float | None = None) -> Baseline:
        lead = self.search - theirs
        margin = max(self.design.margin(lead), self.scale.least_margin(self.search.value))
        low, high = lead.value - margin, lead.value + margin
        if theirs is self.chance:
            # Chance is a level to pass. A guess that swings from fold to fold, as the latest
            # class does, casts no doubt on a score whose own interval lies above that level.
            low = max(low, self.interval(self.search)[0] - theirs.value)
            low = min(low, self.scale.interval(self.search.value, 0)[0] - theirs.value)
            if self.scale.best is not None:
                high = min(high, self.scale.best - theirs.value)
        if isinstance(self.scale, Share):
            width = self.scale.best - self.scale.worst
            low, high = max(low, -width), min(high, width)
        paired = lead.value, (float(low), float(high))
        return Baseline(theirs.value, theirs.by_split, *paired, n_features, label, self.tolerance)

"""Get fold results: from the journal where it has them, and else through a backend's map."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

from evo.engine.racing import Heat, Results, ScoreFold, Status, run_heat
from evo.fold_result import FoldResult
from evo.space import Candidate

type Map = Callable[[Callable[[Heat], Results], list[Heat]], Iterable[Results]]


@dataclass
class Journal:
    """Every fold result so far. A search is a function of these, so replaying it resumes it."""

    results: dict[Candidate, Results] = field(default_factory=dict)
    n_generations: int = 0  # finished ones, of which callbacks have already heard


class Runner:
    """Runs heats, and never runs a fold twice."""

    def __init__(self, map_: Map, score: ScoreFold, journal: Journal, deadline: float) -> None:
        self.deadline = deadline
        self.n_fits = 0  # that this run made, as opposed to found in the journal
        self.out_of_time = False
        self._map = map_
        self.use(score, journal)

    def use(self, score: ScoreFold, journal: Journal) -> None:
        """Score with this from now on. The map ships it to each worker once."""
        self._evaluate, self.journal = partial(run_heat, score), journal

    def heat(
        self,
        candidate: Candidate,
        folds: Sequence[int],
        floors: Sequence[float] = (),
        smooth: bool = True,
    ) -> Heat:
        """Make a heat whose results go to the journal."""
        done = self.journal.results.setdefault(candidate, {})
        return Heat(candidate, folds, done, floors, self.deadline, smooth)

    def run(self, heats: Sequence[Heat]) -> None:
        """Settle the heats, as far as time allows."""
        pending = [
            heat for heat in heats if not heat.done or heat.advance()[0] is Status.UNFINISHED
        ]
        if pending:
            for heat, results in zip(pending, self._map(self._evaluate, pending), strict=True):
                n_known = len(heat.done)
                heat.done.update(results)
                self.n_fits += len(heat.done) - n_known
            self.out_of_time |= time.time() > self.deadline

    def probe(self, trials: Sequence[tuple[Candidate, int]]) -> list[FoldResult | None]:
        """Run candidates on single folds. None means that time ran out."""
        self.run([self.heat(candidate, [fold]) for candidate, fold in dict.fromkeys(trials)])
        return [self.journal.results[candidate].get(fold) for candidate, fold in trials]

    def too_late(self) -> bool:
        """Tell whether time is up for work besides fits. A replay must repeat that in full."""
        return time.time() > self.deadline and not self.journal.n_generations

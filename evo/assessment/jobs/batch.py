"""Run jobs on any backend, under one progress bar, and give each of their warnings once."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial

from evo.assessment.jobs.progress import Beacon, Board, Guess, open_board
from evo.backends import Map, open_map

type Work[J, R] = Callable[[J, Beacon | None], R]
type Caught = dict[tuple[str, type[Warning]], None]  # a set that keeps its order
# With more workers than this for each further search, sharing out generations keeps more busy.
WORKERS_PER_SEARCH = 3


class Batch[J, R]:
    """Runs jobs in the order of its board's guesses, some at a time if need be."""

    def __init__(self, work: Work[J, R], map_: Map, board: Board) -> None:
        self.results: list[R] = []
        self.caught: Caught = {}
        self._work, self._map, self._board = partial(_watched, work), map_, board

    def run(self, jobs: Sequence[J], here: bool = False) -> None:
        """`here` runs them in turn in this process, where each can use all the workers."""
        items = [(job, self._board.beacon(n)) for n, job in enumerate(jobs, len(self.results))]
        for result, caught in (map if here else self._map)(self._work, items):
            self._board.finish(len(self.results))
            self.results.append(result)
            self.caught |= caught

    def would_leave_idle(self, n_searches: int) -> bool:
        """Whether so few searches, side by side, could not keep the workers busy."""
        has_spare = self._map.workers > WORKERS_PER_SEARCH * (n_searches - 1)
        return n_searches == 1 or (has_spare and not self._map.lends_idle_workers)


@contextmanager
def open_batch[J, R](
    work: Work[J, R],
    guesses: Sequence[Guess],
    n_jobs: int | None,
    verbose: int,
) -> Iterator[Batch[J, R]]:
    """`work` gets a job and, if there is a progress bar, a callback for its search."""
    with open_board(guesses, verbose) as board, open_map(n_jobs) as map_:
        yield (batch := Batch(work, map_, board))
    for message, category in batch.caught:
        warnings.warn(message, category, stacklevel=5)  # from the public function's caller


def _watched[J, R](work: Work[J, R], item: tuple[J, Beacon | None]) -> tuple[R, Caught]:
    job, beacon = item
    with warnings.catch_warnings(record=True) as caught, beacon or nullcontext():
        warnings.simplefilter("always", UserWarning)
        result = work(job, beacon)
    return result, dict.fromkeys((str(each.message), each.category) for each in caught)

"""Choose a committee's members from a finished search, by their fold results alone."""

from collections.abc import Sequence
from itertools import cycle, islice
from statistics import pstdev

from evo.engine.ledger import Row
from evo.engine.racing import Status
from evo.method.constants import DEFAULT, Method
from evo.space import Candidate


def fittest_members(rows: Sequence[Row], winner: Row, n_members: int) -> list[Candidate]:
    """Give the winner and the fittest others. If there are too few, each sits several times."""
    return _fill(_ranked(rows, winner), n_members)


def close_members(
    rows: Sequence[Row], winner: Row, reseeding_helps: bool, method: Method = DEFAULT
) -> list[Candidate]:
    """Give the fittest few, without those that trail the winner by more than its folds scatter."""
    scatter = pstdev(result.fitness for result in winner.results.values())
    close = [row for row in _ranked(rows, winner) if row.fitness >= winner.fitness - scatter]
    return _fill(close, method.n_members if reseeding_helps else min(len(close), method.n_members))


def _ranked(rows: Sequence[Row], winner: Row) -> list[Row]:
    others = [row for row in rows if row.status is Status.COMPLETE and row is not winner]
    return [winner, *sorted(others, key=lambda row: -row.fitness)]


def _fill(rows: Sequence[Row], n_seats: int) -> list[Candidate]:
    return [row.candidate for row in islice(cycle(rows), n_seats)]

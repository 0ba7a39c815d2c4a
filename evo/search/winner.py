"""From a search's rows to its winner, or to the reason why it has none."""

import warnings
from collections import Counter

from sklearn.exceptions import FitFailedWarning

from evo.engine.ledger import Ledger, Row
from evo.engine.racing import Status
from evo.errors import RunError
from evo.objective.objective import Objective
from evo.space import Candidate


def report_failures(ledger: Ledger, objective: Objective) -> None:
    """Warn of failed candidates, or raise their error if they are the most."""
    failures = [
        (row.candidate, fold, result.error)
        for row in ledger.rows.values()
        for fold, result in row.results.items()
        if result.error
    ]
    if not failures:
        return
    message, count = Counter(message for *_, message in failures).most_common(1)[0]
    summary = (
        f"{len(failures)} of {len(ledger.rows)} candidates failed, {count} of them with {message}"
    )
    if ledger.complete and 2 * len(failures) <= len(ledger.rows):
        warnings.warn(summary, FitFailedWarning, stacklevel=5)
        return
    candidate, fold, _ = next(failure for failure in failures if failure[2] == message)
    try:
        objective.score(candidate, fold, plain=True)  # to raise the estimator's own error
    except Exception as error:
        error.add_note(f"{len(failures)} of the search's {len(ledger.rows)} candidates failed.")
        raise
    raise RunError(summary)


def confirmed_winner(
    ledger: Ledger, objective: Objective, favourite: Candidate | None, top_score: bool
) -> Row:
    """Pick the winner and have scikit-learn itself score it, until a pick stands."""

    def merit(row: Row) -> tuple[float, ...]:
        first = row.score if top_score else row.fitness
        return row.candidate == favourite, first, *row.objectives, -row.candidate.n_features

    confirmed: set[Candidate] = set()
    while rows := [row for row in ledger.rows.values() if row.status is Status.COMPLETE]:
        winner = max(rows, key=merit)
        if objective.is_plain or winner.candidate in confirmed:
            return winner
        confirmed.add(winner.candidate)
        folds = range(ledger.n_folds)
        results = {k: objective(winner.candidate, k, plain=True) for k in folds}
        winner = ledger.revise(winner, results)
        # Near-ties may move a fitness a little; only a promised top score has to be checked again.
        by_score = top_score or not objective.scoring.smooth
        if winner.status is Status.COMPLETE and (winner.candidate == favourite or not by_score):
            return winner
    error = next(result.error for result in results.values() if result.error)
    raise RunError(f"scikit-learn could not fit any candidate; the last failed with {error}")

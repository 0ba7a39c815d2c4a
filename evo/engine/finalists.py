"""Choose among the best settings by how they behave when trained on all rows.

More rows change a network's batches and the epoch at which it stops. Sometimes the final model
then overfits or stalls, although every fold's model was sound.
"""

import heapq
import math

from evo.engine.ledger import Ledger
from evo.space import Candidate

GAP_PRICE = 0.2  # the share of a gap to the training fitness that counts against a finalist


def steadiest(ledger: Ledger, n_finalists: int, all_rows: int) -> Candidate | None:
    """Give the finalist to prefer, or None if time runs out.

    ``all_rows`` is the number of a fold that both trains and tests on all the training rows.
    """
    finalists = heapq.nlargest(n_finalists, ledger.complete, key=lambda row: row.fitness)
    refits = ledger.probe([(row.candidate, all_rows) for row in finalists])
    merits = {}
    for row, refit in zip(finalists, refits, strict=True):
        if refit is None:
            return None
        gap = math.inf if refit.error else abs(refit.fitness - row.fitness)
        merits[row.candidate] = row.fitness - GAP_PRICE * gap
    return max(merits, key=merits.__getitem__, default=None)

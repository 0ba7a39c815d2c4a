"""Choose among the best settings by how they behave when trained on all rows.

More rows change a network's batches and the epoch at which it stops. Sometimes the final model
then overfits or stalls, although every fold's model was sound.
"""

import heapq
import math

from evo.engine.ledger import Ledger
from evo.method.constants import DEFAULT, Method
from evo.space import Candidate


def steadiest(ledger: Ledger, n_finalists: int, method: Method = DEFAULT) -> Candidate | None:
    """Give the finalist to prefer, or None if time runs out.

    The fold after the ledger's last must both train and test on all the training rows.
    """
    finalists = heapq.nlargest(n_finalists, ledger.complete, key=lambda row: row.fitness)
    refits = ledger.runner.probe([(row.candidate, ledger.n_folds) for row in finalists])
    merits = {}
    for row, refit in zip(finalists, refits, strict=True):
        if refit is None:
            return None
        gap = math.inf if refit.error else abs(refit.fitness - row.fitness)
        merits[row.candidate] = row.fitness - method.gap_price * gap
    return max(merits, key=merits.__getitem__, default=None)

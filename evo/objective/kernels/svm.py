"""Support vector machines by sequential minimal optimisation.

Working pairs are chosen by second-order gain, as in Fan, Chen and Lin, "Working set selection
using second order information for training support vector machines", JMLR 6 (2005). Each row has
one signed variable beta, between its bounds, and the residual g = y - K beta. Raising beta gains
g + up, and lowering it loses g + down: these offsets are regression's epsilon with the sign that
beta calls for, and infinite at a bound. So classification and regression share one solver.
"""

import numpy as np

from evo.objective.kernels.compile import LANES, Array, F, I, U, helper, kernel, light_kernel
from evo.objective.kernels.gram import kernel_row

G, UP, DOWN, DIAGONAL = range(4)  # rows of the float32 `state`
BETA, LOW, HIGH = range(3)  # rows of the float64 `box`
# Rows of the integer `book`: each variable's row, each row's slot in the cache, and each slot's
# row. The last of those counts the slots claimed so far.
ROW, SLOT, OWNER = range(3)
VOTES, SUMS, WORST = range(3)  # of `totals`, which is shaped (3, n_classes, n_test)
N_SPARE = 2  # the cache's first rows, which hold a pair of classes' parts of two kernel rows
MAX_ROWS = 1 << 17  # more would leave a float32 too few bits beside an index
TAU = F(1e-12)
MAX_ITERATIONS = 2_000_000


@helper
def _descend(
    state: Array, cache: Array, i: int, j: int, step: float, size: int, origin: float
) -> int:
    """Move the residuals along the cache's rows i and j, and find the steepest rise.

    An arg-max becomes an integer max, which vectorises, with the index in a float's lowest bits.
    The rest of the bits go furthest when the values are measured from a near ``origin``.
    """
    index, top = _index_mask(size), I(-(2**31))
    for t in range(size):
        g = state[G, t] = state[G, t] - step * (cache[i, t] - cache[j, t])
        bits = F(g + state[UP, t] - origin).view(I)
        ordered = I(bits ^ 0x7FFFFFFF) if bits < 0 else bits
        key = I(I(ordered & ~index) | I(t))
        top = key if key > top else top
    return top & index


@helper
def _partner(state: Array, cache: Array, slot: int, i: int, size: int) -> tuple[int, float]:
    """Find the variable whose fall gains most beside i's rise, and the largest violation."""
    index, top, gap = _index_mask(size), I(0), I(0)
    rise, own = state[G, i] + state[UP, i], state[DIAGONAL, i]
    for t in range(size):
        slope = rise - state[G, t] - state[DOWN, t]
        slope = slope if slope > 0 else F(0)
        curvature = own + state[DIAGONAL, t] - F(2) * cache[slot, t]
        key = I(F(slope * slope / (curvature if curvature > TAU else TAU)).view(I) & ~index | t)
        bits = F(slope).view(I)
        top, gap = key if key > top else top, bits if bits > gap else gap
    return top & index, I(gap).view(F)


@helper
def _index_mask(size: int) -> int:
    mask = size - 1
    for shift in range(5):
        mask |= mask >> (1 << shift)
    return I(mask)


@helper
def _place(state: Array, box: Array, t: int, beta: float, epsilon: float) -> None:
    box[BETA, t] = beta
    state[UP, t] = -np.inf if beta >= box[HIGH, t] else epsilon if beta < 0 else -epsilon
    state[DOWN, t] = np.inf if beta <= box[LOW, t] else -epsilon if beta > 0 else epsilon


@helper
def _bias(state: Array, box: Array, size: int, epsilon: float, any_bias: bool) -> float:
    """Give the mean over the free variables, or else the middle of the optimal range."""
    total, n_free, above, below, is_uniform = 0.0, 0, -np.inf, np.inf, True
    for t in range(size):
        beta, width = box[BETA, t], box[HIGH, t] - box[LOW, t]
        is_uniform &= width == box[HIGH, 0] - box[LOW, 0]
        slack = 1e-12 * width  # class weights can leave a bound missed by rounding
        rise = state[G, t] + (epsilon if beta < -slack else -epsilon)
        fall = state[G, t] + (-epsilon if beta > slack else epsilon)
        can_rise, can_fall = beta < box[HIGH, t] - slack, beta > box[LOW, t] + slack
        above = rise if can_rise and rise > above else above
        below = fall if can_fall and fall < below else below
        if can_rise and can_fall and rise == fall:
            total, n_free = total + rise, n_free + 1
    if n_free:
        return total / n_free
    if is_uniform or below - above <= 2e-3:
        return (above + below) / 2
    # With unequal bounds, rounding decides whether libsvm takes the middle or an end.
    return above if any_bias else np.nan


@helper
def _move(state: Array, box: Array, i: int, j: int, similarity: float, epsilon: float) -> float:
    """Raise variable i and lower j by the best step, which ends at a bound or where one is 0."""
    end_i = 0.0 if box[BETA, i] < 0 else box[HIGH, i]
    end_j = 0.0 if box[BETA, j] > 0 else box[LOW, j]
    room_i, room_j = end_i - box[BETA, i], box[BETA, j] - end_j
    slope = state[G, i] + state[UP, i] - state[G, j] - state[DOWN, j]
    curvature = state[DIAGONAL, i] + state[DIAGONAL, j] - 2.0 * similarity
    step = slope / (curvature if curvature > TAU else TAU)
    step = step if step < room_i else room_i
    step = step if step < room_j else room_j
    _place(state, box, i, end_i if step == room_i else box[BETA, i] + step, epsilon)
    _place(state, box, j, end_j if step == room_j else box[BETA, j] - step, epsilon)
    return step


@helper
def _claim_slot(book: Array, row: int, n_slots: int, in_use: int) -> int:
    """Give a row the cache's oldest slot, other than the one in use."""
    n_claimed = book[OWNER, -1]
    n_claimed += n_claimed % n_slots + N_SPARE == in_use
    oldest = n_claimed % n_slots
    if n_claimed >= n_slots:
        book[SLOT, book[OWNER, oldest]] = -1
    book[OWNER, oldest], book[OWNER, -1], book[SLOT, row] = row, n_claimed + 1, oldest + N_SPARE
    return oldest + N_SPARE


@helper
def _count_votes(values: Array, first: int, second: int, totals: Array) -> None:
    """Add one pair's decision values to each class's votes, their sum and the worst of them."""
    for turn in range(2):
        side, sign = U(second if turn else first), -1.0 if turn else 1.0
        for t in range(len(values)):
            totals[VOTES, side, t] += (values[t] > 0) != turn
            totals[SUMS, side, t] += sign * values[t]
            worst = totals[WORST, side, t]
            totals[WORST, side, t] = sign * values[t] if sign * values[t] < worst else worst


@kernel
def decide(
    Z: Array, rbf: bool, starts: Array, y: Array, weights: Array, C: float, epsilon: float,
    tol: float, any_bias: bool, cache: Array, n_loaded: int, values: Array, totals: Array,
) -> bool:  # fmt: skip
    """Train, and give the test rows' decision ``values``, or their ``totals`` over many classes.

    Training rows are sorted by class, with class c at ``starts[c]:starts[c + 1]``. Each pair of
    classes is a problem, with the target ``y`` for the first and ``-y`` for the second. With one
    class, the problem is the regression of ``y``.

    After its spare rows, ``cache`` has room for some kernel rows, and holds the first ``n_loaded``.
    The result is False if a problem is not settled or, without ``any_bias``, if libsvm's bias
    cannot be foreseen.
    """
    n, n_classes, n_slots = len(weights), len(starts) - 1, len(cache) - N_SPARE
    state, box = np.empty((4, n + LANES), F), np.empty((3, n), np.float64)
    book = np.empty((3, n + 2), np.int64)
    for t in range(n):
        book[SLOT, t] = t + N_SPARE if t < n_loaded else -1
    book[OWNER, -1] = 0
    for t in range(cache.shape[1]):
        cache[0, t] = cache[1, t] = 0
    first, second = np.int64(0), np.int64(1)
    for _ in range(n_classes * (n_classes - 1) // 2 + (n_classes == 1)):
        # Set up the problem, padded with variables that cannot move.
        p, q, n_p = starts[first], starts[second], starts[first + 1] - starts[first]
        size = n if n_classes == 1 else n_p + starts[second + 1] - q
        padded = size + -size % LANES
        for t in range(padded):
            state[G, t], state[UP, t], state[DOWN, t], state[DIAGONAL, t] = 0, -np.inf, np.inf, 1
        for t in range(size):
            row = book[ROW, t] = p + t if t < n_p else q + t - n_p
            state[G, t] = y[row] if t < n_p else -y[row]
            state[DIAGONAL, t] = F(1) if rbf else Z[-1, row]
            box[LOW, t] = -C * weights[row] if n_classes == 1 or t >= n_p else 0.0
            box[HIGH, t] = C * weights[row] if t < n_p else 0.0
            _place(state, box, t, np.float64(0), epsilon)

        slot_i = slot_j = np.int64(0)
        step, origin, converged = F(0), F(0), False
        for _ in range(MAX_ITERATIONS):
            i = j = _descend(state, cache, U(slot_i), U(slot_j), step, padded, origin)
            rise, gap = state[G, i] + state[UP, i], F(0)
            for turn in range(2 if rise > -np.inf else 0):  # fetch row i, choose j, fetch row j
                slot_j = book[SLOT, book[ROW, j]]
                if slot_j < 0:
                    slot_j = _claim_slot(book, book[ROW, j], n_slots, slot_i * turn)
                    kernel_row(Z, book[ROW, j], rbf, np.int64(0), cache, slot_j)
                if n_classes > 2:
                    for t in range(n_p):
                        cache[turn, t] = cache[U(slot_j), U(p + t)]
                    for t in range(size - n_p):
                        cache[turn, U(n_p + t)] = cache[U(slot_j), U(q + t)]
                    slot_j = turn
                if not turn:
                    slot_i = slot_j
                    j, gap = _partner(state, cache, U(slot_i), i, padded)
                    if gap < tol:
                        break
            # From a far origin, i may not have been the steepest: then look again.
            converged = gap < tol and (abs(rise - origin) < 8 * tol or rise == -np.inf)
            if converged:
                break
            step = F(0 if gap < tol else _move(state, box, i, j, cache[slot_i, j], epsilon))
            origin = rise

        bias = _bias(state, box, size, epsilon, any_bias)
        if not (converged and abs(bias) < np.inf):
            return False
        sign = -1.0 if n_classes == 2 else 1.0  # scikit-learn's value is then the second class's
        for t in range(len(values)):
            values[t] = sign * bias
        for s in range(size):
            beta, slot = sign * box[BETA, s], book[SLOT, book[ROW, s]]
            if beta != 0 and slot < 0:
                slot = np.int64(0)
                kernel_row(Z, book[ROW, s], rbf, n, cache, slot)
            for t in range(len(values) if beta else 0):
                values[t] += beta * cache[U(slot), U(n + t)]
        if n_classes > 2:
            _count_votes(values, first, second, totals)
        second += 1
        if second == n_classes:
            first, second = first + 1, first + 2
    return True


@light_kernel
def vote(pairs: Array, totals: Array) -> None:
    """Add every pair of classes' decision values, shaped (n_pairs, n_test), to ``totals``."""
    pair = np.int64(0)
    for first in range(totals.shape[1]):
        for second in range(first + 1, totals.shape[1]):
            _count_votes(pairs[pair], first, second, totals)
            pair += 1

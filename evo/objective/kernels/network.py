"""A multi-layer perceptron's forward pass, backward pass and stochastic updates, in float32.

All parameters are one vector: every layer's weights, then every layer's biases. ``layout`` has
a row for each layer, the input included: its units, and where its weights, biases and units
start. Activations and deltas live in flat buffers with room for one batch. They are shaped
(n_units, n_rows), so that loops are long enough to vectorise in a narrow layer too. The inputs
alone stay row by row, which makes a batch quick to copy.
"""

import numpy as np

from evo.objective.kernels.compile import Array, F, exp_negative, kernel

IDENTITY, LOGISTIC, TANH, RELU, SOFTMAX = range(5)
EPSILON = 2.0**-52  # where scikit-learn clips probabilities
THIN = 4  # for a layer of up to so many units, plain loops are quicker than BLAS
TINY = F(1e-18)  # smaller values become 0, as denormal numbers are very slow


@kernel
def _units(buffer: Array, layout: Array, layer: int, n: int) -> Array:
    start, width = layout[layer, 3] * n, layout[layer, 0]
    return buffer[start : start + n * width].reshape(width, n)


@kernel
def _weights(theta: Array, layout: Array, layer: int) -> Array:
    start, fan_in, fan_out = layout[layer, 1], layout[layer - 1, 0], layout[layer, 0]
    return theta[start : start + fan_in * fan_out].reshape(fan_in, fan_out)


@kernel
def _times(A: Array, B: Array, C: Array) -> None:
    """Write A @ B into C."""
    if min(A.shape) > THIN:
        np.dot(A, B, C)
        return
    for i in range(len(C)):
        for t in range(C.shape[1]):
            C[i, t] = A[i, 0] * B[0, t]
        for k in range(1, len(B)):
            factor = A[i, k]
            for t in range(C.shape[1]):
                C[i, t] += factor * B[k, t]


@kernel
def _times_transposed(A: Array, B: Array, C: Array) -> None:
    """Write A @ B.T into C."""
    if len(B) > THIN:
        np.dot(A, B.T, C)
        return
    for i in range(len(A)):
        for k in range(len(B)):
            total = F(0)
            for t in range(A.shape[1]):
                total += A[i, t] * B[k, t]
            C[i, k] = total


@kernel
def _activate(z: Array, kind: int) -> None:
    if kind == RELU:
        for t in range(len(z)):
            z[t] = F(0) if z[t] < 0 else z[t]
    elif kind == LOGISTIC:
        for t in range(len(z)):
            e = exp_negative(-min(abs(z[t]), F(30)))
            z[t] = (e if z[t] < 0 else F(1)) / (F(1) + e)
    elif kind == TANH:
        for t in range(len(z)):
            e = exp_negative(F(-2) * abs(z[t]))
            z[t] = (e - F(1) if z[t] < 0 else F(1) - e) / (F(1) + e)


@kernel
def _chain(delta: Array, a: Array, kind: int) -> None:
    """Multiply deltas by the activation's slope, written in terms of its output."""
    if kind == RELU:
        for t in range(len(a)):
            delta[t] = F(0) if a[t] == 0 else delta[t]
    elif kind == LOGISTIC:
        for t in range(len(a)):
            delta[t] *= a[t] * (F(1) - a[t])
    elif kind == TANH:
        for t in range(len(a)):
            delta[t] *= F(1) - a[t] * a[t]


@kernel
def forward(theta: Array, layout: Array, hidden: int, X: Array, rows: Array, A: Array) -> Array:
    """Give the output layer's values on ``X[rows]``, before its activation."""
    n = len(rows)
    inputs = A[: n * X.shape[1]].reshape(n, X.shape[1])
    for t in range(n):
        source, target = X[rows[t]], inputs[t]
        for f in range(len(source)):
            target[f] = source[f]
    z = inputs
    for layer in range(1, len(layout)):
        a, z, W = z, _units(A, layout, layer, n), _weights(theta, layout, layer)
        if layer == 1:
            np.dot(W.T, a.T, z)
        else:
            _times(W.T, a, z)
        for u in range(len(z)):
            bias = theta[layout[layer, 2] + u]
            for t in range(n):
                z[u, t] += bias
        if layer < len(layout) - 1:
            _activate(z.reshape(z.size), hidden)
    return z


@kernel
def _output_loss(z: Array, output: int, y: Array, w: Array, rows: Array, delta: Array) -> float:
    """Give the weighted sum of the rows' losses, and write its slope in ``z`` into ``delta``.

    ``z`` is overwritten.
    """
    loss, (width, n) = 0.0, z.shape
    if output == IDENTITY:
        for t in range(n):
            error, weight = z[0, t] - y[rows[t]], w[rows[t]]
            delta[0, t] = error * weight
            loss += 0.5 * weight * error**2
    elif output == LOGISTIC:  # by the wrong class's probability, which stays exact near 0
        for t in range(n):
            delta[0, t] = exp_negative(-min(abs(z[0, t]), F(40)))
        for t in range(n):
            sign, weight, e = 2 * y[rows[t]] - 1, w[rows[t]], np.float64(delta[0, t])
            wrong, right = (e, 1.0) if sign * z[0, t] > 0 else (1.0, e)
            share = 1 / (1 + e)
            delta[0, t] = -sign * weight * wrong * share
            loss -= weight * np.log(max(right * share, EPSILON))
    else:
        top, total = np.empty(n, F), np.zeros(n)
        for u in range(width):
            for t in range(n):
                top[t] = z[u, t] if u == 0 or z[u, t] > top[t] else top[t]
        for u in range(width):
            for t in range(n):
                z[u, t] = exp_negative(max(z[u, t] - top[t], F(-40)))
                total[t] += z[u, t]
        for t in range(n):
            top[t] = w[rows[t]] / total[t]
        for u in range(width):
            for t in range(n):
                delta[u, t] = z[u, t] * top[t]
        for t in range(n):
            target, weight = int(y[rows[t]]), w[rows[t]]
            p = z[target, t] / total[t]
            delta[target, t] = weight * (p - 1)
            loss -= weight * np.log(max(p, EPSILON))
    return loss


@kernel
def backward(theta: Array, grad: Array, rows: Array, net: tuple) -> float:
    """Give the penalised mean loss on some training rows, and write its gradient."""
    layout, hidden, output, alpha, X, y, w, A, D = net
    n, last = len(rows), len(layout) - 1
    z = forward(theta, layout, hidden, X, rows, A)
    loss = _output_loss(z, output, y, w, rows, _units(D, layout, last, n))
    for layer in range(last, 0, -1):
        a, delta = _units(A, layout, layer - 1, n), _units(D, layout, layer, n)
        for u in range(len(delta)):
            total = F(0)
            for t in range(n):
                total += delta[u, t]
            grad[layout[layer, 2] + u] = total
        if layer == 1:
            np.dot(a.reshape(n, len(a)).T, delta.T, _weights(grad, layout, layer))
        else:
            _times_transposed(a, delta, _weights(grad, layout, layer))
            below = _units(D, layout, layer - 1, n)
            _times(_weights(theta, layout, layer), delta, below)
            _chain(below.reshape(a.size), a.reshape(a.size), hidden)
    total_weight = squares = 0.0
    for t in range(n):
        total_weight += w[rows[t]]
    for t in range(layout[1, 2]):
        squares += np.float64(theta[t]) * np.float64(theta[t])
        grad[t] += F(alpha) * theta[t]
    share = F(1 / total_weight)
    for t in range(len(grad)):
        grad[t] *= share
    return (loss + 0.5 * alpha * squares) / total_weight


@kernel
def _flushed(x: np.float32) -> np.float32:
    return F(0) if abs(x) < TINY else x


@kernel
def epoch(
    theta: Array, state: Array, step: int, order: Array, batch: int, rule: tuple, net: tuple
) -> float:
    """Pass once over the rows in ``order``, after ``step`` updates, and give the mean loss.

    ``state`` holds the gradient and two moments. Adam is from Kingma and Ba, "Adam: a method
    for stochastic optimization" (2015).
    """
    adam, nesterov, rate, beta1, beta2, epsilon = rule
    grad, m, v = state[0], state[1], state[2]
    b1, b2, c1, c2, eps = F(beta1), F(beta2), F(1 - beta1), F(1 - beta2), F(epsilon)
    loss = 0.0
    for start in range(0, len(order), batch):
        rows = order[start : start + batch]
        loss += backward(theta, grad, rows, net) * len(rows)
        step += 1
        if adam:
            eta = F(rate * np.sqrt(1 - beta2**step) / (1 - beta1**step))
            for t in range(len(theta)):
                g = _flushed(grad[t])
                m[t] = _flushed(b1 * m[t] + c1 * g)
                v[t] = max(b2 * v[t] + c2 * g * g, TINY * TINY)
                theta[t] = _flushed(theta[t] - eta * m[t] / (np.sqrt(v[t]) + eps))
        else:
            for t in range(len(theta)):
                m[t] = _flushed(b1 * m[t] - F(rate) * grad[t])
                theta[t] = _flushed(
                    theta[t] + (b1 * m[t] - F(rate) * grad[t] if nesterov else m[t])
                )
    return loss / len(order)

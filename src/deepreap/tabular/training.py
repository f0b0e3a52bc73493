"""The compiled training loop of a network with one hidden ReLU layer and a sigmoid output.

All weights lie in one float32 vector: the hidden layer as a (units, inputs + 1) matrix whose
last column is the bias, then the output weights, then the output bias. Rows of `x` end in a 1.
"""

import math

import numba
import numpy as np

OPTIMISERS = ("sgd", "adam", "rprop", "adamax")
PATIENCE = 10
LEAST_GAIN = 1e-4

f32 = np.float32
# Sums may be reordered, but NaN keeps its meaning: it is how divergence shows.
_compiled = numba.njit(
    nogil=True, cache=True, fastmath={"reassoc", "contract"}, error_model="numpy"
)
# Hidden activations per block of rows: few enough to stay in the processor's cache.
_BLOCK = 100_000


@_compiled
def gradient(
    x: np.ndarray, y: np.ndarray, weights: np.ndarray, decay: float, out: np.ndarray
) -> float:
    """Write the gradient of mean cross-entropy + decay/2 |w|² to `out`; return the summed entropy.

    With M the 0/1 matrix of active units and e the errors, one product G = Mᵀ (e x) gives both
    layers' gradients: G scaled by the output weights, and the row sums of G * hidden weights.
    """
    rows, inputs = x.shape
    units = (len(weights) - 1) // (inputs + 1)
    size = inputs * units
    hidden, output = weights[:size].reshape(units, inputs), weights[size:-1]
    blocks = -(-rows // max(32, _BLOCK // units))
    block = -(-rows // blocks)
    # Flat, since long loops vectorise better than one short loop for each row.
    flat, logits = np.empty(block * units, f32), np.empty(block, f32)
    scaled, product = np.empty((block, inputs), f32), np.empty(size, f32)
    total, output_slope = out[:size], out[size:-1]
    loss, out[-1] = 0.0, 0
    for start in range(0, rows, block):
        count = min(block, rows - start)
        # BLAS is much faster with a row for each unit than with one for each example.
        activity = flat[: units * count].reshape(units, count)
        np.dot(hidden, x[start : start + count].T, activity)
        for k in range(count * units):
            flat[k] = f32(0.5) * (flat[k] + abs(flat[k]))
        np.dot(output, activity, logits[:count])
        for k in range(count * units):
            flat[k] = f32(1) if flat[k] > f32(0) else f32(0)
        for row in range(count):
            logit = logits[row] + weights[-1]
            tail = math.exp(-abs(logit))
            loss += max(logit, f32(0)) - logit * y[start + row] + math.log(f32(1) + tail)
            error = ((f32(1) if logit > 0 else tail) / (f32(1) + tail) - y[start + row]) / f32(rows)
            out[-1] += error
            example = x[start + row]
            for column in range(inputs):
                scaled[row, column] = error * example[column]
        np.dot(activity, scaled[:count], (product if start else total).reshape(units, inputs))
        for k in range(size if start else 0):
            total[k] += product[k]
    hidden_slope = total.reshape(units, inputs)
    for unit in range(units):
        outgoing = output[unit]
        summed = f32(decay) * outgoing
        for column in range(inputs):
            summed += hidden_slope[unit, column] * hidden[unit, column]
        output_slope[unit] = summed
        for column in range(inputs):
            hidden_slope[unit, column] = (
                outgoing * hidden_slope[unit, column] + f32(decay) * hidden[unit, column]
            )
        # A bias does not decay.
        hidden_slope[unit, -1] -= f32(decay) * hidden[unit, -1]
    return loss


@_compiled
def _flushed(value: np.float32) -> np.float32:
    # Dead units decay into denormal numbers, which are many times slower to compute with.
    return f32(0) if abs(value) < f32(1e-18) else value


@_compiled
def update(
    optimiser: int,
    weights: np.ndarray,
    slope: np.ndarray,
    state: np.ndarray,
    rate: float,
    step: int,
) -> None:
    """One step, counted from 1. `state` starts as zeros of shape (2, weights).

    SGD, Adam and Adamax follow Keras's defaults. RProp is iRprop- (Igel and Hüsken, 2000).
    """
    first, second = state[0], state[1]
    if optimiser == 0:
        for k in range(len(weights)):
            weights[k] -= f32(rate) * slope[k]
    elif optimiser == 2:
        for k in range(len(weights)):
            turn = first[k] * slope[k]
            size = f32(rate) if step == 1 else second[k]
            size *= f32(1.2) if turn > 0 else f32(0.5) if turn < 0 else f32(1)
            second[k] = min(max(size, f32(1e-6)), f32(50))
            first[k] = f32(0) if turn < 0 else f32(slope[k] > 0) - f32(slope[k] < 0)
            weights[k] -= second[k] * first[k]
    else:
        is_adam = optimiser == 1
        size = f32(rate / (1 - 0.9**step) * (math.sqrt(1 - 0.999**step) if is_adam else 1))
        for k in range(len(weights)):
            value = _flushed(slope[k])
            first[k] = _flushed(first[k] + f32(0.1) * (value - first[k]))
            if is_adam:
                second[k] += f32(0.001) * (value * value - second[k])
                spread = np.sqrt(second[k])
            else:
                spread = second[k] = max(f32(0.999) * second[k], abs(value))
            weights[k] = _flushed(weights[k] - size * first[k] / (spread + f32(1e-7)))


@_compiled
def train(
    x: np.ndarray,
    y: np.ndarray,
    weights: np.ndarray,
    optimiser: int,
    rate: float,
    decay: float,
    epochs: int,
    batches: int,
    stop_after: int,
    seed: int,
) -> np.ndarray:
    """Train `weights` in place, shuffling `x` and `y` in place; return each epoch's mean loss.

    After epoch `stop_after`, training ends once the training loss has gone PATIENCE epochs
    without falling by LEAST_GAIN. It also ends when the loss is no longer finite.
    """
    np.random.seed(seed)  # noqa: NPY002 (Numba keeps this state per thread.)
    rows = len(x)
    slope, state = np.empty(len(weights), f32), np.zeros((2, len(weights)), f32)
    losses = np.empty(epochs)
    best, flat = np.inf, 0
    for epoch in range(epochs):
        for row in range(1, rows if batches > 1 else 0):
            other = int(np.random.random() * (row + 1))  # noqa: NPY002
            y[row], y[other] = y[other], y[row]
            here, there = x[row], x[other]
            for column in range(len(here)):
                here[column], there[column] = there[column], here[column]
        loss = 0.0
        for batch in range(batches):
            start, end = rows * batch // batches, rows * (batch + 1) // batches
            loss += gradient(x[start:end], y[start:end], weights, decay, slope) / rows
            update(optimiser, weights, slope, state, rate, epoch * batches + batch + 1)
        losses[epoch] = loss
        flat = 0 if loss < best - LEAST_GAIN or epoch < stop_after else flat + 1
        best = min(best, loss)
        if flat >= PATIENCE or not math.isfinite(loss):
            return losses[: epoch + 1]
    return losses

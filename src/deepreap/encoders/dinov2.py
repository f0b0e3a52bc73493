"""DINOv2 (Oquab et al., 2023) in backend-neutral Keras, for one picture and a list of its patches.

A transformer needs no full grid, so the black patches around a retina are never computed. That
is why this is not keras-hub's model, against which it is tested.
"""

from typing import Any

import cv2
import keras
import numpy as np
from keras import ops
from safetensors.numpy import load_file

from deepreap.backbones import Backbone

_HEAD_WIDTH = 64
Tensors = dict[str, np.ndarray]


def _apply(layer: keras.Layer, x: Any, *weights: np.ndarray) -> Any:
    y = layer(x)
    layer.set_weights(weights)
    return y


def _dense(x: Any, tensors: Tensors, name: str, scale: Any = 1) -> Any:
    """A constant factor on the outputs is folded into the weights."""
    kernel, bias = tensors[f"{name}.weight"].T, tensors[f"{name}.bias"]
    return _apply(keras.layers.Dense(len(bias)), x, kernel * scale, bias * scale)


def _norm(x: Any, tensors: Tensors, name: str) -> Any:
    layer = keras.layers.LayerNormalization(epsilon=1e-6)
    return _apply(layer, x, tensors[f"{name}.weight"], tensors[f"{name}.bias"])


def _block(x: Any, tensors: Tensors, name: str) -> Any:
    width = x.shape[-1]
    normed = _norm(x, tensors, f"{name}.norm1")

    def heads(part: str, scale: float = 1) -> Any:
        projected = _dense(normed, tensors, f"{name}.attention.attention.{part}", scale)
        return ops.transpose(
            ops.reshape(projected, (1, -1, width // _HEAD_WIDTH, _HEAD_WIDTH)), (0, 2, 1, 3)
        )

    affinity = ops.matmul(
        heads("query", _HEAD_WIDTH**-0.5), ops.transpose(heads("key"), (0, 1, 3, 2))
    )
    attended = ops.transpose(ops.matmul(ops.softmax(affinity), heads("value")), (0, 2, 1, 3))
    attended = ops.reshape(attended, (1, -1, width))
    x += _dense(
        attended, tensors, f"{name}.attention.output.dense", tensors[f"{name}.layer_scale1.lambda1"]
    )
    hidden = _dense(_norm(x, tensors, f"{name}.norm2"), tensors, f"{name}.mlp.fc1")
    hidden = ops.gelu(hidden, approximate=False)
    return x + _dense(hidden, tensors, f"{name}.mlp.fc2", tensors[f"{name}.layer_scale2.lambda1"])


def _positions(tensors: Tensors, grid: int) -> np.ndarray:
    """The class token, then each patch's position, resized from the grid of the pretraining."""
    positions = tensors["embeddings.position_embeddings"][0]
    side = round((len(positions) - 1) ** 0.5)
    planes = positions[1:].T.reshape(-1, side, side)
    resized = [
        cv2.resize(plane, (grid, grid), interpolation=cv2.INTER_CUBIC).ravel() for plane in planes
    ]
    return np.vstack([positions[0] + tensors["embeddings.cls_token"][0], np.transpose(resized)])


def dinov2(backbone: Backbone, file: str, size: int) -> keras.Model:
    """Inputs: pixels from 0 to 255, and token numbers (0 is the class token, then row by row).

    Outputs: those tokens after each of the blocks that are pooled.
    """
    tensors, depths = load_file(file), backbone.pooled_blocks
    pixels = keras.Input((size, size, 3), 1, name="pixels")
    tokens = keras.Input((None,), 1, "int32", name="tokens")
    name = "embeddings.patch_embeddings.projection"
    kernel = tensors[f"{name}.weight"].transpose(2, 3, 1, 0) / np.array(backbone.spread)[:, None]
    bias = tensors[f"{name}.bias"] - np.einsum("hwco,c->o", kernel, np.array(backbone.mean))
    patch, width = len(kernel), len(bias)
    x = _apply(keras.layers.Conv2D(width, patch, patch), pixels, kernel, bias)
    x = ops.pad(ops.reshape(x, (-1, width)), ((1, 0), (0, 0))) + _positions(tensors, size // patch)
    x = ops.take(x, tokens, axis=0)
    outputs = []
    for depth in range(1, max(depths) + 1):
        x = _block(x, tensors, f"encoder.layer.{depth - 1}")
        if depth in depths:
            outputs.append(x)
    return keras.Model({"pixels": pixels, "tokens": tokens}, outputs)

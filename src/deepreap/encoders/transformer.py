"""DINOv2 (Oquab et al., 2023) and the plain ViT in backend-neutral Keras, for one picture.

A transformer needs no full grid, so the black patches around a retina are never computed. That
is why this is not keras-hub's model, against which it is tested.
"""

from typing import Any

import cv2
import keras
import numpy as np
from keras import ops
from PIL import Image
from safetensors.numpy import load_file

from deepreap.backbones import Backbone

Tensors = dict[str, np.ndarray]
# A layer's kernel, as (inputs, outputs), and its bias.
Linear = tuple[np.ndarray, np.ndarray]
# A ViT's names for the parts that DINOv2 has too.
_VIT_NAMES = {
    "layernorm_before": "norm1",
    "layernorm_after": "norm2",
    "intermediate.dense": "mlp.fc1",
    "attention.output.dense": "attention.projection",
    "output.dense": "mlp.fc2",
}


def _read(file: str) -> Tensors:
    tensors = {}
    for name, tensor in load_file(file).items():
        # A classifier keeps its backbone under the name of its type.
        kind, _, rest = name.partition(".")
        name = rest if kind.startswith(("vit", "dinov2")) else name
        for theirs, ours in _VIT_NAMES.items():
            name = name.replace(theirs, ours)
        tensors[name] = tensor.astype(np.float32, copy=False)
    return tensors


def _apply(layer: keras.Layer, x: Any, *weights: np.ndarray) -> Any:
    y = layer(x)
    layer.set_weights(weights)
    return y


def _dense(x: Any, kernel: np.ndarray, bias: np.ndarray) -> Any:
    return _apply(keras.layers.Dense(len(bias)), x, kernel, bias)


class _Block:
    """Constant factors, and the norms' scales and shifts, are folded into the layers beside them."""

    def __init__(self, backbone: Backbone, tensors: Tensors, number: int) -> None:
        prefix, self.backbone = f"encoder.layer.{number}.", backbone
        self.tensors = {
            n.removeprefix(prefix): t for n, t in tensors.items() if n.startswith(prefix)
        }

    def linear(self, name: str, norm: str | None = None, scale: Any = 1) -> Linear:
        kernel = self.tensors[f"{name}.weight"].T
        bias = self.tensors.get(f"{name}.bias", np.zeros(kernel.shape[1]))
        if norm:
            bias = bias + self.tensors[f"{norm}.bias"] @ kernel
            kernel = self.tensors[f"{norm}.weight"][:, None] * kernel
        return kernel * scale, bias * scale

    def normed(self, x: Any) -> Any:
        # In this very form, OpenVINO makes one step of it.
        centred = x - ops.mean(x, -1, keepdims=True)
        variance = ops.mean(ops.power(centred, 2.0), -1, keepdims=True)
        return centred / ops.sqrt(variance + self.backbone.norm_epsilon)

    def attention(self, x: Any) -> Any:
        width, head_width = x.shape[-1], self.backbone.head_width

        def heads(part: str, scale: float = 1) -> Any:
            projected = _dense(x, *self.linear(f"attention.attention.{part}", "norm1", scale))
            return ops.reshape(projected, (1, -1, width // head_width, head_width))

        queries = ops.transpose(heads("query", head_width**-0.5), (0, 2, 1, 3))
        affinity = ops.matmul(queries, ops.transpose(heads("key"), (0, 2, 3, 1)))
        attended = ops.matmul(ops.softmax(affinity), ops.transpose(heads("value"), (0, 2, 1, 3)))
        attended = ops.reshape(ops.transpose(attended, (0, 2, 1, 3)), (1, -1, width))
        scale = self.tensors.get("layer_scale1.lambda1", 1)
        return _dense(attended, *self.linear("attention.projection", scale=scale))

    def feed_forward(self, x: Any) -> Any:
        scale = self.tensors.get("layer_scale2.lambda1", 1)
        if "mlp.fc1.weight" in self.tensors:
            hidden = ops.gelu(_dense(x, *self.linear("mlp.fc1", "norm2")), approximate=False)
            return _dense(hidden, *self.linear("mlp.fc2", scale=scale))
        # The largest DINOv2 has gated units, whose two halves are stored as one layer.
        halves = (np.split(each, 2, -1) for each in self.linear("mlp.weights_in", "norm2"))
        gates, values = (_dense(x, *half) for half in zip(*halves, strict=True))
        return _dense(ops.silu(gates) * values, *self.linear("mlp.weights_out", scale=scale))

    def __call__(self, x: Any) -> Any:
        x += self.attention(self.normed(x))
        return x + self.feed_forward(self.normed(x))


def _positions(backbone: Backbone, tensors: Tensors, grid: int) -> np.ndarray:
    """The class token, any registers, and each patch's position, resized from the pretraining's grid."""
    positions = tensors["embeddings.position_embeddings"][0]
    side = round((len(positions) - 1) ** 0.5)

    def resized(plane: np.ndarray) -> np.ndarray:
        # The reference smooths before it shrinks, as Pillow does, only in a model with registers.
        if backbone.registers:
            return np.asarray(Image.fromarray(plane).resize((grid, grid), Image.Resampling.BICUBIC))
        return cv2.resize(plane, (grid, grid), interpolation=cv2.INTER_CUBIC)

    planes = [resized(plane).ravel() for plane in positions[1:].T.reshape(-1, side, side)]
    registers = tensors["embeddings.register_tokens"][0] if backbone.registers else positions[:0]
    class_token = positions[0] + tensors["embeddings.cls_token"][0]
    return np.vstack([class_token, registers, np.transpose(planes)])


def _embedded(backbone: Backbone, tensors: Tensors, pixels: Any, numbers: Any) -> Any:
    name = "embeddings.patch_embeddings.projection"
    kernel = tensors[f"{name}.weight"].transpose(2, 3, 1, 0) / np.array(backbone.spread)[:, None]
    bias = tensors[f"{name}.bias"] - np.einsum("hwco,c->o", kernel, np.array(backbone.mean))
    patch, width = len(kernel), len(bias)
    x = _apply(keras.layers.Conv2D(width, patch, patch), pixels, kernel, bias)
    x = ops.pad(ops.reshape(x, (-1, width)), ((1 + backbone.registers, 0), (0, 0)))
    return ops.take(x + _positions(backbone, tensors, pixels.shape[1] // patch), numbers, axis=0)


def transformer(backbone: Backbone, file: str, size: int) -> keras.Model:
    """Inputs: pixels from 0 to 255, and the numbers of the tokens to compute.

    Those count the class token, any registers, and then the patches row by row. Outputs: the
    tokens after each of the blocks that are pooled.
    """
    pixels = keras.Input((size, size, 3), 1, name="pixels")
    tokens = keras.Input((None,), 1, "int32", name="tokens")
    tensors, outputs = _read(file), []
    x = _embedded(backbone, tensors, pixels, tokens)
    for depth in range(1, max(backbone.pooled_blocks) + 1):
        x = _Block(backbone, tensors, depth - 1)(x)
        if depth in backbone.pooled_blocks:
            outputs.append(x)
    return keras.Model({"pixels": pixels, "tokens": tokens}, outputs)

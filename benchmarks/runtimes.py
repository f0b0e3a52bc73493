"""The transformers library's DINOv2 in PyTorch and in ONNX Runtime, each in several forms."""

import copy
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnxruntime.transformers.optimizer import optimize_model
from transformers import Dinov2Model

from deepreap.encoders.engines import has_sixteen_bits

# Takes scaled pixels, as (pictures, colours, rows, columns). It uses one core.
Form = Callable[[np.ndarray], Any]


def _model(folder: Path, blocks: int, size: int, attention: str) -> Any:
    torch.set_num_threads(1)
    model = Dinov2Model.from_pretrained(
        folder, num_hidden_layers=blocks, attn_implementation=attention
    )
    # Resized once here, and not in every call.
    tokens = torch.zeros(1, (size // 14) ** 2 + 1, model.config.hidden_size)
    positions = model.embeddings.interpolate_pos_encoding(tokens, size, size)
    model.embeddings.position_embeddings = torch.nn.Parameter(positions)
    return model.eval().requires_grad_(False)


def _in_torch(model: Any, kind: torch.dtype, is_compiled: bool) -> Form:
    model = copy.deepcopy(model).to(kind)
    if is_compiled:
        model = torch.compile(model, dynamic=False, options={"freezing": True})

    def run(pixels: np.ndarray) -> Any:
        with torch.no_grad():
            return model(torch.from_numpy(pixels).to(kind))

    return run


def torch_forms(folder: Path, blocks: int, example: np.ndarray) -> dict[str, Form]:
    kind = torch.bfloat16 if has_sixteen_bits() else torch.float32
    forms = {}
    for attention in ("sdpa", "eager"):
        model = _model(folder, blocks, example.shape[-1], attention)
        forms[f"{kind}, {attention}"] = _in_torch(model, kind, False)
        forms[f"{kind}, {attention}, compiled"] = _in_torch(model, kind, True)
    return forms


def _in_onnx(file: str) -> Form:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(file, options)
    return lambda pixels: session.run(None, {"pixel_values": pixels})


def onnx_forms(folder: Path, blocks: int, example: np.ndarray) -> dict[str, Form]:
    model = _model(folder, blocks, example.shape[-1], "eager")
    with TemporaryDirectory() as scratch:
        plain, fused = f"{scratch}/plain.onnx", f"{scratch}/fused.onnx"
        torch.onnx.export(
            model, (torch.from_numpy(example),), plain, external_data=False, verbose=False
        )
        heads, width = model.config.num_attention_heads, model.config.hidden_size
        optimize_model(plain, "vit", heads, width).save_model_to_file(fused)
        return {"as exported": _in_onnx(plain), "through its optimiser": _in_onnx(fused)}

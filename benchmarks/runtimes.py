"""The transformers library's DINOv2 in PyTorch and in ONNX Runtime, as peers for `embedding`."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnxruntime
import torch
from transformers import Dinov2Model


def _in_batches(run: Callable[[np.ndarray], Any]) -> Callable[[np.ndarray, int], Any]:
    return lambda pixels, size: [
        run(np.ascontiguousarray(batch.transpose(0, 3, 1, 2)))
        for batch in np.split(pixels, range(size, len(pixels), size))
    ]


def torch_and_onnx(folder: Path, blocks: int, cores: int) -> list[Callable[[np.ndarray, int], Any]]:
    torch.set_num_threads(cores)
    torch.set_grad_enabled(False)
    model = Dinov2Model.from_pretrained(folder, num_hidden_layers=blocks).eval()
    # Resized once here, and not in every call.
    positions = model.embeddings.interpolate_pos_encoding(torch.zeros(1, 257, 384), 224, 224)
    model.embeddings.position_embeddings = torch.nn.Parameter(positions)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = cores
    with TemporaryDirectory() as scratch:
        file = f"{scratch}/model.onnx"
        example, shapes = torch.zeros(2, 3, 224, 224), [{0: "batch"}]
        torch.onnx.export(
            model, (example,), file, dynamic_shapes=shapes, external_data=False, verbose=False
        )
        session = onnxruntime.InferenceSession(file, options)
    return [
        _in_batches(lambda batch: model(torch.from_numpy(batch))),
        _in_batches(lambda batch: session.run(None, {"pixel_values": batch})),
    ]

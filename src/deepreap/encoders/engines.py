"""Make a backbone ready to run: compiled for this processor, or on a GPU."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from deepreap.encoders.devices import configure
from deepreap.encoders.export import exported, import_openvino, keras_backbone
from deepreap.encoders.weights import Weights

# Takes its inputs and gives its outputs, each for a batch of one. Several threads may call it at once.
Network = Callable[..., list[np.ndarray]]


def has_sixteen_bits() -> bool:
    """Whether the processor is built for bfloat16. On any other it would be slower than 32 bits."""
    return "BF16" in import_openvino().Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def on_processor(
    weights: Weights, size: int, cache_dir: str | Path, threads: int, sixteen_bits: bool
) -> Network:
    settings = {
        "NUM_STREAMS": threads,
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_CPU_PINNING": False,
        "INFERENCE_PRECISION_HINT": "bf16" if sixteen_bits and has_sixteen_bits() else "f32",
    }
    core, local = import_openvino().Core(), threading.local()
    compiled = core.compile_model(exported(weights, size, cache_dir), "CPU", settings)

    def run(*inputs: np.ndarray) -> list[np.ndarray]:
        if not hasattr(local, "request"):
            local.request = compiled.create_infer_request()
        return list(local.request.infer(list(inputs)).values())

    return run


def on_gpu(weights: Weights, size: int, threads: int) -> Network:
    configure(threads, gpu=True)
    import tensorflow as tf

    # The cache is shared with runs on the processor, so the card must not round its products.
    tf.config.experimental.enable_tensor_float_32_execution(False)
    model = keras_backbone(weights.record(), weights.file, size)

    def run(*inputs: Any) -> list[Any]:
        return tf.nest.flatten(model(tf.nest.pack_sequence_as(model.input, inputs)))

    signature = [tf.TensorSpec(each.shape, each.dtype) for each in model.inputs]
    graph = tf.function(run, input_signature=signature).get_concrete_function()
    return lambda *inputs: [each.numpy() for each in graph(*map(tf.constant, inputs))]

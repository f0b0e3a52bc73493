"""The paper's three convolutional backbones in Keras. Each takes pixels from 0 to 255."""

from pathlib import Path

import keras
import numpy as np
from safetensors.numpy import load_file

from deepreap.backbones import BACKBONES


def _in_creation_order(model: keras.Model, kind: type) -> list[keras.Layer]:
    """Keras numbers the layers that it names: conv2d, conv2d_1, ... conv2d_10."""
    layers = [layer for layer in model.layers if isinstance(layer, kind)]
    return sorted(layers, key=lambda layer: (len(layer.name), layer.name))


def _load_inception(model: keras.Model, file: str) -> None:
    tensors = load_file(file)
    units = [name.removesuffix(".conv.weight") for name in tensors if name.endswith(".conv.weight")]
    # Keras builds them in alphabetical order, except that a 5×5 branch comes before the 3×3 one.
    units = sorted(
        (u for u in units if not u.startswith("Aux")), key=lambda u: u.replace("5x5", "2x2")
    )
    convolutions = _in_creation_order(model, keras.layers.Conv2D)
    norms = _in_creation_order(model, keras.layers.BatchNormalization)
    for unit, convolution, norm in zip(units, convolutions, norms, strict=True):
        convolution.set_weights([tensors[f"{unit}.conv.weight"].transpose(2, 3, 1, 0)])
        norm.set_weights(
            [tensors[f"{unit}.bn.{part}"] for part in ("bias", "running_mean", "running_var")]
        )


def convolutional_backbone(name: str, file: str | None, size: int) -> keras.Model:
    """Without a `file`, the weights are random."""
    pixels = keras.Input((size, size, 3))
    mean, spread = np.array(BACKBONES[name].mean), np.array(BACKBONES[name].spread)
    scaled = keras.layers.Rescaling((1 / spread).tolist(), (-mean / spread).tolist())(pixels)
    if name == "resnet50":
        if file is None:
            return keras.applications.ResNet50(include_top=False, weights=None, input_tensor=scaled)
        import keras_hub

        nested = keras_hub.models.ResNetBackbone.from_preset(str(Path(file).parent))
        # As a plain Keras model, it can be loaded again without keras-hub.
        return keras.Model(pixels, keras.Model(nested.input, nested.output)(scaled))
    if name == "resnet50_v2":
        return keras.applications.ResNet50V2(include_top=False, weights=file, input_tensor=scaled)
    model = keras.applications.InceptionV3(include_top=False, weights=None, input_tensor=scaled)
    if file is not None:
        _load_inception(model, file)
    return model

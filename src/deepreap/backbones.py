"""One record for each built-in network. `encoders/own_backbones.py` makes those of other networks."""

from dataclasses import dataclass
from pathlib import Path

# Of pixels from 0 to 255: the mean and the spread of each colour that a network expects.
IMAGENET_MEAN, IMAGENET_SPREAD = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)
MIDDLE = (127.5, 127.5, 127.5)
CONFIG, PREPROCESSING, ONNX = "config.json", "preprocessor_config.json", ".onnx"


@dataclass(frozen=True)
class HubSource:
    repository: str
    revision: str
    file: str = "model.safetensors"


@dataclass(frozen=True)
class UrlSource:
    folder: str
    file: str
    md5: str


@dataclass(frozen=True)
class Backbone:
    name: str
    # None for a network on the user's own disk.
    source: HubSource | UrlSource | None
    mean: tuple[float, float, float]
    spread: tuple[float, float, float]
    # The side of a transformer's patches, in pixels. A convolutional network has none.
    patch: int | None = None
    # What the frozen learner pools: a transformer's blocks, or a convolutional network's layers.
    # A DINOv2 has 12 blocks. The last ones add nothing on retinas, and are never run.
    pooled_blocks: tuple[int, ...] = ()
    pooled_layers: tuple[str, ...] = ()
    # More of a transformer. Registers are tokens that, like the class token, stand for no patch.
    head_width: int = 64
    registers: int = 0
    norm_epsilon: float = 1e-6


def own_folder(backbone: str) -> Path | None:
    """The folder of a backbone that is named by its path."""
    if backbone in BACKBONES or not (path := Path(backbone)).exists():
        return None
    return path if path.is_dir() else path.parent


_RECORDS = (
    Backbone(
        "dinov2_small",
        HubSource("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"),
        IMAGENET_MEAN,
        IMAGENET_SPREAD,
        patch=14,
        pooled_blocks=(6, 8),
    ),
    Backbone(
        "dinov2_base",
        HubSource("facebook/dinov2-base", "f9e44c814b77203eaa57a6bdbbd535f21ede1415"),
        IMAGENET_MEAN,
        IMAGENET_SPREAD,
        patch=14,
        pooled_blocks=(6, 8, 10),
    ),
    Backbone(
        "inception_v3",
        HubSource("timm/inception_v3.tv_in1k", "393d84cc85c467d8fbc0dc81a65c04e87a32572c"),
        MIDDLE,
        MIDDLE,
        pooled_layers=("mixed0", "mixed2", "mixed3", "mixed5", "mixed7"),
    ),
    Backbone(
        "resnet50",
        HubSource("timm/resnet50.a1_in1k", "767268603ca0cb0bfe326fa87277f19c419566ef"),
        IMAGENET_MEAN,
        IMAGENET_SPREAD,
    ),
    # Keras serves these weights itself, and they are not on Hugging Face.
    Backbone(
        "resnet50_v2",
        UrlSource(
            "https://storage.googleapis.com/tensorflow/keras-applications/resnet",
            "resnet50v2_weights_tf_dim_ordering_tf_kernels_notop.h5",
            "fac2f116257151a9d068a22e544a4917",
        ),
        MIDDLE,
        MIDDLE,
    ),
)
BACKBONES = {backbone.name: backbone for backbone in _RECORDS}
CAN_BE_FROZEN = tuple(each.name for each in _RECORDS if each.pooled_blocks or each.pooled_layers)
CAN_BE_FINETUNED = tuple(each.name for each in _RECORDS if each.patch is None)

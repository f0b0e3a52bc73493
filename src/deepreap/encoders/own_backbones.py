"""The record of any network, from the files that Hugging Face's libraries keep beside its weights."""

from pathlib import Path
from typing import Any

import numpy as np

from deepreap.backbones import (
    BACKBONES,
    CONFIG,
    IMAGENET_MEAN,
    IMAGENET_SPREAD,
    MIDDLE,
    ONNX,
    PREPROCESSING,
    Backbone,
    HubSource,
)
from deepreap.errors import UserError
from deepreap.io.files import read_json

_TRANSFORMERS = ("dinov2", "dinov2_with_registers", "vit")


def _colours(folder: Path, kind: str | None) -> tuple[Any, Any]:
    """The mean and the spread of each colour, for pixels from 0 to 255."""
    if not (folder / PREPROCESSING).exists():
        # What the transformers library assumes for each type.
        return (MIDDLE, MIDDLE) if kind == "vit" else (IMAGENET_MEAN, IMAGENET_SPREAD)
    given = read_json(folder / PREPROCESSING)
    unit = np.ones(3) / (
        given.get("rescale_factor", 1 / 255) if given.get("do_rescale", True) else 1
    )
    mean, spread = 0, 1
    if given.get("do_normalize", True):
        mean, spread = given["image_mean"], given["image_std"]
    return tuple((unit * mean).tolist()), tuple((unit * spread).tolist())


def _transformer(config: dict[str, Any]) -> dict[str, Any]:
    kind, activation = config.get("model_type"), config.get("hidden_act", "gelu")
    if kind not in _TRANSFORMERS or activation != "gelu":
        raise UserError(
            f"The backbone is of the type {kind!r}, with {activation}. A DINOv2 or a plain ViT "
            "loads from its weights. Export any other network to ONNX, and name that file."
        )
    depth = config["num_hidden_layers"]
    return {
        "patch": int(config["patch_size"]),
        # The same shares of the depth as served best in DINOv2-small.
        "pooled_blocks": tuple(sorted({max(1, depth // 2), max(1, 2 * depth // 3)})),
        "head_width": config["hidden_size"] // config["num_attention_heads"],
        "registers": config.get("num_register_tokens", 0),
        "norm_epsilon": config["layer_norm_eps"],
    }


def backbone_record(name: str, file: str) -> Backbone:
    """`name` and `file` are as `find_weights` gives them."""
    if name in BACKBONES:
        return BACKBONES[name]
    folder, source = Path(file).parent, HubSource(*name.split("@")) if "/" in name else None
    try:
        if file.lower().endswith(ONNX):
            return Backbone(name, source, *_colours(folder, None))
        details = _transformer(config := read_json(folder / CONFIG))
        return Backbone(name, source, *_colours(folder, config["model_type"]), **details)
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(
            f"The backbone in {folder} needs a {CONFIG} as the transformers library writes it, and "
            f"so does any {PREPROCESSING} ({type(error).__name__}: {error})."
        ) from None

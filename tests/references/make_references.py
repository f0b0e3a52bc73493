"""Record what the backbones' own libraries give for one drawn picture.

PyTorch is too large to be a dependency of the tests, so they compare with these records. Run this
with the extra `runtimes` installed, from the clone's root. InceptionV3's record also needs timm.

    PYTHONPATH=src:tests python tests/references/make_references.py [inception_v3]
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from conftest import write_small_dinov2

from deepreap.backbones import BACKBONES

RECORDS = Path(__file__).with_name("backbones.json")
# A small one with random weights stands in for the largest DINOv2, whose units are gated.
GATED = "gated"
TRANSFORMERS = [
    ("dinov2_small", 224),
    ("dinov2_small", 112),
    ("dinov2_base", 224),
    ("facebook/dinov2-with-registers-small", 224),
    ("google/vit-base-patch16-224", 224),
    ("google/vit-base-patch16-224", 448),
    (GATED, 112),
]


def picture(size):
    """Waves of colour on a disc, on black."""
    rows, columns = np.mgrid[:size, :size] + 0.5
    waves = [np.sin(rows / period) * np.cos(columns / (period + 4)) for period in (3, 7, 17)]
    on_disc = np.hypot(rows - size / 2, columns - size / 2) < size / 2
    return ((150 + 100 * np.dstack(waves)) * on_disc[..., None]).astype(np.uint8)


def patches_on_the_disc(size, patch):
    middles = np.arange(patch / 2, size, patch) - size / 2
    return np.flatnonzero(np.hypot(middles[:, None], middles) <= size / 2 - 2)


def sample(values):
    """Forty values, spread over all places and channels."""
    flat = np.ravel(values)
    return flat[np.linspace(0, len(flat) - 1, 40).astype(int)].astype(float).round(4).tolist()


def transformer(name, size):
    import torch
    from huggingface_hub import hf_hub_download
    from transformers import AutoModel

    if name == GATED:
        with TemporaryDirectory() as scratch:
            write_small_dinov2(Path(scratch, GATED), is_gated=True)
            model, repository = (
                AutoModel.from_pretrained(Path(scratch, GATED)),
                "facebook/dinov2-small",
            )
    else:
        repository = BACKBONES[name].source.repository if name in BACKBONES else name
        model = AutoModel.from_pretrained(repository)
    scaling = json.loads(Path(hf_hub_download(repository, "preprocessor_config.json")).read_text())
    pixels = (picture(size) / 255 - scaling["image_mean"]) / scaling["image_std"]
    options = {"interpolate_pos_encoding": True} if model.config.model_type == "vit" else {}
    tokens = model.embeddings(torch.tensor(pixels).float().permute(2, 0, 1)[None], **options)
    fixed = 1 + getattr(model.config, "num_register_tokens", 0)
    cells = patches_on_the_disc(size, model.config.patch_size)
    tokens, found = tokens[:, np.r_[:fixed, cells + fixed]], []
    blocks = model.layers if hasattr(model, "layers") else model.encoder.layer
    for depth, block in enumerate(blocks, 1):
        tokens = block(tokens)
        if depth in (BACKBONES[name].pooled_blocks if name in BACKBONES else (6, 8)):
            normed = torch.nn.functional.layer_norm(tokens, tokens.shape[-1:], eps=0)
            found.append(sample(normed[:, np.r_[0, fixed : len(normed[0])]].detach().numpy()))
    return found


def inception():
    """Its last feature map, which every weight has a part in."""
    import timm
    import torch

    model = timm.create_model("inception_v3.tv_in1k", pretrained=True).eval()
    # Keras leaves the padding out of an average, and PyTorch counts it.
    pool = torch.nn.functional.avg_pool2d
    torch.nn.functional.avg_pool2d = lambda *given, **named: pool(
        *given, **named, count_include_pad=False
    )
    pixels = torch.tensor(picture(224) / 127.5 - 1).float().permute(2, 0, 1)[None]
    return sample(model.forward_features(pixels).mean((2, 3)).detach().numpy())


if __name__ == "__main__":
    records = json.loads(RECORDS.read_text())
    records |= {f"{name} {size}": transformer(name, size) for name, size in TRANSFORMERS}
    records |= {"inception_v3": inception()} if "inception_v3" in sys.argv else {}
    lines = [f' "{key}": {values}' for key, values in records.items()]
    RECORDS.write_text("{\n" + ",\n".join(lines) + "\n}\n")

"""Record what the backbones' own libraries give for one drawn picture.

PyTorch is too large to be a dependency of the tests, so they compare with these records. Run this
with the extra `runtimes` installed, from the clone's root:

    PYTHONPATH=src python tests/references/make_references.py
"""

from pathlib import Path

import numpy as np

from deepreap.backbones import BACKBONES

RECORDS = Path(__file__).with_name("backbones.json")
DINOV2_CASES = [("dinov2_small", 224), ("dinov2_small", 112), ("dinov2_base", 224)]


def picture(size):
    """Waves of colour on a disc, on black."""
    rows, columns = np.mgrid[:size, :size] + 0.5
    waves = [np.sin(rows / period) * np.cos(columns / (period + 4)) for period in (3, 7, 17)]
    on_disc = np.hypot(rows - size / 2, columns - size / 2) < size / 2
    return ((150 + 100 * np.dstack(waves)) * on_disc[..., None]).astype(np.uint8)


def patches_on_the_disc(size):
    middles = np.arange(7, size, 14) - size / 2
    return np.flatnonzero(np.hypot(middles[:, None], middles) <= size / 2 - 2)


def sample(values):
    """Forty values, spread over all places and channels."""
    flat = np.ravel(values)
    return flat[np.linspace(0, len(flat) - 1, 40).astype(int)].astype(float).round(4).tolist()


def dinov2(name, size):
    import torch
    from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
    from transformers import Dinov2Model

    source = BACKBONES[name].source
    model = Dinov2Model.from_pretrained(source.repository, revision=source.revision).eval()
    pixels = (picture(size) / 255 - IMAGENET_DEFAULT_MEAN) / IMAGENET_DEFAULT_STD
    tokens = model.embeddings(torch.tensor(pixels).float().permute(2, 0, 1)[None])
    tokens, found = tokens[:, np.r_[0, patches_on_the_disc(size) + 1]], []
    for depth, block in enumerate(model.encoder.layer, 1):
        tokens = block(tokens)
        if depth in BACKBONES[name].pooled_blocks:
            normed = torch.nn.functional.layer_norm(tokens, tokens.shape[-1:], eps=0)
            found.append(sample(normed.detach().numpy()))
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
    records = {f"{name} {size}": dinov2(name, size) for name, size in DINOV2_CASES}
    lines = [
        f' "{key}": {values}' for key, values in (records | {"inception_v3": inception()}).items()
    ]
    RECORDS.write_text("{\n" + ",\n".join(lines) + "\n}\n")

"""What the backbone pass's short cuts cost: skipping the patches off the retina, and 16 bits.

    python -m benchmarks.every_patch STUDY.yaml...

It cross-validates as `benchmarks.accuracy` does: once by default, and once on the features that the
peers of `make bench` compute, which are of every patch. Those are made in 32 bits.
"""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import yaml

from benchmarks.accuracy import measure
from deepreap.source_code import behaviour


@contextmanager
def on_every_patch() -> Iterator[None]:
    """Encoders that are made and used in here skip nothing, and have a cache key of their own."""

    def all_patches(picture: np.ndarray, side: int) -> np.ndarray:
        return np.arange((len(picture) // side) ** 2)

    def own_code(*modules: str) -> list[str]:
        return ["every patch", *behaviour(*modules)]

    with (
        patch("deepreap.encoders.runtime.patches_to_run", all_patches),
        patch("deepreap.encoders.frozen.behaviour", own_code),
    ):
        yield


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", type=Path)
    for study in parser.parse_args().studies:
        settings = yaml.safe_load(study.read_text())
        ours = measure(settings)
        exact = settings.get("frozen", {}) | {"sixteen_bits": False}
        with on_every_patch():
            full = measure(settings | {"frozen": exact})
        for name in ours:
            print(f"{study.stem}, {name}: {ours[name]:.4f}, and on every patch {full[name]:.4f}")


if __name__ == "__main__":
    main()

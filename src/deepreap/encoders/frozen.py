"""The encoder of the frozen learner: a pretrained backbone, pooled into one row of features."""

import threading
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from deepreap.backbones import BACKBONES
from deepreap.encoders.encoder import Encoder
from deepreap.encoders.export import network_key
from deepreap.encoders.pooling import View, pool
from deepreap.encoders.runtime import CompiledBackbone
from deepreap.encoders.weights import Weights
from deepreap.io.arrays import ArrayStore
from deepreap.io.photograph import Photograph
from deepreap.progress import announce
from deepreap.settings.images import Preparation
from deepreap.source_code import behaviour


class FrozenEncoder(Encoder):
    """Each image's features are cached as soon as they exist."""

    def __init__(
        self,
        weights: Weights,
        mirror: bool,
        preparation: Preparation,
        cache_dir: str | Path,
        threads: int = 1,
        may_round: bool = False,
    ) -> None:
        super().__init__(preparation, cache_dir, threads)
        self.weights, self.mirror, self._may_round = weights, mirror, may_round
        recipe = network_key(weights, preparation.size), mirror, may_round, self.pictures.key
        code = behaviour("encoders/runtime", "encoders/pooling")
        self.features = ArrayStore(cache_dir, "features", *recipe, code)
        self._backbone: CompiledBackbone | None = None
        self._compiling = threading.Lock()

    def views(self, picture: np.ndarray) -> list[View]:
        """The features of every patch. The backbone is compiled when it is first needed."""
        with self._compiling:
            self._backbone = self._backbone or CompiledBackbone(
                self.weights,
                self.preparation.size,
                self.mirror,
                self.cache_dir,
                self.threads,
                self._may_round,
            )
        return self._backbone.views(picture)

    def encode(self, photograph: Photograph) -> np.ndarray:
        return self.features.get_or_make(
            photograph.digest, lambda: pool(self.views(self.picture(photograph)))
        )

    def training_inputs(self, photographs: Sequence[Photograph]) -> np.ndarray:
        new = {each.digest for each in photographs if each.digest not in self.features}
        announce(f"{len(new)} of {len(photographs)} images need the backbone.")
        return self.stacked(self.encode, photographs, "Backbone")

    def describe(self) -> dict[str, Any]:
        source = asdict(BACKBONES[self.weights.backbone].source)
        backbone = {"name": self.weights.backbone, "sha256": self.weights.sha256}
        return super().describe() | {"backbone": backbone | {"mirror": self.mirror} | source}

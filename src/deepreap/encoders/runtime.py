"""Run a frozen backbone, compiled for this processor, on one picture for each core."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from deepreap.cache import ArrayStore
from deepreap.encoders import pooling
from deepreap.encoders.export import exported, import_openvino, network_key
from deepreap.encoders.pooling import FeatureMap, View, pool
from deepreap.encoders.weights import Weights
from deepreap.io import framing

Item = TypeVar("Item")
_PATCH = 14


def patches_to_run(picture: np.ndarray) -> np.ndarray:
    """The patches that are well on the retina; all of them if the picture shows none."""
    middles = (np.arange(len(picture) // _PATCH) + 0.5) * _PATCH
    if not (retina := framing.find_retina(picture)):
        return np.arange(len(middles) ** 2)
    # A patch whose middle is on the very rim is half black.
    inner = framing.Box(retina.top + 2, retina.left + 2, retina.height - 4, retina.width - 4)
    return np.flatnonzero(framing.in_disc(inner, middles, middles))


class Backbone:
    def __init__(
        self, weights: Weights, size: int, mirror: bool, cache_dir: str | Path, threads: int = 1
    ) -> None:
        settings = {
            "NUM_STREAMS": threads,
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_CPU_PINNING": False,
            # Some processors would otherwise compute in 16 bits.
            "INFERENCE_PRECISION_HINT": "f32",
        }
        self._compiled = (
            import_openvino()
            .Core()
            .compile_model(exported(weights, size, cache_dir), "CPU", settings)
        )
        self._mirror, self._threads, self._local = mirror, threads, threading.local()
        # OpenVINO's bindings can deadlock when two threads are the first to hand them an array.
        self.maps(np.zeros((size, size, 3), np.uint8))

    def _run(self, *inputs: np.ndarray) -> list[np.ndarray]:
        if not hasattr(self._local, "request"):
            self._local.request = self._compiled.create_infer_request()
        return [output[0] for output in self._local.request.infer(list(inputs)).values()]

    def maps(self, picture: np.ndarray) -> list[FeatureMap]:
        pixels = picture[None].astype(np.float32)
        if len(self._compiled.inputs) == 1:
            return [
                FeatureMap(
                    x.reshape(len(x) ** 2, -1),
                    np.arange(len(x) ** 2),
                    len(x),
                    np.zeros(0, np.float32),
                )
                for x in self._run(pixels)
            ]
        cells, maps = patches_to_run(picture), []
        for tokens in self._run(pixels, np.r_[0, cells + 1][None].astype(np.int32)):
            # A few tokens grow very large, and would drown the rest.
            tokens -= tokens.mean(1, keepdims=True)
            tokens /= np.sqrt(np.einsum("tc,tc->t", tokens, tokens) / tokens.shape[1])[:, None]
            maps.append(FeatureMap(tokens[1:], cells, len(picture) // _PATCH, tokens[0]))
        return maps

    def views(self, picture: np.ndarray) -> list[View]:
        """A left eye, mirrored, looks like a right eye. Both views' cells are the picture's own."""
        views: list[View] = [self.maps(picture)]
        if self._mirror:
            views.append([each.mirrored() for each in self.maps(cv2.flip(picture, 1))])
        return views

    def features(
        self, items: Iterable[Item], load: Callable[[Item], np.ndarray]
    ) -> Iterator[np.ndarray]:
        """Each thread loads, runs and pools its own picture, so decoding overlaps with the network."""
        with threadpool_limits(1), ThreadPoolExecutor(self._threads) as threads:
            yield from threads.map(lambda item: pool(self.views(load(item))), items)


def feature_store(
    cache_dir: str | Path, weights: Weights, size: int, mirror: bool, pictures: ArrayStore
) -> ArrayStore:
    recipe = network_key(weights, size), mirror, pictures.folder.name
    return ArrayStore(cache_dir, "features", *recipe, pooling, sys.modules[__name__])

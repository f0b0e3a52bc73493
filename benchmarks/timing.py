"""What the benchmarks share."""

import importlib
import multiprocessing
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple


class Inputs(NamedTuple):
    images: Path | None
    table: Path | None
    cache_dir: Path
    cores: int
    study: Path | None = None
    keep: Path | None = None


class Row(NamedTuple):
    name: str
    ours_seconds: float
    peer: str
    peer_seconds: float
    note: str


def timed[Result](work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def run_one(name: str, inputs: Inputs) -> list[Row]:
    rows = importlib.import_module(f"benchmarks.{name}").measure(inputs)
    # This process would otherwise wait minutes for a peer's idle workers.
    for worker in multiprocessing.active_children():
        worker.kill()
    return rows

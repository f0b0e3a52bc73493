"""What every benchmark returns."""

import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

Result = TypeVar("Result")


class Row(NamedTuple):
    name: str
    ours_seconds: float
    peer: str
    peer_seconds: float


def timed(work: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result

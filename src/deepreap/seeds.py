"""Random draws that depend on what they are for, never on the order of jobs."""

import zlib

import numpy as np


def generator(seed: int, purpose: str, run: int = 0) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), run])


def integer_seed(seed: int, purpose: str, run: int = 0) -> int:
    """The same stream for libraries that take an integer."""
    return int(generator(seed, purpose, run).integers(2**31 - 1))

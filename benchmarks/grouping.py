"""From files to pairs of photographs of one eye."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

from benchmarks.samples import photographs
from benchmarks.timing import Inputs, Row, timed
from deepreap.cohort.groups import join_groups
from deepreap.cohort.keypoints import find_keypoints
from deepreap.cohort.same_eye import candidate_pairs, find_matches
from deepreap.io.decoding import decode
from deepreap.io.framing import brightest_channel

COUNT = 400


def _ours(path: Path) -> np.ndarray:
    return find_keypoints(decode(path))


def _plain_sift(path: Path) -> tuple[np.ndarray, np.ndarray]:
    pixels = decode(path)
    inside = cv2.erode(
        (brightest_channel(pixels) > 12).astype(np.uint8), np.ones((21, 21), np.uint8)
    )
    green = cv2.createCLAHE(4.0, (8, 8)).apply(pixels[..., 1])
    points, descriptors = cv2.SIFT.create(500, contrastThreshold=0.02).detectAndCompute(
        green, inside
    )
    return np.array([point.pt for point in points], np.float32), descriptors


def _plain_match(
    first: tuple[np.ndarray, np.ndarray], second: tuple[np.ndarray, np.ndarray]
) -> bool:
    if min(len(first[0]), len(second[0])) < 12:
        return False
    nearest = cv2.BFMatcher().knnMatch(first[1], second[1], k=2)
    clear = np.array(
        [(a.queryIdx, a.trainIdx) for a, b in nearest if a.distance < 0.8 * b.distance]
    )
    if len(clear) < 12:
        return False
    movement, agree = cv2.estimateAffinePartial2D(first[0][clear[:, 0]], second[0][clear[:, 1]])
    return agree.sum() >= 12 and 0.6 < np.hypot(*movement[0, :2]) < 1.7


def measure(inputs: Inputs) -> list[Row]:
    files = photographs(inputs, COUNT)
    cv2.setNumThreads(1)
    with ThreadPoolExecutor(inputs.cores) as threads:
        ours, pairs = timed(
            lambda: find_matches(list(threads.map(_ours, files)), inputs.cores)[:, :2]
        )
        # The peer is spared the search for candidates: it is handed ours.
        candidates = candidate_pairs(list(threads.map(_ours, files)), threads)

        def plain() -> np.ndarray:
            found = list(threads.map(_plain_sift, files))
            return candidates[
                list(threads.map(lambda pair: _plain_match(*(found[k] for k in pair)), candidates))
            ]

        theirs, their_pairs = timed(plain)
    eyes = join_groups([np.arange(len(files))], pairs)[their_pairs]
    note = f"{len(files)} images. We find {len(pairs)} pairs and the peer {len(their_pairs)}, "
    note += f"of which {(eyes[:, 0] == eyes[:, 1]).sum()} share one of our groups."
    return [Row("grouping", ours, "SIFT at full size", theirs, note)]

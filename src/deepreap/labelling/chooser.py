"""Pick the rows whose labels would teach most, from a kernel and a model's scores."""

import heapq

import numpy as np

# A ridge score estimates a probability, but may lie outside 0 to 1.
_LEAST_CHANCE = 0.01
_LEAST_SHARE = 0.005
# How strongly an image's own surprise counts, beside the surprise of those that it stands for.
_OWN_POWER = 2
_BLOCK_ROWS = 256


def surprises(scores: np.ndarray, outputs: np.ndarray) -> np.ndarray:
    """For each image and output, the variance of its label, over that of the labels so far.

    So a possible case of a rare target counts for more than a doubt about a common one. The
    scores are not calibrated: with a few cases, calibration would flatten them.
    """
    chances = scores.clip(_LEAST_CHANCE, 1 - _LEAST_CHANCE)
    shares = (np.nansum(outputs, 0) + 0.5) / ((~np.isnan(outputs)).sum(0) + 1)
    shares = shares.clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
    return chances * (1 - chances) / (shares * (1 - shares))


def choose(
    likeness: np.ndarray,
    surprise: np.ndarray,
    eyes: np.ndarray,
    seen: np.ndarray,
    allowed: np.ndarray,
    count: int,
) -> list[int]:
    """Up to `count` rows of the mask `allowed`, at most one for each eye.

    An image is covered as far as it is like one of the mask `seen`, or one picked before. Each pick
    adds the most cover, weighted by `surprise`, times a power of its own. With equal surprises,
    this is MaxHerding (Bae et al., 2024).
    """
    weights = surprise.astype(likeness.dtype)
    cover = likeness[seen].max(0, initial=0)

    def worth(rows: np.ndarray) -> np.ndarray:
        gains = likeness[rows] - cover
        return np.maximum(gains, 0, out=gains) @ weights * surprise[rows] ** _OWN_POWER

    candidates, waiting = np.flatnonzero(allowed), list[tuple[float, int]]()
    for start in range(0, len(candidates), _BLOCK_ROWS):
        rows = candidates[start : start + _BLOCK_ROWS]
        waiting += zip((-worth(rows)).tolist(), rows.tolist(), strict=True)
    heapq.heapify(waiting)
    chosen, chosen_eyes = list[int](), set()
    while waiting and len(chosen) < count:
        _, row = heapq.heappop(waiting)
        if eyes[row] in chosen_eyes:
            continue
        # Worth only falls as cover grows, so a row that still leads needs no rival measured again.
        present = (-worth(np.array([row])).item(), row)
        if waiting and present > waiting[0]:
            heapq.heappush(waiting, present)
        else:
            chosen.append(row)
            chosen_eyes.add(eyes[row])
            cover = np.maximum(cover, likeness[row])
    return chosen

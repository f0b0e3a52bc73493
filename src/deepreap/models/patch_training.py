"""Train patch heads, one for each fold."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import numpy as np
from scipy.special import logit
from threadpoolctl import threadpool_limits

from deepreap.cohort.dataset import Dataset
from deepreap.cohort.splits import group_folds
from deepreap.cohort.targets import bags_of
from deepreap.encoders.patches import as_bytes
from deepreap.models.patch_gradients import PATCHES_SHOWN, PROCESSOR, Batch, Device, gradients
from deepreap.models.patch_head import PatchHead
from deepreap.pairwise import landmark_rows
from deepreap.progress import progress
from deepreap.seeds import generator
from deepreap.settings.images import PatchHeadSettings

FOLDS = 5
_WHITENED_WIDTH, _WHITENING_IMAGES = 256, 200
# A share of the mean variance. It keeps whitening from blowing up noise.
_VARIANCE_FLOOR = 0.1
_STEPS_PER_UNIT = 12
_BATCH, _EPOCHS, _RATE = 32, (10, 40), 4e-3
# For each part of a head. Filters decay fast, so that they forget their random start and fire on
# few patches.
_DECAYS = (5, 0, 1, 0)
_FIRST_FILTER_LENGTH, _FIRST_BIAS = 0.5, -0.8
_UNITS_SHOWN = 0.8


class Whitening(NamedTuple):
    """Lesions differ from plain retina along directions that vary little. This evens them out."""

    centre: np.ndarray
    axes: np.ndarray

    @classmethod
    def of(cls, sample: np.ndarray) -> Whitening:
        centre = sample.mean(0, np.float32)
        centred = sample - centre
        variances, axes = np.linalg.eigh((centred.T @ centred).astype(float) / len(sample))
        axes /= np.sqrt(variances + _VARIANCE_FLOOR * variances.mean() + 1e-6)
        # An eigenvector's sign is arbitrary, and differs between processors.
        axes *= np.sign(axes.sum(0))
        return cls(centre, axes[:, ::-1][:, :_WHITENED_WIDTH].astype(np.float32))

    def apply(self, patches: np.ndarray) -> np.ndarray:
        return as_bytes((patches - self.centre) @ self.axes * _STEPS_PER_UNIT)

    def folded_into(self, head: PatchHead) -> PatchHead:
        """From a head on what `apply` gives, the same head on the patches themselves."""
        filters = self.axes @ head.filters * _STEPS_PER_UNIT
        return head._replace(filters=filters, biases=head.biases - self.centre @ filters)


@contextmanager
def _on_disk(arrays: Iterator[np.ndarray], folder: str | Path) -> Iterator[list[np.ndarray]]:
    """Arrays of bytes, mapped from a scratch file, so that memory sets no limit to their number."""
    with TemporaryFile(dir=folder) as file:
        ends = [0]
        for array in arrays:
            file.write(array.tobytes())
            ends.append(ends[-1] + len(array))
        file.flush()
        mapped = np.memmap(file, np.int8, "r", shape=(ends[-1], array.shape[1]))
        yield np.split(np.asarray(mapped), ends[1:-1])


def _batches(
    patches: Sequence[np.ndarray], images: Dataset, units: int, rng: np.random.Generator
) -> Iterator[Batch]:
    """One epoch. Photographs that share a patient's label stay together, and answer for it together."""
    truth, by_patient = images.targets.to_outputs(images.labels), images.targets.patient_outputs()
    bags = (
        bags_of(images.groups, truth[:, by_patient]) if by_patient.any() else np.arange(len(truth))
    )
    places = rng.permutation(bags.max() + 1)[bags]
    numbers = places * -(-len(truth) // _BATCH) // (bags.max() + 1)
    order = np.argsort(numbers, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1):
        together = bags[rows, None] == bags[rows]
        means = together / together.sum(1, keepdims=True)
        yield Batch(
            [patches[row][rng.random(len(patches[row])) < PATCHES_SHOWN] for row in rows],
            truth[rows],
            np.where(by_patient[:, None, None], means, np.eye(len(rows))),
            (rng.random((len(rows), units)) < _UNITS_SHOWN) / np.float32(_UNITS_SHOWN),
        )


def train_head(
    patches: Sequence[np.ndarray],
    images: Dataset,
    settings: PatchHeadSettings,
    rng: np.random.Generator,
    device: Device = PROCESSOR,
) -> PatchHead:
    """AdamW (Loshchilov and Hutter, 2019) with a cosine decay, on whitened patches."""
    truth, units = images.targets.to_outputs(images.labels), settings.units
    width, known = patches[0].shape[1], (~np.isnan(truth)).sum(0)
    start = (
        rng.normal(0, _FIRST_FILTER_LENGTH / width**0.5 / _STEPS_PER_UNIT, (width, units)),
        np.full(units, _FIRST_BIAS),
        rng.normal(0, 0.02, (units, truth.shape[1])),
        logit((np.nansum(truth, 0) + 0.5) / (known + 1)),
    )
    head = PatchHead(*(part.astype(np.float32) for part in start))
    means, squares = ([np.zeros_like(part) for part in head] for _ in range(2))
    # The filters read bytes, which are larger than the whitened values that they stand for.
    step_sizes = (1 / _STEPS_PER_UNIT, 1, 1, 1)
    per_epoch = -(-len(truth) // _BATCH)
    epochs = int(np.clip(round(settings.steps / per_epoch), *_EPOCHS))
    # Pooled units are centred as training goes, so that the offsets need not chase them.
    typical = np.mean([np.log1p(head.responses(each).sum(0)) for each in patches[:_BATCH]], 0)
    batches = (batch for _ in range(epochs) for batch in _batches(patches, images, units, rng))
    for step, batch in enumerate(batches, 1):
        slopes, pooled = gradients(head, batch, typical, device)
        typical += 0.1 * (pooled - typical)
        rate = _RATE * (1 + float(np.cos(np.pi * step / (epochs * per_epoch)))) / 2
        for part, slope, mean, square, decay, size in zip(
            head, slopes, means, squares, _DECAYS, step_sizes, strict=True
        ):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            spread = np.sqrt(square / (1 - 0.99**step)) + 1e-8
            part -= rate * (decay * part + size * mean / (1 - 0.9**step) / spread)
    return head._replace(offsets=head.offsets - typical @ head.readout)


def fit_patch_head(
    readers: Sequence[Callable[[], np.ndarray]],
    images: Dataset,
    settings: PatchHeadSettings,
    seed: int,
    threads: int,
    scratch: str | Path,
    device: Device = PROCESSOR,
) -> tuple[PatchHead, np.ndarray]:
    """The mean of the folds' heads, and each image's scores from the head that never saw its patient.

    Each of `readers` gives one image's patches. Only the labels and groups of `images` are read.
    """
    folds = group_folds(images.labels, images.groups, FOLDS, generator(seed, "patch folds"))
    left_out = np.zeros(images.targets.to_outputs(images.labels).shape)
    # Each thread trains a head of its own, so the result is the same on any number of cores.
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        sample = landmark_rows(len(readers), _WHITENING_IMAGES)
        whitening = Whitening.of(np.vstack([readers[row]()[row % 2 :: 2] for row in sample]))
        with _on_disk((whitening.apply(read()) for read in readers), scratch) as patches:

            def train_without(fold: int) -> PatchHead:
                rows, rng = np.flatnonzero(folds != fold), generator(seed, "patch head", fold)
                head = train_head(
                    [patches[row] for row in rows], images[rows], settings, rng, device
                )
                for row in np.flatnonzero(folds == fold):
                    left_out[row] = head.score(patches[row])
                return head

            heads = list(progress(pool.map(train_without, range(FOLDS)), "Patch head", FOLDS))
    return whitening.folded_into(PatchHead.mean_of(heads)), left_out

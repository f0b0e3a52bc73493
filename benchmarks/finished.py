"""What the benchmarks that follow a study read from it."""

import numpy as np

from deepreap.cohort.cohort import load_cohort
from deepreap.cohort.dataset import Dataset
from deepreap.io.files import read_labels


def part_of_study(outdir: str, split: str, part: str) -> Dataset:
    work = f"{outdir}/images/work"
    cohort, labels = (
        load_cohort(f"{work}/catalogue.json"),
        read_labels(f"{work}/{split}/{part}.csv"),
    )
    features = np.load(f"{work}/features.npy")[cohort.photographs.position[labels.index]]
    return cohort.dataset(features, labels)

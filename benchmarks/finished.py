"""What the benchmarks that follow a study read from it."""

import numpy as np

from deepreap.cli.main import workflow_folder
from deepreap.cohort.dataset import Collection, Images, read_eyes
from deepreap.configuration import complete_config

DEFAULT_HEAD = complete_config({}, workflow_folder() / "config")["frozen"]


def part_of_study(outdir: str, split: str, part: str) -> tuple[Images, np.ndarray]:
    """A part's images, and the number of each one's eye."""
    work = f"{outdir}/images/work"
    images = Collection(
        f"{work}/photographs.csv", f"{outdir}/images/groups.csv", f"{work}/features.npy"
    ).read(f"{work}/{split}/{part}.csv")
    return images, read_eyes(f"{work}/eyes.csv")[images.names].to_numpy()

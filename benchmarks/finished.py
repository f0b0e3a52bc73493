"""What the benchmarks that follow a study read from it."""

import numpy as np

from deepreap.commands.cli import workflow_folder
from deepreap.configuration import complete_config
from deepreap.data.dataset import Collection, Images, read_eyes

DEFAULT_HEAD = complete_config({}, workflow_folder() / "config")["frozen"]


def part_of_study(outdir: str, split: str, part: str) -> tuple[Images, np.ndarray]:
    """A part's images, and the number of each one's eye."""
    work = f"{outdir}/images/work"
    images = Collection(
        f"{work}/photographs.csv", f"{outdir}/images/groups.csv", f"{work}/features.npy"
    ).read(f"{work}/{split}/{part}.csv")
    return images, read_eyes(f"{work}/eyes.csv")[images.names].to_numpy()

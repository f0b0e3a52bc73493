"""Read the table, and assign its rows to outer folds."""

from pathlib import Path

import numpy as np
from adapter import Job, run

from deepreap.io.files import read_json
from deepreap.tabular.reading import read_for_study


def main(job: Job) -> None:
    data, about = read_for_study(
        Path(read_json(job.input.source)["path"]), job.settings, job.params.has_images
    )
    np.savez(job.output.data, allow_pickle=False, **data)
    job.write({"about": about})


run(main)

"""Search on all rows, and save the model."""

from pathlib import Path

import numpy as np
from adapter import Job, run

from deepreap.io.files import read_json
from deepreap.tabular.saved import save_table_model
from deepreap.tabular.study import describe_search, final_search


def main(job: Job) -> None:
    search = final_search(
        np.load(job.input.data), job.settings.table_study, job.settings.seed, job.threads
    )
    networks = [(network.scaling_, network.layers_) for network in search.networks_]
    save_table_model(Path(job.output.model), networks, read_json(job.input.about))
    job.write({"found": describe_search(search)})


run(main)

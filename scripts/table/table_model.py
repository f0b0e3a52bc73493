"""Search on all rows, and save the model."""

from pathlib import Path

import numpy as np
from adapter import Job, run

from deepreap.io.files import read_json, write_json
from deepreap.seeds import integer_seed
from deepreap.tabular.saved import save_table_model
from deepreap.tabular.study import describe_search, fit_search


def main(job: Job) -> None:
    data, seed = np.load(job.input.data), integer_seed(job.params.seed, "final search")
    search = fit_search(
        data["x"], data["y"], data["groups"], job.params.settings, seed, job.threads
    )
    networks = [(network.scaling_, network.layers_) for network in search.networks_]
    save_table_model(Path(job.output.model), networks, read_json(job.input.about))
    write_json(describe_search(search), job.output.found)


run(main)

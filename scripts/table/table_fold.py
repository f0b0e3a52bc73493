"""Search, train and predict for one outer fold."""

import numpy as np
from adapter import Job, run

from deepreap.io.files import write_json, write_table
from deepreap.seeds import integer_seed
from deepreap.tabular.study import run_fold


def main(job: Job) -> None:
    data, fold = np.load(job.input.data), int(job.wildcards.fold)
    held = data["folds"] == fold
    x, y, groups = (data[name][~held] for name in ("x", "y", "groups"))
    seed = integer_seed(job.params.seed, "search", fold)
    wide, found = run_fold(x, y, groups, data["x"][held], job.params.settings, seed)
    long = wide.assign(fold=fold, row=data["rows"][held]).melt(
        ["fold", "row"], None, "model", "probability"
    )
    long["predicted"] = (long.probability >= 0.5).astype(int)
    write_table(long[["model", "fold", "row", "probability", "predicted"]], job.output.predictions)
    write_json(found, job.output.found)


run(main)

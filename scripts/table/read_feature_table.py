"""Read the table, and assign its rows to outer folds."""

from pathlib import Path

import numpy as np
from adapter import Job, run

from deepreap.cache import file_digest
from deepreap.io.files import read_json, write_json
from deepreap.io.tables import read_feature_table
from deepreap.progress import tell
from deepreap.seeds import integer_seed
from deepreap.tabular.dataset import build_dataset
from deepreap.tabular.folds import outer_folds, row_groups


def main(job: Job) -> None:
    settings, source = job.params.settings, read_json(job.input.source)
    cells = read_feature_table(
        Path(source["path"]), settings["table_header"], settings["worksheet"]
    )
    data = build_dataset(cells, settings | {"group_column": job.params.group_column})
    tell("\n".join(data.about["notes"]))
    groups = row_groups(data.x, data.patients)
    folds = outer_folds(data.y, groups, job.params.folds, integer_seed(job.params.seed, "folds"))
    np.savez(job.output.data, x=data.x, y=data.y, rows=data.rows, groups=groups, folds=folds)
    origin = {"sha256": file_digest(source["path"]), "is_demo": source["is_demo"]}
    write_json(data.about | origin, job.output.about)


run(main)

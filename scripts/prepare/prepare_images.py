"""Decode each image once, into the cache."""

from pathlib import Path

import numpy as np
from adapter import Job, run

from deepreap.encoders.preparation import picture_store, prepare_files
from deepreap.io.files import read_json, write_table


def main(job: Job) -> None:
    source, preparation, cache = (
        read_json(job.input.source),
        job.params.preparation,
        job.params.cache,
    )
    files = prepare_files(Path(source["folder"]), source["files"], preparation, cache, job.threads)
    write_table(files, job.output.files)
    store = picture_store(cache, preparation)
    np.save(job.output.pictures, [str(store.path(digest)) for digest in files.digest.fillna("")])


run(main)

"""Decode each image once, into the cache."""

from pathlib import Path

import pandas as pd
from adapter import Job, run

from deepreap.cohort.inspection import inspect_files, keypoint_store
from deepreap.encoders.preparation import picture_store
from deepreap.io.files import read_json


def main(job: Job) -> None:
    source, cache = read_json(job.input.source), job.settings.cache_dir
    files = pd.DataFrame({"file": source["files"]})
    files["source"] = [str(Path(source["folder"], file)) for file in files.file]
    pictures = picture_store(cache, job.settings.preparation)
    files = inspect_files(files, [keypoint_store(cache), pictures], job.threads)
    paths = [str(pictures.path(digest)) for digest in files.digest.fillna("")]
    job.write({"files": files, "pictures": paths})


run(main)

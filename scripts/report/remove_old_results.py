"""Remove the results of an earlier run that these settings do not make."""

import shutil
from pathlib import Path

from adapter import Job, run


def main(job: Job) -> None:
    removed = [
        path for pattern in job.params.unplanned for path in Path(job.params.outdir).glob(pattern)
    ]
    for path in removed:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    job.write({"note": "\n".join(map(str, removed))})


run(main)

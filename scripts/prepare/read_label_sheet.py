"""Read the sheet and any graded batches, and show how each column was read."""

from pathlib import Path

from adapter import Job, run

from deepreap.cohort.cohort import write_cohort
from deepreap.cohort.reading import read_draft
from deepreap.io.files import read_json


def main(job: Job) -> None:
    source = read_json(job.input.source)
    draft = read_draft(Path(source["folder"]), source["files"], job.settings, job.input.graded)
    write_cohort(draft.cohort, job.output.cohort)
    job.write({"notes": {key: value for key, value in vars(draft).items() if key != "cohort"}})


run(main)

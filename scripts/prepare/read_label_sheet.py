"""Read the sheet, the graded batches and the store, and show how each column was read."""

from pathlib import Path

from adapter import Job, run

from deepreap.cohort.cohort import write_cohort
from deepreap.cohort.describing import describe_draft
from deepreap.cohort.reading.drafting import read_draft
from deepreap.cohort.store import Store
from deepreap.io.files import read_json
from deepreap.io.listing import Listing
from deepreap.progress import announce


def main(job: Job) -> None:
    source = read_json(job.input.source)
    listing = Listing(**source | {"folder": Path(source["folder"])})
    draft = read_draft(listing, job.settings, job.input.graded, Store(job.params.folder))
    announce(describe_draft(draft))
    write_cohort(draft.cohort, job.output.cohort)
    job.write({"notes": {key: value for key, value in vars(draft).items() if key != "cohort"}})


run(main)

"""Who is in the study, and what colour and framing alone give away."""

from adapter import Job, run
from manuscript import write_for_print

from deepreap.cohort.cohort import load_cohort
from deepreap.encoders.preparation import picture_store
from deepreap.io.files import read_json, read_table
from deepreap.report.cohort import describe_cohort


def main(job: Job) -> None:
    cohort, checked = load_cohort(job.input.cohort), read_json(job.input.checked)
    splits = dict(zip(job.params.splits, map(read_table, job.input.splits), strict=True))
    pictures = picture_store(job.settings.cache_dir, job.settings.preparation)
    readable = job.settings.report.readable
    write_for_print(job, describe_cohort(cohort, checked, splits, pictures.of, readable), readable)


run(main)

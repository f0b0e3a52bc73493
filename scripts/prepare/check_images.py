"""List every problem with the images and their sheet, before any long work."""

from adapter import Job, run

from deepreap.cohort.checks import check_cohort
from deepreap.cohort.cohort import load_cohort, write_cohort
from deepreap.cohort.draft import Draft
from deepreap.io.files import read_json, read_table


def main(job: Job) -> None:
    draft = Draft(load_cohort(job.input.cohort), **read_json(job.input.notes))
    checked = check_cohort(draft, read_table(job.input.files), job.settings.skip_problems)
    write_cohort(checked.cohort, job.output.cohort)
    job.write({name: getattr(checked, name) for name in ("counts", "reading", "left_out")})


run(main)

"""Find a site that can't be held out, before the long steps."""

from adapter import Job, run

from deepreap.cohort.cohort import load_cohort
from deepreap.evaluation.validation import require_sites_can_be_held_out


def main(job: Job) -> None:
    cohort = load_cohort(job.input.cohort)
    labelled = cohort.photographs.loc[cohort.labelled.index]
    require_sites_can_be_held_out(labelled.site, labelled.group)
    job.write({"note": "Each site can be held out."})


run(main)

"""Say how long the study will take."""

from adapter import Job, run

from deepreap.cohort.cohort import load_cohort
from deepreap.progress import announce
from deepreap.reap.additions import named_categories
from deepreap.reap.estimate import time_estimate


def main(job: Job) -> None:
    labels, plan = load_cohort(job.input.cohort).labelled, job.params
    # Step 3 would find a wrong name only after days of training.
    named_categories(labels, job.settings.additions.categories)
    message = time_estimate(
        job.settings, len(labels), plan.swept, plan.splits, plan.compared, job.threads
    )
    announce(message)
    job.write({"estimate": message})


run(main)

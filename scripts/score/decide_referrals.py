"""The saved model's decision on each image, eye and patient of the test part."""

from adapter import Job, run

from deepreap.cohort.cohort import load_cohort
from deepreap.cohort.identifying import patients_and_eyes
from deepreap.io.files import read_table
from deepreap.models.referral import decide_referrals


def main(job: Job) -> None:
    predictions, quality = read_table(job.input.predictions), read_table(job.input.quality)
    cohort, readable = load_cohort(job.input.cohort), job.settings.report.readable
    people = patients_and_eyes(cohort.photographs).loc[quality.image]
    job.write(decide_referrals(predictions, quality, people, cohort.targets, readable)._asdict())


run(main)

"""How well the graders agree, and the saved model with them."""

from adapter import Job, run

from deepreap.cohort.cohort import load_cohort
from deepreap.evaluation.agreement import agreement_table
from deepreap.io.files import read_table


def main(job: Job) -> None:
    cohort, predictions = load_cohort(job.input.cohort), read_table(job.input.predictions)
    predicted = predictions.pivot(index="image", columns="label", values="predicted")
    groups, seed = cohort.photographs.group, job.settings.seed
    job.write(
        {"agreement": agreement_table(cohort.gradings, cohort.targets, groups, seed, predicted)}
    )


run(main)

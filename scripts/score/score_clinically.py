"""Clinical measures and calibration: of the saved model on the test part, or of held-out parts."""

from adapter import Job, run
from manuscript import write_for_print

from deepreap.cohort.cohort import load_cohort
from deepreap.io.files import read_table
from deepreap.report.clinical_results import clinical_results


def main(job: Job) -> None:
    predictions, cohort = read_table(job.input.predictions), load_cohort(job.input.cohort)
    job.write({"predictions": predictions[["image", "label", "probability", "predicted"]]})
    write_for_print(
        job, clinical_results(predictions, cohort, job.settings.report, job.settings.seed)
    )


run(main)

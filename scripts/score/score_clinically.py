"""Clinical measures and calibration: of the saved model on the test part, or of held-out parts."""

from adapter import Job, run
from manuscript import write_for_print

from deepreap.cohort.cohort import load_cohort
from deepreap.io.files import read_json, read_table
from deepreap.report.clinical_results import clinical_results, results_by_site


def main(job: Job) -> None:
    predictions, cohort = read_table(job.input.predictions), load_cohort(job.input.cohort)
    job.write({"predictions": predictions[["image", "label", "probability", "predicted"]]})
    given = predictions, cohort, job.settings.report, job.settings.seed
    if job.wildcards.design == "test":
        quality, about = read_table(job.input.quality), read_json(job.input.about)
        results = clinical_results(*given, quality=quality, about=about)
    elif job.wildcards.design == "by_site":
        results = results_by_site(*given)
    else:
        results = clinical_results(*given)
    write_for_print(job, results, job.settings.report.readable)


run(main)

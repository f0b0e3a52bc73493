"""The second page, for photographs, heat maps and lists of images."""

from adapter import Job, run

from deepreap.cohort.cohort import load_cohort
from deepreap.report.galleries import galleries
from deepreap.report.rendering import render
from deepreap.report.results import Results


def main(job: Job) -> None:
    results, readable = Results(dict(job.input.items())), job.settings.report.readable
    tables = results.table("predictions"), results.table("suspect_labels")
    shown = galleries(load_cohort(job.input.cohort), *tables, readable)
    job.write({"page": render("patients.html", results, readable, **shown)})


run(main)

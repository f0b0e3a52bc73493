"""The second page, for photographs, heat maps and lists of images."""

from adapter import Job, run

from deepreap.report.page import render
from deepreap.report.results import Results


def main(job: Job) -> None:
    job.write({"page": render("patients.html", Results(dict(job.input.items())))})


run(main)

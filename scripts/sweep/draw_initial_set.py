"""Draw the initial set L."""

from adapter import Job, run

from deepreap.cohort.cohort import load_cohort
from deepreap.io.files import read_labels, read_table
from deepreap.reap.sweep import draw_initial_set
from deepreap.reap.training_sets import write_sets


def main(job: Job) -> None:
    training, groups = read_labels(job.input.train), load_cohort(job.input.cohort).photographs.group
    sweep = read_table(job.input.sweep) if job.input.sweep else None
    initial = draw_initial_set(training, groups, sweep, job.settings.sweep, job.settings.seed)
    write_sets([initial] * job.params.runs, job.output.initial)
    write_sets([training], job.output.full)


run(main)

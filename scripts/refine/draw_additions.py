"""Step 3: draw each run's targeted images, and their random control."""

from adapter import Job, run

from deepreap.io.files import read_labels, read_table
from deepreap.reap.additions import step_three
from deepreap.reap.training_sets import read_sets, write_sets


def main(job: Job) -> None:
    training, initial = read_labels(job.input.train), read_sets(job.input.initial)[0]
    spread = read_labels(job.input.spread).loc[read_labels(job.input.unlabelled).index]
    drawn = step_three(training, initial, spread, read_table(job.input.ranking), job.settings)
    write_sets(drawn.refined, job.output.refined)
    write_sets(drawn.control, job.output.control)
    job.write({"counts": drawn.counts})


run(main)

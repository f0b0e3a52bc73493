"""Draw the initial set L."""

from adapter import Job, run

from deepreap.cohort.dataset import read_groups, read_labels
from deepreap.cohort.splits import stratified_order
from deepreap.io.files import read_table
from deepreap.reap.sweep import smallest_fraction
from deepreap.reap.training_sets import write_sets
from deepreap.seeds import generator


def main(job: Job) -> None:
    training, fraction = read_labels(job.input.train), job.params.fraction
    if fraction == "auto":
        fraction = smallest_fraction(read_table(job.input.sweep), job.params.tolerance).fraction
    groups = read_groups(job.input.groups)[training.index].to_numpy()
    rng = generator(job.params.seed, "initial set")
    order = stratified_order(training.to_numpy(), rng, groups if job.params.repeats_last else None)
    initial = training.iloc[sorted(order[: round(fraction * len(training))])]
    write_sets([initial] * job.params.runs, job.output.initial)
    write_sets([training], job.output.full)


run(main)

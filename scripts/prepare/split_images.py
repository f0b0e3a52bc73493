"""Part the images into training, test and unlabelled."""

from pathlib import Path

from adapter import Job, run

from deepreap.cohort.dataset import read_labels
from deepreap.cohort.ledger import Ledger, given_parts, grouped_parts, random_parts
from deepreap.io.files import read_table, write_table
from deepreap.io.listing import mark_as_output
from deepreap.progress import tell
from deepreap.seeds import generator


def main(job: Job) -> None:
    table = read_table(job.input.photographs).merge(read_table(job.input.groups), on="image")
    labels, fraction = read_labels(job.input.labels), job.params.test_fraction
    rng = generator(job.params.seed, f"{job.wildcards.split} split")
    if job.params.is_given:
        table["part"] = given_parts(table, labels.to_numpy())
    elif job.wildcards.split == "random":
        table["part"] = random_parts(table, labels.to_numpy(), fraction, rng)
    else:
        mark_as_output(job.params.ledgers)
        ledger = Ledger(Path(job.params.ledgers), job.params.seed)
        if len(ledger.own):
            tell(f"Images in {ledger.path} keep their part, whatever `test_fraction` now is.")
        table["part"] = grouped_parts(table, labels.to_numpy(), ledger, fraction, rng)
        ledger.record(table[table.part != "excluded"])
    if excluded := (table.part == "excluded").sum():
        tell(f"{excluded} training images are left out: their patient or eye is in the test part.")
        if not job.params.is_given:
            tell("If the patients were read wrongly before, draw a new split in another `outdir`.")

    out = job.output
    for part, path in (
        ("train", out.train),
        ("test", out.test),
        ("open", out.unlabelled),
        ("reserved", out.reserved),
    ):
        write_table(labels.loc[table.image[table.part == part]].reset_index(), path)
    split = table.loc[table.part != "excluded", ["image", "part"]]
    write_table(
        split.replace({"part": {"open": "unlabelled", "reserved": "unlabelled"}}), out.split
    )


run(main)

"""Export a batch for the grader: chosen images for training, or random ones for the test part."""

from pathlib import Path

import pandas as pd
from adapter import Job, run

from deepreap.cohort.batch_folders import batch_folders, is_filled_in, record_of
from deepreap.cohort.dataset import read_labels
from deepreap.cohort.grading import export_batch
from deepreap.io.files import read_json, read_table
from deepreap.io.listing import mark_as_output
from deepreap.progress import tell
from deepreap.seeds import generator


def export(job: Job, folder: Path) -> str:
    records = {
        batch: read_json(record_of(batch))
        for batch in batch_folders(folder)
        if record_of(batch).exists()
    }
    blank = {batch: record for batch, record in records.items() if not is_filled_in(batch)}
    for batch, record in blank.items():
        if record["purpose"] == job.wildcards.purpose:
            return f"{batch} still waits for its grader. Fill in its labels.xlsx, and run again."
    rng = generator(job.params.seed, "batch", len(records))
    table = (
        read_table(job.input.photographs)
        .merge(read_table(job.input.groups), on="image")
        .set_index("image")
    )
    table = table[
        ~table.digest.isin([digest for record in blank.values() for digest in record["digests"]])
    ]
    labels, size = read_labels(job.input.labels), job.params.size
    chosen = table.iloc[:0]
    if job.input.ranking:
        # A batch also tops the test part up to its share, so that a study can be scored.
        labelled, tested = len(labels.dropna(how="all")), len(read_labels(job.input.test))
        wanted = max(0, round(job.params.test_fraction * (labelled + size)) - tested)
        ranked = read_table(job.input.ranking).image
        chosen = table.loc[ranked[ranked.isin(table.index)].head(size - min(wanted, size // 2))]
        size = min(wanted, size // 2)
    reserved = table[table.index.isin(read_labels(job.input.reserved).index)]
    drawn = reserved.iloc[rng.permutation(len(reserved))].drop_duplicates("group").head(size)
    if chosen.empty and drawn.empty:
        return "No unlabelled image is left for such a batch."
    source, images = (
        Path(read_json(job.input.source)["folder"]),
        pd.concat([chosen, drawn]).reset_index(),
    )
    batch = export_batch(folder, source, images, list(labels), job.wildcards.purpose, rng)
    return (
        f"Give {batch} to the grader: {len(chosen)} chosen images for training and {len(drawn)} random "
        "ones for the test part. Once its labels.xlsx is filled in, run again."
    )


def main(job: Job) -> None:
    mark_as_output(job.params.folder)
    note = export(job, Path(job.params.folder))
    tell(note)
    Path(job.output.note).write_text(note + "\n", encoding="utf-8")


run(main)

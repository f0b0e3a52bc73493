"""Who is in the study, and what colour and framing alone give away."""

import cv2
import numpy as np
import pandas as pd
from adapter import Job, run

from deepreap.cohort.dataset import read_eyes, read_groups, read_labels
from deepreap.io.files import read_json, read_table, write_json
from deepreap.report import cohort
from deepreap.report.style import save_table


def main(job: Job) -> None:
    out, photographs = job.output, read_table(job.input.photographs).set_index("image")
    groups, eyes = read_groups(job.input.groups), read_eyes(job.input.eyes)
    labels, splits = (
        read_labels(job.input.labels).dropna(how="all"),
        list(map(read_table, job.input.splits)),
    )
    sites = cohort.shareable_levels(photographs.site, groups)
    combinations = cohort.combination_counts(labels)
    save_table(cohort.flow(read_json(job.input.data), len(photographs), splits[0]), out.flow)
    save_table(cohort.parts_by_site(splits[0], sites, groups), out.parts)
    save_table(cohort.label_counts(labels), out.label_counts)
    save_table(combinations, out.combinations)

    training = labels.loc[splits[0].image[splits[0].part == "train"]]
    by_site = pd.get_dummies(sites[training.index], "site", ": ", dtype=float)
    targets = pd.concat([training, by_site] if sites.nunique() > 1 else [training], axis=1)
    paths = np.load(job.input.pictures)[photographs.position[training.index]]
    thumbnails = np.array(
        [cv2.resize(np.load(p), (4, 4), interpolation=cv2.INTER_AREA).ravel() for p in paths],
        np.float32,
    )
    auroc = cohort.thumbnail_auroc(thumbnails, targets, groups[training.index].to_numpy())
    save_table(auroc.rename_axis("label").reset_index(name="auroc"), out.thumbnails)

    def shares_an_eye(split: pd.DataFrame) -> float:
        test, train = (eyes[split.image[split.part == part]] for part in ("test", "train"))
        return test.isin(train).mean()

    counts = {"labelled": len(labels), "combinations": len(combinations)}
    counts |= {"eyes": eyes[labels.index].nunique(), "groups": groups[labels.index].nunique()}
    counts |= {
        "repeats": eyes[labels.index].duplicated(keep=False).sum(),
        "largest_group": groups.value_counts().max(),
    }
    leaks = dict(zip(job.params.splits, map(shares_an_eye, splits), strict=True))
    write_json(counts | {"test_eyes_in_training": leaks}, out.counts)


run(main)

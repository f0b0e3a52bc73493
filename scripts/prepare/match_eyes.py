"""Number the eyes, so that photographs of one eye share a number."""

import numpy as np
from adapter import Job, run

from deepreap.cache import ArrayStore, fingerprint
from deepreap.cohort import same_eye
from deepreap.cohort.groups import join_groups
from deepreap.encoders.preparation import keypoint_store
from deepreap.io.files import read_table


def main(job: Job) -> None:
    digests = read_table(job.input.files).digest
    # In the order of their content, so that renaming files changes nothing.
    distinct = digests.dropna().drop_duplicates().sort_values()
    keypoints = keypoint_store(job.params.cache)
    store = ArrayStore(job.params.cache, "same_eye", keypoints.folder.name, same_eye)
    key = fingerprint(list(distinct))
    if key not in store:
        store[key] = same_eye.same_eye_pairs(
            [keypoints[digest] for digest in distinct], job.threads
        )
    np.save(
        job.output.eyes, join_groups([digests.to_numpy()], distinct.index.to_numpy()[store[key]])
    )


run(main)

"""Make a cohort."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from deepreap.cohort.batch_folders import filled_sheets
from deepreap.cohort.checks import Checked, check_cohort
from deepreap.cohort.cohort import Cohort
from deepreap.cohort.describing import describe_draft
from deepreap.cohort.draft import Draft
from deepreap.cohort.from_arrays import as_photographs, draft_from_arrays
from deepreap.cohort.grouping import match_eyes, with_groups
from deepreap.cohort.inspection import inspect_files, keypoint_store
from deepreap.cohort.reading.drafting import read_draft
from deepreap.cohort.sources import find_images
from deepreap.cohort.store import Store
from deepreap.cores import available_cores
from deepreap.encoders.preparation import picture_store
from deepreap.progress import announce
from deepreap.settings import Settings


def complete(draft: Draft, settings: Settings, for_training: bool = True) -> Checked:
    """Check every file, and find the repeated eyes."""
    cache, cores = settings.cache_dir, available_cores()
    stores = [keypoint_store(cache), picture_store(cache, settings.preparation)]
    files = inspect_files(draft.cohort.photographs, stores, cores)
    checked = check_cohort(draft, files, settings.skip_problems, for_training)
    return checked._replace(
        cohort=with_groups(checked.cohort, files, match_eyes(files, cache, cores))
    )


def read_cohort(
    images: str | Path, labels: Any = None, *, for_training: bool = True, **settings: Any
) -> Cohort:
    """Read a folder or a zip of photographs with its label sheet, as the workflow does.

    `settings` are the workflow's, such as `label_columns`, `group_column` and `cache_dir`. With
    `labelling={"folder": ...}`, that folder's gradings are read and its ledger keeps the split.
    With `for_training=False`, a target may have one outcome only, as in a set that is just scored.
    """
    chosen = Settings().changed({"images": images, "labels": labels}, settings)
    chosen.check_for_a_run()
    folder = chosen.labelling.folder
    batches, store = (filled_sheets(Path(folder)), Store(folder)) if folder else ([], None)
    draft = read_draft(find_images(chosen), chosen, batches, store)
    announce(describe_draft(draft))
    return replace(complete(draft, chosen, for_training).cohort, labelling_folder=folder)


def make_cohort(
    images: Any, labels: Any, patients: Sequence[Any] | None = None, **settings: Any
) -> Cohort:
    """A cohort from a list of files or RGB arrays, and a table of 1, 0 and NaN with a row for each."""
    chosen = Settings().changed(settings)
    photographs, _ = as_photographs(images, chosen.cache_dir)
    return complete(draft_from_arrays(photographs, labels, patients), chosen).cohort

"""Make a cohort."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from deepreap.cohort.batch_folders import filled_sheets
from deepreap.cohort.checks import check_cohort
from deepreap.cohort.cohort import Cohort
from deepreap.cohort.draft import Draft
from deepreap.cohort.from_arrays import as_photographs, draft_from_arrays
from deepreap.cohort.grouping import match_eyes, with_groups
from deepreap.cohort.inspection import inspect_files, keypoint_store
from deepreap.cohort.reading import read_draft
from deepreap.cohort.sources import find_images
from deepreap.cores import available_cores
from deepreap.encoders.preparation import picture_store
from deepreap.settings import Settings


def complete(draft: Draft, settings: Settings) -> tuple[Cohort, dict[str, Any]]:
    """Check every file and find the repeated eyes. Also return the counts of what was left out."""
    cache, cores = settings.cache_dir, available_cores()
    stores = [keypoint_store(cache), picture_store(cache, settings.preparation)]
    files = inspect_files(draft.cohort.photographs, stores, cores)
    cohort, counts = check_cohort(draft, files, settings.skip_problems)
    return with_groups(cohort, match_eyes(files, cache, cores)), counts


def read_cohort(images: str | Path, labels: Any = None, **settings: Any) -> Cohort:
    """Read a folder or a zip of photographs with its label sheet, as the workflow does.

    `settings` are the workflow's, such as `label_columns`, `group_column` and `cache_dir`. With
    `labelling={"folder": ...}`, that folder's graded batches are read and its ledger keeps the split.
    """
    chosen = Settings().changed({"images": images, "labels": labels}, settings)
    chosen.check_for_a_run()
    folder = chosen.labelling.folder
    draft = read_draft(*find_images(chosen), chosen, filled_sheets(Path(folder)) if folder else [])
    return replace(complete(draft, chosen)[0], labelling_folder=folder)


def make_cohort(
    images: Any, labels: Any, patients: Sequence[Any] | None = None, **settings: Any
) -> Cohort:
    """A cohort from a list of files or RGB arrays, and a table of 1, 0 and NaN with a row for each."""
    chosen = Settings().changed(settings)
    photographs = as_photographs(images, chosen.cache_dir)
    return complete(draft_from_arrays(photographs, labels, patients), chosen)[0]

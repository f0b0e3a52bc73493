"""Labels that are the names of folders, such as `train/glaucoma/1.jpg`."""

import os
import re
from collections.abc import Sequence
from pathlib import PurePosixPath

import pandas as pd

from deepreap.cohort.reading.facts import FACTS, PARTS
from deepreap.cohort.reading.rows import Rows
from deepreap.errors import UserError
from deepreap.io.cells import words

CLASS_COLUMN = "class"
_NAMES_A_CLASS = re.compile(
    r"normal|healthy|glaucoma|cataract|retinopathy|\b(dr|amd|mild|severe)\b"
)


def _part_of(folder: str) -> str | None:
    return PARTS.get(re.sub(r" ?(set|data|images)$", "", words(folder)))


def _layout(files: Sequence[str]) -> pd.DataFrame:
    """By file: its `split`, and the two folders that come next after those that all files share."""
    paths = [PurePosixPath(file).parent.parts for file in files]
    splits, others = [], []
    for folders in paths:
        parts = [
            (place, part)
            for place, name in enumerate(folders)
            if (part := _part_of(name)) is not None
        ]
        place, part = parts[-1] if parts else (-1, None)
        splits.append(part or None)
        # The classes lie under the part's folder, or else right above it.
        above = [name for name in folders[:place] if _part_of(name) is None]
        others.append(() if part == "" else folders[place + 1 :] or tuple(above))
    shared = len(os.path.commonprefix([each for each in others if each]))  # noqa: RUF071
    levels = [(*each[shared:], None, None)[:2] for each in others]
    return pd.DataFrame(levels, files, ["first", "second"], dtype=object).assign(split=splits)


def class_folders(files: Sequence[str]) -> tuple[list[str], bool]:
    """The folders that could be classes, and whether their names or their layout say that they are."""
    layout = _layout(files).dropna(subset="first")
    names = sorted(layout["first"].unique())
    is_in_both_parts = layout.groupby("first").split.nunique() > 1
    is_likely = is_in_both_parts.sum() > 1 or any(_NAMES_A_CLASS.search(words(n)) for n in names)
    return (names, is_likely) if len(names) > 1 else ([], False)


def rows_of_folders(files: pd.DataFrame) -> Rows:
    """As if a sheet gave each file its class and its part. A file in no class's folder is unlabelled."""
    layout = _layout(list(files.index))
    if layout["first"].nunique() < 2:
        raise UserError(
            "`labels` is `folders`, but the images do not lie in a folder for each class."
        )
    inner = layout.dropna(subset="second").groupby("second")["first"].nunique()
    inner = inner[~inner.index.isin(["left", "right", "images"])]
    if len(inner) > 1 and (inner == layout["first"].nunique()).all():
        raise UserError(
            f"With `labels: folders`, the classes could be {sorted(layout['first'].dropna().unique())} or "
            f"{list(inner.index)}. Keep one level of folders for the classes, or list the images in a sheet."
        )
    links = pd.DataFrame(index=layout.index, columns=["image", "row", *FACTS], dtype=object)
    links = links.assign(file=layout.index, split=layout.split)
    return Rows(pd.DataFrame({CLASS_COLUMN: layout["first"].fillna("")}, dtype=str), links)

"""The settings for choosing images and having them graded."""

from typing import Annotated

from pydantic import Field

from deepreap.settings.section import Chance, Count, FilePath, Section, Unique, setting


class Selection(Section):
    sizes: Annotated[list[Annotated[int, Field(ge=10)]], Unique] = setting(
        [350, 550, 700, 1000],
        "The stages selected_N. Those above half the training part are left out.",
    )


class Labelling(Section):
    folder: FilePath | None = setting(
        None, "The gradings, ledgers and batches. null: `labelling`, beside `outdir`."
    )
    listed: Count = setting(1000, "The length of label_next.csv.")
    batch_size: Count = 100
    graded_twice: Chance = setting(
        0.1, "The share of images that the grading page also shows to a second grader."
    )

"""Every setting, typed, with its default and its description.

`make config` writes config/config.yaml and config/schema.yaml from these classes. The Snakefile
reads them, so they need only pydantic, which comes with Snakemake.
"""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from deepreap.errors import UserError
from deepreap.settings import images as sections
from deepreap.settings.labelling import Labelling, Selection
from deepreap.settings.reading import DEMO, ReadingSettings
from deepreap.settings.report import Report
from deepreap.settings.section import Count, FilePath, Natural, Share, Unique, setting
from deepreap.settings.table import TableStudy

Splits = Annotated[list[Literal["grouped", "random"]], Field(min_length=1), Unique]
DEFAULT_CACHE = "~/.cache/deepreap"
# The settings that name something on the user's computer.
PLACES = (
    "images",
    "labels",
    "table",
    "outdir",
    "cache_dir",
    "weights_dir",
    "container",
    "worksheet",
)


def _not_one(folds: int) -> int:
    if folds == 1:
        raise ValueError("one fold leaves nothing to train on")
    return folds


Folds = Annotated[Natural, AfterValidator(_not_one)]


class Settings(ReadingSettings):
    """For example, `Settings().changed({"seed": 1, "frozen": {"mirror": False}})`."""

    table: FilePath | None = setting(
        None, "An ARFF, CSV, TSV or xlsx table. null: the Debrecen table from UCI."
    )
    target_column: str | None = setting(
        None, "A name, or a position from 1 if there is no header. null: see docs/table-study.md."
    )
    positive_class: str | int | float | bool | None = setting(
        None, "null: 1, yes or true; otherwise the rarer class."
    )
    table_header: bool | None = setting(
        None, "Whether the first row names the columns. null: found from the cells."
    )

    seed: Natural = setting(0, "Moves every split and draw.")
    runs: Count = setting(20, "How often steps 2 and 3 are repeated, with new draws.")
    outdir: Annotated[FilePath, Field(pattern="^[^{}]*$")] = "results"
    cache_dir: FilePath = DEFAULT_CACHE
    weights_dir: FilePath | None = setting(
        None, "Pretrained weights as DIR/BACKBONE/model.safetensors. null: Hugging Face."
    )
    gpu: bool = setting(False, "Run the backbone and train on a GPU, in the CUDA environment.")
    container: str | None = setting(
        None, "The image for `--sdm apptainer`. null: containers/cpu.sif, or gpu.sif with `gpu`."
    )

    splits: Splits | None = setting(
        None, "[grouped], [random] or both. null: both for VietAI, grouped for other data."
    )
    test_fraction: Share = 0.2
    cross_validation_folds: Folds = setting(
        0, "Above 0, also cross-validate over all labelled images."
    )
    preparation: sections.Preparation = sections.Preparation()
    learner: Literal["frozen", "finetune"] = setting("frozen", "Or finetune.")
    frozen: sections.Frozen = sections.Frozen()
    patch_head: sections.PatchHeadSettings = setting(
        sections.PatchHeadSettings(), "What the frozen learner adds for the model that is saved."
    )
    finetune: sections.Finetune = sections.Finetune()
    comparison: sections.Comparison = setting(
        sections.Comparison(), "Of networks for the finetune learner: each at each learning rate."
    )
    decisions: sections.DecisionSettings = sections.DecisionSettings()
    sweep: sections.Sweep = setting(sections.Sweep(), "Step 1.")
    spreading: sections.Spreading = setting(sections.Spreading(), "Step 2.")
    additions: sections.Additions = setting(
        sections.Additions(),
        "Step 3. The counts are for 2,748 training images, and scale with yours.",
    )
    selection: Selection = Selection()
    labelling: Labelling = Labelling()
    heat_maps: Count = setting(6, "How many test images each of Figures 4 and 5 shows.")
    report: Report = Report()
    demo_eyes: Count = setting(240, f"For `images: {DEMO}`.")

    table_study: TableStudy = TableStudy()

    def check_for_a_run(self) -> None:
        """The checks that look at the disk, or at several settings."""
        paths = [(key, getattr(self, key)) for key in ("images", "table", "weights_dir")]
        for key, path in paths + [("labels", each.sheet) for each in self.named_sheets()]:
            if path not in (None, DEMO) and not Path(path).exists():
                raise UserError(f"`{key}` names {path}, which does not exist.")
        if self.images and Path(self.images).resolve() == Path(self.outdir).resolve():
            raise UserError("`outdir` must not be the folder of the images.")
        if self.images and Path(self.images).resolve().is_relative_to(
            Path(self.outdir, "images").resolve()
        ):
            raise UserError("The results would be written among the images. Name another `outdir`.")
        if self.split_column is not None and "random" in (self.splits or []):
            raise UserError("`split_column` gives the split, so `splits` can't include random.")

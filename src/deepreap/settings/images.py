"""The sections of settings for the image study."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from deepreap.backbones import BACKBONES, CAN_BE_FINETUNED, CAN_BE_FROZEN
from deepreap.settings.section import (
    Chance,
    Count,
    FilePath,
    Natural,
    Positive,
    Section,
    Share,
    Shares,
    Unique,
    setting,
)

FinetunedBackbone = Literal[CAN_BE_FINETUNED]  # type: ignore[valid-type]


def _can_be_frozen(backbone: str) -> str:
    is_own = any(mark in backbone for mark in "/@") or Path(backbone).exists()
    if backbone not in CAN_BE_FROZEN and (backbone in BACKBONES or not is_own):
        raise ValueError(
            f"it should be one of {CAN_BE_FROZEN}, OWNER/NAME on Hugging Face, or a folder "
            "or an ONNX file that exists"
        )
    return backbone


class Preparation(Section):
    size: int = setting(
        224,
        "The side of the square, in pixels. A transformer rounds it down to whole patches.",
        ge=84,
        le=1036,
    )
    crop: bool = setting(True, "Crop to the retina, where one is found.")
    light_ground: bool = setting(
        True, "Also crop one on a white or grey ground, and make that black."
    )


class Frozen(Section):
    backbone: Annotated[FilePath, AfterValidator(_can_be_frozen)] = setting(
        "dinov2_small", f"One of {', '.join(CAN_BE_FROZEN)}, or your own: see docs/backbones.md."
    )
    mirror: bool = setting(
        True,
        "Average over each image and its mirror image. false if a label tells left from right.",
    )
    sixteen_bits: bool = setting(
        True, "Run the backbone in 16 bits where the processor is built for that. It is faster."
    )
    gamma: Positive = setting(0.5, "How fast the likeness of two images falls with their distance.")
    penalty: float = setting(0.2, "A larger one gives a smoother fit.", ge=0.001)


class PatchHeadSettings(Section):
    size: Annotated[int, Field(ge=84, le=1036)] | None = setting(
        448, "The side of the fine picture, in pixels. null: no fine pass, and no patch head."
    )
    units: Count = setting(32, "How many kinds of patch each fold's head can learn to look for.")
    steps: Count = setting(400, "How many batches each is trained on, if that is 10 to 40 epochs.")


class Finetune(Section):
    backbone: FinetunedBackbone = setting("inception_v3", f"One of {', '.join(CAN_BE_FINETUNED)}.")
    pretrained: bool = True
    dense_units: Count = 512
    epochs: Count = 8
    batch_size: int = setting(20, ge=2)
    learning_rate: Positive = 0.0002
    cosine_decay: bool = setting(
        True, "Without it, the epoch of best validation F2 is kept, not the last."
    )
    batch_norm_momentum: Share = 0.9
    zoom: float = setting(0.1, ge=0, le=0.5)
    shift: float = setting(0.1, ge=0, le=0.5)
    validation_fraction: Share = 0.1


class Comparison(Section):
    backbones: list[FinetunedBackbone] = setting([])
    learning_rates: list[Positive] = setting([])


class DecisionSettings(Section):
    calibrate: bool = setting(True, "The frozen learner always does.")
    operating_point: Literal["balanced", "f2"] = setting(
        "balanced",
        "Of the saved model. balanced: each finding's sensitivity and specificity weigh the same. "
        "f2: one threshold with the best F2, as the paper's stages have.",
    )
    threshold: Share | None = setting(None, "If set, this one threshold is used instead.")
    sensitivity: Annotated[float, Field(gt=0, le=1)] | None = setting(
        None, "If set, each label's threshold aims at this instead."
    )


class Sweep(Section):
    fractions: Shares = setting([0.2, 0.3, 0.4, 0.5, 0.6])
    validated_folds: Annotated[int, Field(ge=1, le=5)] | None = setting(
        None, "Of five. null: all for frozen, one for finetune."
    )
    tolerance: Chance = setting(0.01, "How much F2 a smaller training set may lose.")
    initial_fraction: Share | Literal["auto"] = setting(
        0.5, "Or auto: the smallest that is within the tolerance."
    )
    repeats_last: bool = setting(True, "Within a label combination, draw new eyes before repeats.")


class Spreading(Section):
    gamma: Positive | Annotated[list[Positive], Field(min_length=1)] = setting(
        [2, 5, 10, 20, 40], "Several: chosen by cross-validation. One number: fixed."
    )
    alpha: Share = setting(0.2, "How much an image listens to its neighbours.")
    dropped: Shares = setting([0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8])
    false_share: Chance = setting(0.01, "Of the training part.")
    unflattered: bool = setting(
        True, "Drop whole eyes, and only labels that the representation was not trained on."
    )
    least_cases: Count = setting(5, "A rarer category is not ranked.")


class Additions(Section):
    quotas: list[Natural] = setting([50, 25, 25], "For the most under-fit first.", min_length=1)
    spread: Natural = setting(20, "Unlabelled images, with the labels that spreading gave them.")
    categories: Annotated[list[str], Unique] | None = setting(
        None, "null: the under-fit ones that step 2 names."
    )

"""The one place that tells the learners apart: how each is made, and what its jobs need.

The Snakefile reads this, so it imports a learner only when one is made.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from deepreap.encoders.devices import configure
from deepreap.encoders.weights import Weights
from deepreap.settings import Settings

if TYPE_CHECKING:
    from deepreap.models.interface import Learner

# Snakemake lowers this to the cores that it was given.
MANY_THREADS = 16
FINETUNE_MODULES = ("models/finetune",)


@dataclass(frozen=True)
class LearnerPlan:
    """What a workflow must know to plan a learner's jobs."""

    backbone: str
    is_pretrained: bool
    # The settings that its fits read, and the modules that they never load.
    settings: tuple[str, ...]
    unused_modules: tuple[str, ...]
    # What it is trained on: "features" or "pictures".
    inputs: str
    # Whether training changes its representation, which has then seen the labels.
    trains_backbone: bool
    # An exact fit takes seconds and has no luck in it, so one job does all runs or fractions.
    is_exact: bool
    validated_folds: int
    selection_sizes: list[int]
    compared_backbones: list[str]
    training_environment: str
    scoring_environment: str
    # The model that users keep may be of a better kind than the steps' models. It is then also a stage.
    keeps_better_model: bool
    kept_settings: tuple[str, ...]
    keeping_environment: str
    keeping_threads: int
    keeping_memory_mb: int
    threads: int
    memory_mb: int
    minutes: int
    # How much larger the images are than the input that lists them.
    input_expands: int = 1
    # Of the steps' trainings, and of the frozen backbone's passes.
    gpus: int = 0
    backbone_gpus: int = 0


def plan_learner(settings: Settings) -> LearnerPlan:
    if settings.learner == "frozen":
        return LearnerPlan(
            backbone=settings.frozen.backbone,
            is_pretrained=True,
            settings=("learner", "frozen", "decisions"),
            unused_modules=FINETUNE_MODULES,
            inputs="features",
            trains_backbone=False,
            is_exact=True,
            validated_folds=settings.sweep.validated_folds or 5,
            selection_sizes=sorted(settings.selection.sizes),
            compared_backbones=[],
            training_environment="analysis",
            scoring_environment="backbone",
            keeps_better_model=True,
            kept_settings=("learner", "frozen", "patch_head", "decisions", "gpu"),
            keeping_environment="cuda" if settings.gpu else "backbone",
            # One for each of the patch head's folds.
            keeping_threads=5,
            keeping_memory_mb=4000,
            # One thread makes its sums, and so its choices, the same on any number of cores.
            threads=1,
            memory_mb=1500,
            minutes=20,
            backbone_gpus=int(settings.gpu),
        )
    read = ("learner", "finetune", "decisions", "gpu", "cache_dir", "seed")
    environment, threads = ("cuda", 4) if settings.gpu else ("training", MANY_THREADS)
    return LearnerPlan(
        backbone=settings.finetune.backbone,
        is_pretrained=settings.finetune.pretrained,
        settings=read,
        unused_modules=(),
        inputs="pictures",
        trains_backbone=True,
        is_exact=False,
        validated_folds=settings.sweep.validated_folds or 1,
        selection_sizes=[],
        compared_backbones=settings.comparison.backbones,
        training_environment=environment,
        scoring_environment="training",
        keeps_better_model=False,
        kept_settings=read,
        keeping_environment=environment,
        keeping_threads=threads,
        keeping_memory_mb=8000,
        threads=threads,
        memory_mb=8000,
        minutes=30 + settings.finetune.epochs * (1 if settings.gpu else 15),
        input_expands=60,
        gpus=int(settings.gpu),
    )


def make_learner(
    settings: Settings, weights: Weights | None = None, threads: int = 1, cards: int = 0
) -> Learner:
    """`cards` is the number of GPUs to share out, where no scheduler does that."""
    if settings.learner == "frozen":
        from deepreap.models.frozen import FrozenLearner

        return FrozenLearner(settings, weights, threads)
    configure(threads, settings.gpu, cards)
    import keras

    from deepreap.models.finetune import FinetuneLearner

    if settings.gpu:
        keras.mixed_precision.set_global_policy("mixed_float16")
    return FinetuneLearner(settings, weights, threads)


def make_kept_learner(
    settings: Settings, weights: Weights | None = None, threads: int = 1, cards: int = 0
) -> Learner:
    """The learner of the model that users keep. The paper's steps need too many fits for it."""
    if settings.learner == "frozen":
        from deepreap.models.blend import BlendLearner
        from deepreap.models.frozen import FrozenLearner

        if settings.gpu:
            configure(threads, True, cards)
        return BlendLearner(FrozenLearner(settings, weights, threads))
    return make_learner(settings, weights, threads, cards)

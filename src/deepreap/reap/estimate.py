"""How long a study will take when each of its trainings is of a whole network."""

from collections.abc import Sequence

from deepreap.reap.sweep import FOLDS
from deepreap.settings import Settings

# InceptionV3 at 224 px, trained on one image once, on one AVX2 core.
_CORE_SECONDS, _AT_SIZE = 0.35, 224
_STAGES_OF_EACH_RUN = ("initial", "refined", "random_control")


def time_estimate(
    settings: Settings,
    labelled: int,
    swept: Sequence[float],
    splits: int,
    compared: int,
    cores: int,
) -> str:
    """`swept` holds the fraction of each training of the sweep, and `compared` counts other networks."""
    all_but_a_fold, initial = 1 - 1 / FOLDS, settings.sweep.initial_fraction
    # Each training, as the share of the training part that it takes.
    shares = [min(fraction, all_but_a_fold) for fraction in swept]
    shares += (
        [0.5 if initial == "auto" else float(initial)] * len(_STAGES_OF_EACH_RUN) * settings.runs
    )
    shares = [*shares, 1] * splits + [all_but_a_fold] * compared
    epochs = settings.finetune.epochs
    message = f"The whole plan is {len(shares)} trainings of {epochs} epochs."
    if settings.gpu:
        return message
    passes = sum(shares) * labelled * (1 - settings.test_fraction) * epochs
    hours = passes * _CORE_SECONDS * (settings.preparation.size / _AT_SIZE) ** 2 / cores / 3600
    return (
        f"{message} On these {cores} CPU cores, expect about {hours:.1f} hours ({hours / 24:.1f} "
        "days). You can stop at any time and go on later; with a GPU, set `gpu=true`."
    )

"""The learner that a config names."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from deepreap.encoders.weights import Weights
from deepreap.io.files import read_json
from deepreap.models.interface import Learner


def make_learner(
    settings: Mapping[str, Any], weights: str | None, threads: int, cards: int = 0
) -> Learner:
    """`weights` is the path of the record that `fetch_weights` wrote. Only finetune needs it."""
    if settings["name"] == "frozen":
        from deepreap.models.frozen import FrozenLearner

        return FrozenLearner(settings["model"], settings["decisions"])
    from deepreap.models.devices import configure

    configure(threads, settings["gpu"], cards)
    from deepreap.models.finetune import FinetuneLearner

    start = Weights(**read_json(weights)) if weights else None
    cache = Path(settings["cache"])
    return FinetuneLearner(
        settings["model"], settings["decisions"], start, cache, settings["seed"], threads
    )

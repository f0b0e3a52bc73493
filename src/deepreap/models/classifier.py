"""The model that a user keeps: it is trained on a cohort, scores photographs, and is saved."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.dataset import Dataset, require_both_outcomes, require_enough
from deepreap.cohort.from_arrays import Images, as_photographs
from deepreap.cohort.inspection import photographs_in
from deepreap.cohort.targets import Targets
from deepreap.cores import available_cores
from deepreap.encoders.preparation import framed
from deepreap.encoders.weights import Weights
from deepreap.errors import UserError
from deepreap.io.errors import UnreadableImage
from deepreap.io.framing import from_square
from deepreap.models.familiarity import fit_familiarity
from deepreap.models.heat_maps import HeatMap
from deepreap.models.interface import Learner, Predictor
from deepreap.models.learners import make_learner
from deepreap.models.saving import Trained, load_trained, save_trained, settings_of
from deepreap.models.training_eyes import TrainingEyes
from deepreap.progress import announce
from deepreap.seeds import integer_seed
from deepreap.settings import Settings

_UNFAMILIAR = "is unlike the training images, so its probabilities can't be trusted"


class Scored(NamedTuple):
    """`flagged` has the `image` and the `reason` of each that is passed over, unreadable or unfamiliar."""

    predictions: pd.DataFrame
    flagged: pd.DataFrame
    # `image`, its `quality` from 0 to 1, and whether it is `usable`, as 1 or 0.
    quality: pd.DataFrame


class Classifier:
    """A model of photographs. It takes the workflow's settings, and shares its cache.

    model = Classifier(seed=1, frozen={"mirror": False}).fit(train)
    model.predict("new_photographs")
    model.save("model")
    """

    def __init__(
        self,
        settings: Settings | None = None,
        *,
        threads: int | None = None,
        weights: Weights | None = None,
        **changes: Any,
    ) -> None:
        settings = settings or Settings()
        self.settings = settings.changed(changes) if changes else settings
        self.threads, self._weights = threads or available_cores(), weights
        self._trained: Trained | None = None

    def __repr__(self) -> str:
        state = f"for {', '.join(self.targets.names)}" if self._trained else "not yet fitted"
        return f"<Classifier, {self.settings.learner}, {state}>"

    @cached_property
    def learner(self) -> Learner:
        return make_learner(self.settings, self._weights, self.threads)

    @property
    def trained(self) -> Trained:
        if self._trained is None:
            raise UserError(
                "This model has not been trained. Call `fit` first, or `deepreap.load`."
            )
        return self._trained

    @property
    def targets(self) -> Targets:
        return self.trained.predictor.decisions.targets

    def encode(self, cohort: Cohort) -> Dataset:
        """The cohort with the inputs that the learner takes: by default, a row of features each."""
        return cohort.dataset(self.learner.encoder.training_inputs(photographs_in(cohort)))

    def fit(self, cohort: Cohort) -> Self:
        """Learn from all of `cohort`: its labels, and any unlabelled repeats of an eye."""
        require_enough(cohort.photographs.group[cohort.labelled.index])
        require_both_outcomes(cohort.labelled, cohort.targets)
        images = self.encode(cohort)
        training, unlabelled = images[images.is_labelled], images[~images.is_labelled]
        seed = integer_seed(self.settings.seed, "full")
        return self.adopt(self.learner.fit(training, seed, None, unlabelled), training, cohort)

    def adopt(self, predictor: Predictor, training: Dataset, cohort: Cohort) -> Self:
        """Take a predictor that the learner has already fitted to `training`, a part of `cohort`."""
        photographs = photographs_in(cohort.subset(list(training.names)))
        self._trained = Trained(
            predictor,
            fit_familiarity(predictor.represent(training.inputs), training.groups),
            TrainingEyes.of(photographs, self.settings.cache_dir),
            len(training),
        )
        return self

    def predict(self, images: Images) -> pd.DataFrame:
        """`image`, `label`, `probability` and `predicted`, with a row for each image and label.

        `images` is a cohort, a folder, a zip, a file, an RGB array, or a list of files or arrays.
        A file that can't be read is named and gets no rows; `score` also returns that list.
        """
        predictions, flagged, _ = self.score(images)
        if len(flagged):
            announce("\n".join([*flagged.reason.head(10), f"{len(flagged)} images are flagged."]))
        return predictions

    def score(self, images: Images) -> Scored:
        """The predictions, and the images that are unreadable or unlike the training images."""
        predictor = self.trained.predictor
        photographs, passed_over = as_photographs(images, self.settings.cache_dir)
        names, tables, qualities = (photograph.name for photograph in photographs), [], []
        flagged = list(passed_over.items())
        for block in self.learner.encoder.blocks(photographs):
            named = [(next(names), inputs) for inputs in block]
            flagged += [(name, str(why)) for name, why in named if isinstance(why, UnreadableImage)]
            if read := [(name, row) for name, row in named if isinstance(row, np.ndarray)]:
                own = np.array([name for name, _ in read], object)
                inputs = np.stack([row for _, row in read])
                tables.append(predictor.decisions.table(own, predictor.scores(inputs)))
                qualities.append(self.quality(own, inputs))
                flagged += [(name, _UNFAMILIAR) for name in own[qualities[-1].usable == 0]]
        reasons = [(name, f"{name} {why}") for name, why in flagged]
        if not tables:
            raise UserError("\n".join(reason for _, reason in reasons) or "There are no images.")
        return Scored(
            pd.concat(tables, ignore_index=True),
            pd.DataFrame(reasons, columns=["image", "reason"]),
            pd.concat(qualities, ignore_index=True),
        )

    def quality(self, names: np.ndarray, inputs: np.ndarray) -> pd.DataFrame:
        trained = self.trained
        usable = ~trained.familiarity.is_unfamiliar(trained.predictor.represent(inputs))
        return pd.DataFrame({"image": names, "quality": usable * 1.0, "usable": usable * 1})

    def about(self) -> dict[str, Any]:
        """What a report says of the model. Only findings have a threshold."""
        decisions = self.trained.predictor.decisions
        return {
            "training_images": self.trained.training_images,
            "thresholds": {
                target.name: float(decisions.thresholds[outputs.start])
                for target, _, outputs in self.targets.columns()
                if target.has_threshold
            },
            "operating_point": "f2",
            "method": "",
        }

    def explain(
        self, image: str | Path | np.ndarray, labels: str | Sequence[str] | None = None
    ) -> list[HeatMap]:
        """Heat maps of one photograph: for `labels`, or else for its predicted pathologies.

        Those come with the likeliest first. With none, the likeliest label is explained.
        """
        (photograph, *others), _ = as_photographs(image, self.settings.cache_dir)
        if others:
            raise UserError("`explain` takes one photograph at a time.")
        predictor, encoder = self.trained.predictor, self.learner.encoder
        try:
            pixels = photograph.pixels()
        except UnreadableImage as problem:
            raise UserError(f"{photograph.name} {problem}") from None
        scores = predictor.scores(encoder.encode(photograph)[None])
        (probabilities,), (calls,) = (
            predictor.decisions.probabilities(scores),
            predictor.decisions.calls(scores),
        )
        likeliest, is_shown = np.argsort(-probabilities), calls & self.targets.pathologies()
        if labels is None:
            shown = [n for n in likeliest if is_shown[n]] or [likeliest[0]]
        else:
            shown = list(map(self._label_number, [labels] if isinstance(labels, str) else labels))
        outputs = [self.targets.explaining_outputs()[n] for n in shown]
        cams = self.learner.heat(predictor, encoder.pictures.make(pixels), outputs)
        _, box = framed(pixels, encoder.preparation)
        laid = (from_square(cam, box, pixels.shape).clip(0) for cam in cams)
        return [
            HeatMap(self.targets.labels[n], probabilities[n], heat / (heat.max() or 1), pixels)
            for n, heat in zip(shown, laid, strict=True)
        ]

    def _label_number(self, label: str) -> int:
        if label not in self.targets.labels:
            raise UserError(f"The model has no label {label!r}. It has {self.targets.labels}.")
        return self.targets.labels.index(label)

    def save(self, folder: str | Path) -> None:
        """Write a folder that `deepreap.load` and `deepreap predict` open."""
        save_trained(Path(folder).expanduser(), self.trained, self.settings.learner, self.learner)

    @classmethod
    def load(cls, folder: str | Path, **options: Any) -> Self:
        """`options` are those of the constructor, such as `cache_dir` and `weights_dir`."""
        folder = Path(folder).expanduser()
        model = cls(**settings_of(folder) | options)
        model._trained = load_trained(folder, model.learner)
        return model

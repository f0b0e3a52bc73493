"""The model that a user keeps: it is trained on a cohort, scores photographs, and is saved."""

from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from deepreap.cohort.cohort import Cohort
from deepreap.cohort.dataset import Dataset, require_both_outcomes, require_enough
from deepreap.cohort.from_arrays import Images, as_photographs
from deepreap.cohort.inspection import photographs_in
from deepreap.cohort.targets import Grade, Targets
from deepreap.cores import available_cores
from deepreap.encoders.preparation import framed
from deepreap.encoders.weights import Weights
from deepreap.errors import UserError
from deepreap.io.errors import UnreadableImage
from deepreap.io.framing import from_square
from deepreap.io.photograph import Photograph
from deepreap.models.adapted import unadapted
from deepreap.models.gate_training import train_gate
from deepreap.models.heat_maps import HeatMap
from deepreap.models.interface import Learner, Predictor
from deepreap.models.learners import make_kept_learner, make_learner
from deepreap.models.model_format import read_description
from deepreap.models.operating_points import calls_in_words, for_use
from deepreap.models.quality import Looks
from deepreap.models.referral import withhold_healthy_calls
from deepreap.models.saving import Trained, load_trained, save_trained, settings_of
from deepreap.models.training_eyes import TrainingEyes, cached_eyes
from deepreap.progress import announce
from deepreap.seeds import integer_seed
from deepreap.settings import Settings

_NOT_USABLE = "is not usable: it is too poor, or unlike the training images"


class Scored(NamedTuple):
    """`flagged` has the `image` and the `reason` of each that is passed over, unreadable or not usable."""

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
        return make_kept_learner(self.settings, self._weights, self.threads)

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
        """The cohort with the inputs of the paper's steps: by default, a row of features each."""
        encoder = make_learner(self.settings, self._weights, self.threads).encoder
        return cohort.dataset(encoder.training_inputs(photographs_in(cohort)))

    def inputs_of(self, cohort: Cohort) -> Dataset:
        """The cohort with the inputs that this model takes."""
        return cohort.dataset(self.learner.encoder.training_inputs(photographs_in(cohort)))

    def fit(self, cohort: Cohort) -> Self:
        """Learn from all of `cohort`: its labels, and any unlabelled repeats of an eye."""
        require_enough(cohort.photographs.group[cohort.labelled.index])
        require_both_outcomes(cohort.labelled, cohort.targets)
        images = self.inputs_of(cohort)
        training, unlabelled = images[images.is_labelled], images[~images.is_labelled]
        del images
        seed = integer_seed(self.settings.seed, "full")
        return self.adopt(
            self.learner.fit(training, seed, None, unlabelled), cohort, cohort.labelled
        )

    def adopt(self, predictor: Predictor, cohort: Cohort, labels: pd.DataFrame) -> Self:
        """Add calls and a gate to a predictor that was fitted to `labels` of the training part `cohort`."""
        training = cohort.dataset(np.zeros(len(labels)), labels)
        return self.take(
            Trained(
                for_use(predictor, training, self.settings.decisions),
                train_gate(cohort, labels.index, partial(self._looks, predictor)),
                len(labels),
                TrainingEyes.of(
                    photographs_in(cohort.photographs.loc[labels.index]), self.settings.cache_dir
                ),
            )
        )

    def take(self, trained: Trained) -> Self:
        self._trained = trained
        return self

    def _looks(self, predictor: Predictor, photographs: Sequence[Photograph]) -> Looks:
        encoder = self.learner.encoder
        sharpness = encoder.stacked(encoder.sharpness, photographs, "Sharpness")
        return Looks(self.learner.appearance(unadapted(predictor), photographs), sharpness)

    def predict(self, images: Images) -> pd.DataFrame:
        """`image`, `label`, `probability` and `predicted`, with a row for each image and label.

        `images` is a cohort, a folder, a zip, a file, an RGB array, or a list of files or arrays.
        A file that can't be read is named and gets no rows; `score` also returns that list.
        `predicted` is empty where a photograph that is not usable would have been called healthy.
        """
        predictions, flagged, quality = self.score(images)
        if len(flagged):
            announce("\n".join([*flagged.reason.head(10), f"{len(flagged)} images are flagged."]))
        return withhold_healthy_calls(predictions, quality, self.targets)

    def score(self, images: Images) -> Scored:
        """The predictions before the quality gate, the flagged images, and each one's quality."""
        predictor = self.trained.predictor
        photographs, passed_over = as_photographs(images, self.settings.cache_dir)
        waiting, tables, qualities = iter(photographs), [], []
        flagged = list(passed_over.items())
        for block in self.learner.encoder.blocks(photographs):
            paired = [(next(waiting), inputs) for inputs in block]
            flagged += [
                (each.name, str(why)) for each, why in paired if isinstance(why, UnreadableImage)
            ]
            if read := [(each, row) for each, row in paired if isinstance(row, np.ndarray)]:
                quality = self.quality([each for each, _ in read])
                scores = predictor.scores(np.stack([row for _, row in read]))
                tables.append(predictor.decisions.table(quality.image.to_numpy(object), scores))
                qualities.append(quality)
                flagged += [(name, _NOT_USABLE) for name in quality.image[quality.usable == 0]]
        reasons = [(name, f"{name} {why}") for name, why in flagged]
        if not tables:
            raise UserError("\n".join(reason for _, reason in reasons) or "There are no images.")
        return Scored(
            pd.concat(tables, ignore_index=True),
            pd.DataFrame(reasons, columns=["image", "reason"]),
            pd.concat(qualities, ignore_index=True),
        )

    def quality(self, photographs: Sequence[Photograph]) -> pd.DataFrame:
        quality = self.trained.gate.quality(self._looks(self.trained.predictor, photographs))
        names = [photograph.name for photograph in photographs]
        return pd.DataFrame({"image": names, "quality": quality, "usable": (quality >= 0.5) * 1})

    def about(self) -> dict[str, Any]:
        """What a report says of the model: findings have `thresholds`, and grades have `cuts`."""
        predictor, gate, training_images, _ = self.trained
        decisions, first = predictor.decisions, unadapted(predictor)
        own = [
            (target, decisions.thresholds[outputs]) for target, _, outputs in self.targets.columns()
        ]
        said = [self.learner.method(first), calls_in_words(decisions), gate.method()]
        if first is not predictor:
            said.insert(1, "It was then adapted to another clinic, with labels from there.")
        return {
            "training_images": training_images,
            "thresholds": {t.name: float(values[0]) for t, values in own if t.has_threshold},
            "cuts": {
                t.name: t.cut_points(values).tolist() for t, values in own if isinstance(t, Grade)
            },
            "operating_point": decisions.operating_point,
            "method": " ".join(said),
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
            with photograph.decoded_once():
                pixels, scores = (
                    photograph.pixels(),
                    predictor.scores(encoder.encode(photograph)[None]),
                )
        except UnreadableImage as problem:
            raise UserError(f"{photograph.name} {problem}") from None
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
        cams = self.learner.heat(unadapted(predictor), photograph, outputs)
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

    def save(self, folder: str | Path, training_eyes: str | Path | None = None) -> None:
        """Write a folder that `deepreap.load` and `deepreap predict` open, and that may be handed over.

        What `evaluate` needs to recognise the training eyes goes to the file `training_eyes`, or
        else into the cache.
        """
        trained, settings = self.trained, self.settings
        key = save_trained(Path(folder).expanduser(), trained, settings.learner, self.learner)
        if trained.training_eyes:
            trained.training_eyes.save(
                Path(training_eyes or cached_eyes(key, settings.cache_dir)), key
            )

    @classmethod
    def load(cls, folder: str | Path, **options: Any) -> Self:
        """`options` are those of the constructor, such as `cache_dir` and `weights_dir`."""
        folder = Path(folder).expanduser()
        model = cls(**settings_of(folder) | options)
        if read_description(folder)["format_version"] == 1:
            # It holds the same kind of predictor as the paper's steps use.
            model.learner = make_learner(model.settings, model._weights, model.threads)
        return model.take(load_trained(folder, model.learner))

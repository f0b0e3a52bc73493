"""From files to a saved model, with an empty cache, against plain fine-tuning at the same size."""

from tempfile import TemporaryDirectory

import yaml

import deepreap
from benchmarks.plain_keras import epoch_seconds
from benchmarks.timing import Inputs, Row, timed
from deepreap.cohort.synthetic import synthetic_study
from deepreap.encoders.weights import find_weights

EPOCHS, GENERATED_EYES = 20, 400


def measure(inputs: Inputs) -> list[Row]:
    if inputs.study:
        study = yaml.safe_load(inputs.study.read_text())
    else:
        study = {"images": synthetic_study(inputs.cache_dir, GENERATED_EYES)}
    weights = find_weights("dinov2_small", inputs.cache_dir)

    def train(scratch: str) -> deepreap.Classifier:
        training, _ = deepreap.read_cohort(**study | {"cache_dir": scratch}).split()
        model = deepreap.Classifier(cache_dir=scratch, weights=weights).fit(training)
        model.save(f"{scratch}/model")
        return model

    with TemporaryDirectory() as scratch:
        ours, model = timed(lambda: train(scratch))
    images, size = model.trained.training_images, model.settings.patch_head.size or 224
    theirs = EPOCHS * epoch_seconds(images, len(model.targets.labels), size)
    peer = f"{EPOCHS} Keras epochs of InceptionV3 on {images} images of {size} px"
    return [
        Row("model_vs_finetune", ours, peer, theirs, "One epoch is timed. No download is timed.")
    ]

"""Save the model to use, and its predictions for the unlabelled images."""

from pathlib import Path

from adapter import Job, run
from learning import Catalogue, weights

from deepreap.cohort.vietai import submission
from deepreap.models.classifier import Classifier
from deepreap.models.interface import predict


def main(job: Job) -> None:
    images, model = (
        Catalogue(job),
        Classifier(job.settings, threads=job.threads, weights=weights(job)),
    )
    predictor = model.learner.load(Path(job.input.model), images.cohort.targets)
    model.adopt(predictor, images.read(job.input.train), images.cohort).save(job.output.model)
    predictions = predict(predictor, images.pick(images.part("unlabelled")))
    job.write({"predictions": predictions, "about": model.about()})
    test = images.pick(images.part("test"))
    job.write({"test_predictions": predict(predictor, test)})
    job.write({"test_quality": model.quality(test.names, test.inputs)})
    if job.output.get("submission"):
        job.write({"submission": submission(predictions)})


run(main)

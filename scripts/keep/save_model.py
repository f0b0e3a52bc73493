"""Save the model to use, and its predictions for the test part and for the unlabelled images."""

from pathlib import Path

from adapter import Job, run
from learning import KeptCatalogue, weights

from deepreap.cohort.inspection import photographs_in
from deepreap.cohort.vietai import submission
from deepreap.io.files import read_labels, read_table
from deepreap.models.classifier import Classifier
from deepreap.models.interface import predict


def main(job: Job) -> None:
    images, parts = KeptCatalogue(job), read_table(job.input.parts).set_index("image").part
    fitted = images.learner.load(Path(job.input.model), images.cohort.targets)
    model = Classifier(job.settings, threads=job.threads, weights=weights(job))
    model.adopt(fitted, images.cohort.training_part(parts), read_labels(job.input.train))
    model.save(job.output.model, job.output.training_eyes)

    test, unlabelled = images.part("test"), images.part("unlabelled")
    job.write({"test_predictions": predict(model.trained.predictor, images.pick(test))})
    job.write({"test_quality": model.quality(photographs_in(images.cohort.subset(test.index)))})
    job.write({"predictions": predict(model.trained.predictor, images.pick(unlabelled))})
    job.write({"about": model.about()})
    if job.output.get("submission"):
        # The competition is scored by F2, so these calls are those of the stage `full`.
        job.write({"submission": submission(predict(fitted, images.pick(unlabelled)))})


run(main)

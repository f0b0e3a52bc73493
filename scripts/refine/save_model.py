"""Save the model to use, and its predictions for the unlabelled images."""

from pathlib import Path

from adapter import Job, run
from learning import collection, learner

from deepreap.cohort.dataset import read_labels
from deepreap.cohort.vietai import submission
from deepreap.encoders.preparation import keypoint_store
from deepreap.encoders.weights import Weights
from deepreap.io.files import read_json, read_table, write_table
from deepreap.models.interface import predict
from deepreap.models.saved import save_image_model
from deepreap.models.training_eyes import save_training_eyes


def main(job: Job) -> None:
    images, folder = collection(job), Path(job.output.model)
    training, model = images.read(job.input.train), learner(job).load(Path(job.input.model))
    backbone = Weights(**read_json(job.input.backbone)) if job.input.backbone else None
    save_image_model(folder, model, training, job.params.preparation, backbone, job.params.mirror)
    digests = sorted(read_table(job.input.photographs).set_index("image").digest[training.names])
    keypoints = keypoint_store(job.params.cache)
    save_training_eyes(folder, digests, [keypoints[digest] for digest in digests])

    labels = read_labels(job.input.labels)
    predictions = predict(
        model, images.pick(labels[labels.isna().all(axis=1)]), training.categories
    )
    write_table(predictions, job.output.predictions)
    if job.output.get("submission"):
        write_table(submission(predictions), job.output.submission)


run(main)

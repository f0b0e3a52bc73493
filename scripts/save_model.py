"""Save the model to use, and its predictions for the unlabelled images."""

from pathlib import Path

from adapter import Job, run
from learning import collection, learner

from deepreap.data.dataset import read_labels
from deepreap.data.preparation import keypoint_store
from deepreap.data.training_eyes import save_training_eyes
from deepreap.data.vietai import submission
from deepreap.files import read_json, read_table, write_table
from deepreap.learners.interface import predict
from deepreap.learners.saved import save_image_model
from deepreap.learners.weights import Weights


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

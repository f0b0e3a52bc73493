"""The stages selected_N, and random sets of the same sizes."""

from adapter import Job, run
from learning import Catalogue

from deepreap.models.frozen import closed_form_head
from deepreap.reap.selected import selected_stages


def main(job: Job) -> None:
    images, settings = Catalogue(job), job.settings
    training, test = images.read(job.input.train), images.pick(images.part("test"))
    head, sizes = closed_form_head(settings), settings.selection.sizes
    job.write(selected_stages(head, training, test, sizes, settings.runs, settings.seed)._asdict())


run(main)

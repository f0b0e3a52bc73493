"""Find a study's photographs: the user's own, the demo's, or the competition's."""

from pathlib import Path

from deepreap.cohort.synthetic import synthetic_study
from deepreap.io.archives import image_files
from deepreap.io.listing import mark_as_output
from deepreap.settings import DEMO, Settings


def find_images(settings: Settings) -> tuple[Path, list[str]]:
    """A folder, and the paths from it to each image."""
    cache = Path(settings.cache_dir)
    mark_as_output(cache)
    if settings.images == DEMO:
        source = synthetic_study(cache, settings.demo_eyes)
    elif settings.images:
        source = Path(settings.images)
    else:
        from deepreap.io.kaggle_source import download_competition

        source = download_competition(cache)
    folder, files = image_files(source, cache)
    return folder.absolute(), files

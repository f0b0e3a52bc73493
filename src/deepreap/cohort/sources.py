"""Find a study's photographs: the user's own, the demo's, or the competition's."""

from pathlib import Path

from deepreap.cache import make_private
from deepreap.cohort.synthetic import synthetic_study
from deepreap.io.archives import image_files
from deepreap.io.listing import Listing, mark_as_output
from deepreap.settings import DEMO, Settings


def find_images(settings: Settings) -> Listing:
    cache = Path(settings.cache_dir)
    make_private(cache)
    mark_as_output(cache)
    if settings.images == DEMO:
        source = synthetic_study(cache, settings.demo_eyes)
    elif settings.images:
        source = Path(settings.images)
    else:
        from deepreap.io.kaggle_source import download_competition

        source = download_competition(cache)
    listing = image_files(source, cache)
    return listing._replace(folder=listing.folder.absolute())

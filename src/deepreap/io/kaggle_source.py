"""Download the VietAI competition through Kaggle's own client."""

import io
import zipfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

import requests
import urllib3

from deepreap.cache import atomic
from deepreap.errors import UserError
from deepreap.progress import announce

COMPETITION = "vietai-advance-retinal-disease-detection-2020"
_OR_LOCAL = "If you already have the data, use `--config images=FOLDER_OR_ZIP`."
_NO_CREDENTIALS = (
    "Kaggle found no valid credentials. Create a token at https://www.kaggle.com/settings/api "
    f"and set KAGGLE_API_TOKEN to it, or put kaggle.json in ~/.kaggle. {_OR_LOCAL}"
)
_RULES = (
    "Kaggle refused the download. Sign in and accept the competition's rules at "
    f"https://www.kaggle.com/competitions/{COMPETITION}/rules, then run again. {_OR_LOCAL}"
)
_CUT_OFF = (
    f"The download from Kaggle failed or was cut off. Check the network and run again. {_OR_LOCAL}"
)


def _fetch(folder: Path) -> None:
    # The client's messages and errors can quote tokens and signed addresses, so none is passed on.
    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            from kaggle import KaggleApi  # Importing it already signs in.

            client = KaggleApi()
            client.authenticate()
            client.competition_download_files(COMPETITION, str(folder))
    except SystemExit:
        raise UserError(_NO_CREDENTIALS) from None
    except requests.HTTPError as error:
        status = error.response.status_code if error.response is not None else 0
        raise UserError({401: _NO_CREDENTIALS, 403: _RULES}.get(status, _CUT_OFF)) from None
    except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError):
        raise UserError(_CUT_OFF) from None


def download_competition(cache_dir: Path) -> Path:
    """The competition's zip, fetched once."""
    folder = cache_dir / "kaggle"
    archive = folder / f"{COMPETITION}.zip"
    if not folder.is_dir():
        announce(f"Downloading {COMPETITION} from Kaggle.")
        with atomic(folder) as scratch:
            scratch.mkdir()
            _fetch(scratch)
            if not zipfile.is_zipfile(scratch / archive.name):
                raise UserError(_CUT_OFF)
    return archive

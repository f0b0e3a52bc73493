"""Download the VietAI competition through Kaggle's own client."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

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
_SILENT = f"Kaggle did not answer in time. Check the network or proxy, and run again. {_OR_LOCAL}"
_EXPIRED = f"Kaggle's download link had expired. Run again to get a new one. {_OR_LOCAL}"
_BY_STATUS = {
    401: _NO_CREDENTIALS,
    403: _RULES,
    404: f"Kaggle no longer has the competition {COMPETITION}, or does not show it to you. {_OR_LOCAL}",
    429: f"Kaggle has had too many requests from you. Wait some minutes, and run again. {_OR_LOCAL}",
}
_TIMEOUT_SECONDS = 60


@contextmanager
def _timing_out() -> Iterator[None]:
    """Kaggle's client sets no time-out on its own requests, and offers no way to set one."""
    send = requests.Session.send

    def send_in_time(session: requests.Session, request: Any, **options: Any) -> requests.Response:
        return send(session, request, **options | {"timeout": _TIMEOUT_SECONDS})

    with patch.object(requests.Session, "send", send_in_time):
        yield


def _advice(response: requests.Response | None) -> str:
    if response is None:
        return _CUT_OFF
    # Kaggle itself is asked by POST. It then sends us on to a signed address, which we GET.
    if response.request.method == "GET" and response.status_code in (400, 401, 403, 410):
        return _EXPIRED
    return _BY_STATUS.get(response.status_code, _CUT_OFF)


def _fetch(folder: Path) -> None:
    # The client's messages and errors can quote tokens and signed addresses, so none is passed on.
    try:
        with _timing_out(), redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            from kaggle import KaggleApi  # Importing it already signs in.

            client = KaggleApi()
            client.authenticate()
            client.competition_download_files(COMPETITION, str(folder))
    except SystemExit:
        raise UserError(_NO_CREDENTIALS) from None
    except requests.HTTPError as error:
        raise UserError(_advice(error.response)) from None
    except requests.Timeout:
        raise UserError(_SILENT) from None
    except requests.RequestException, urllib3.exceptions.HTTPError, ValueError:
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

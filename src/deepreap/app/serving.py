"""Serve the page on this computer only, until the user stops it."""

import secrets
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import uvicorn

from deepreap.app.routes import make_app
from deepreap.app.sitting import Sitting
from deepreap.app.study_run import StudyRun
from deepreap.errors import UserError

_LOOPBACK = "127.0.0.1"
# How long the model's threads may keep Python from a request, each time that it needs its turn.
_SWITCH_SECONDS = 0.0005


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise UserError(
            f"Port {port} can't be used ({error.strerror}). Name another in `--port`."
        ) from None
    # Otherwise the body of a reply waits some 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


@contextmanager
def _opened_in_browser(address: str, folder: Path) -> Iterator[None]:
    """Through a private file: other users of this computer can read a browser's command line."""
    with NamedTemporaryFile("w", prefix="open-", suffix=".html", dir=folder) as page:
        page.write(f'<meta http-equiv="refresh" content="0; url={address}">')
        page.flush()
        opening = Path(page.name).absolute().as_uri()
        threading.Thread(target=webbrowser.open, args=[opening], daemon=True).start()
        yield


def serve(
    sitting: Sitting, run: StudyRun, listener: socket.socket, grader: str | None, browser: bool
) -> None:
    key = secrets.token_urlsafe(24)
    address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/{key}/"
    config = uvicorn.Config(
        make_app(sitting, run, key, grader),
        lifespan="off",
        ws="none",
        log_level="warning",
        # The log would hold the key.
        access_log=False,
        timeout_keep_alive=600,
        timeout_graceful_shutdown=5,
    )
    sys.setswitchinterval(_SWITCH_SECONDS)
    sitting.model.start()
    print(
        f"\nGrade at {address}\nKeep that address to yourself. Ctrl-C stops the page.", flush=True
    )
    opening = _opened_in_browser(address, sitting.study.folder) if browser else nullcontext()
    # Uvicorn stops on either signal, and then raises it again. Both must get as far as `finally`.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with opening, suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
    finally:
        sitting.model.stop()
        run.stop()

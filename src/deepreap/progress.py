"""Progress and messages, for a terminal, a notebook or a job's log."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import TextIO

from tqdm import tqdm

# Where a person is watching, while all other output goes to a log.
_terminal: TextIO | None = None


@contextmanager
def output_to(log: TextIO) -> Iterator[None]:
    """Send all output to `log`, but let progress and announcements still reach the terminal."""
    global _terminal
    _terminal = sys.stderr
    try:
        with redirect_stdout(log), redirect_stderr(log):
            yield
    finally:
        _terminal = None


def progress[Item](items: Iterable[Item], what: str, total: int | None = None) -> Iterable[Item]:
    stream = _terminal or sys.stderr
    # A file keeps every redraw, so redraw seldom there.
    pause = 0.5 if stream.isatty() or "ipykernel" in sys.modules else 30
    return tqdm(
        items, what, total, file=stream, mininterval=pause, maxinterval=pause, delay=min(pause, 2)
    )


def announce(message: str) -> None:
    """Show a message to the user, and keep it in the job's log if there is one."""
    for stream in filter(None, (_terminal, sys.stderr)):
        print(message, file=stream, flush=True)

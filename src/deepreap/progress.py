"""Progress that reaches the terminal even while a job's output goes to its log."""

import sys
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress(items: Iterable[Item], what: str, total: int | None = None) -> Iterable[Item]:
    terminal = sys.__stderr__
    # A redirected terminal keeps every redraw, so redraw seldom there.
    pause = 0.5 if terminal and terminal.isatty() else 30
    return tqdm(
        items, what, total, file=terminal, mininterval=pause, maxinterval=pause, delay=min(pause, 2)
    )


def tell(message: str) -> None:
    """Show a message in the terminal, and keep it in the job's log."""
    print(message, file=sys.__stderr__, flush=True)
    if sys.stderr is not sys.__stderr__:
        print(message, file=sys.stderr, flush=True)

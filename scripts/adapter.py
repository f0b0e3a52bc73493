"""What every rule's script shares. Import it before the library."""

import errno
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from traceback import print_exc
from typing import Any, Protocol

# Snakemake puts its own site-packages first, where an installed copy would win.
sys.path.insert(0, str(Path(__file__).parent.parent / "src"))
# Jobs spread pictures over their own threads, so OpenCV must not add more.
os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

from deepreap.errors import MESSAGE_MARK, UserError
from deepreap.progress import tell


class Job(Protocol):
    """The object that Snakemake hands to a script."""

    input: Any
    output: Any
    params: Any
    wildcards: Any
    log: Any
    resources: Any
    threads: int


def run(main: Callable[[Job], None]) -> None:
    """Run `main` with its output in the log, and errors that a user can mend in the terminal."""
    job = sys.modules["__main__"].snakemake
    with open(job.log[0], "w", buffering=1, encoding="utf-8") as log:
        with redirect_stdout(log), redirect_stderr(log):
            try:
                main(job)
                return
            except UserError as error:
                tell(f"\n{MESSAGE_MARK}{error}\n")
            except Exception as error:
                # NumPy reports a full disk as an OSError with no error number.
                if isinstance(error, OSError) and error.errno in (None, errno.ENOSPC, errno.EDQUOT):
                    advice = "If the disk is full, free space for outdir and cache_dir"
                    tell(f"\n{MESSAGE_MARK}a file could not be written ({error}). {advice}.\n")
                else:
                    tell(f"\nUnexpected {error!r}. Details: {job.log[0]}\n")
                    print_exc()
    sys.exit(1)

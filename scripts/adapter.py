"""What every rule's script shares. Import it before the library."""

import errno
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from traceback import print_exc
from typing import Any

# Snakemake puts its own site-packages first, where an installed copy of the library would win.
_SNAKEMAKE = sys.modules["__main__"].snakemake
sys.path.insert(0, str(Path(_SNAKEMAKE.scriptdir).parents[1] / "src"))
# Jobs spread pictures over their own threads, so OpenCV must not add more.
os.environ["OPENCV_FOR_THREADS_NUM"] = "1"

import numpy as np

from deepreap.errors import MESSAGE_MARK, UserError
from deepreap.io.files import write_json, write_table
from deepreap.io.memory import peak_line
from deepreap.progress import announce, output_to
from deepreap.settings import Settings


class Job:
    """A rule's files, and the settings that it declares."""

    def __init__(self, snakemake: Any) -> None:
        self.input, self.output, self.params = snakemake.input, snakemake.output, snakemake.params
        self.wildcards, self.resources = snakemake.wildcards, snakemake.resources
        self.threads: int = snakemake.threads
        self.settings = Settings.from_excerpt(self.params.settings)

    def write(self, results: Mapping[str, Any]) -> None:
        """Write each result to the output of its name, in the form that the file's ending gives."""
        for name, result in results.items():
            path = Path(self.output[name])
            if path.suffix == ".json":
                write_json(result, path)
            elif path.suffix == ".npy":
                np.save(path, result)
            elif path.suffix == ".csv":
                write_table(result, path)
            else:
                path.write_text(result + "\n", encoding="utf-8")


def run(main: Callable[[Job], None]) -> None:
    """Run `main` with its output in the log, and errors that a user can mend in the terminal."""
    with open(_SNAKEMAKE.log[0], "w", buffering=1, encoding="utf-8") as log, output_to(log):
        try:
            main(Job(_SNAKEMAKE))
            log.write(f"\n{peak_line()}\n")
            return
        except UserError as error:
            announce(f"\n{MESSAGE_MARK}{error}\n")
        except Exception as error:
            # NumPy reports a full disk as an OSError with no error number.
            if isinstance(error, OSError) and error.errno in (None, errno.ENOSPC, errno.EDQUOT):
                advice = "If the disk is full, free space for outdir and cache_dir"
                announce(f"\n{MESSAGE_MARK}a file could not be written ({error}). {advice}.\n")
            else:
                announce(f"\nUnexpected {error!r}. Details: {log.name}\n")
                print_exc()
    sys.exit(1)

"""A command's output folder, in which nothing of an earlier run is left."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from deepreap.errors import UserError
from deepreap.io.listing import OUTPUT_MARK, mark_as_output

_WRITTEN = ".deepreap-written.json"


def _remove(path: Path) -> None:
    if not path.is_dir():
        path.unlink(missing_ok=True)
    elif (path / OUTPUT_MARK).exists():
        shutil.rmtree(path)


@contextmanager
def replacing_outputs(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder. Once the block succeeds, its files replace all that was last written.

    The user's own files in `folder` stay, and a run that fails changes nothing.
    """
    if not (folder.is_dir() and any(folder.iterdir())):
        mark_as_output(folder)
    with TemporaryDirectory(prefix=".partial-", dir=folder) as scratch:
        yield Path(scratch)
        names, earlier = sorted(path.name for path in Path(scratch).iterdir()), []
        with suppress(OSError, ValueError):
            earlier = json.loads((folder / _WRITTEN).read_text())
        for name in [*earlier, *names]:
            _remove(folder / Path(name).name)
        for name in names:
            if (folder / name).exists():
                raise UserError(
                    f"{folder / name} is a folder of your own. Name another in `--out`."
                )
            Path(scratch, name).rename(folder / name)
        (folder / _WRITTEN).write_text(json.dumps(names))

"""The whole image study from an empty cache, by default and with the preset `fast`."""

import subprocess
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.plain_keras import epoch_seconds
from benchmarks.timing import Inputs, Row, timed
from deepreap.cohort.synthetic import synthetic_study
from deepreap.encoders.weights import find_weights
from deepreap.io.memory import logged_peak_mb
from deepreap.reap.training_sets import read_sets

GENERATED_EYES = 3000
# Each row's arguments, and how many epochs it is set against.
ROWS = {"study": ([], 4), "study_fast": (["--preset", "fast"], 2)}


def measure(inputs: Inputs) -> list[Row]:
    images = inputs.images or synthetic_study(inputs.cache_dir, GENERATED_EYES)
    weights = Path(find_weights("dinov2_small", inputs.cache_dir).file).parent
    command = [sys.executable, "-m", "deepreap", "run", "image_study", "--cores", str(inputs.cores)]
    config = ["--config", f"images={images.absolute()}", f"weights_dir={weights}"]
    config += ["cache_dir=cache", "splits=[grouped, random]"]
    ours, notes = {}, {}
    with nullcontext(inputs.keep) if inputs.keep else TemporaryDirectory() as scratch:
        for name, (preset, _) in ROWS.items():
            (folder := Path(scratch, name)).mkdir(parents=True)
            run = partial(subprocess.run, cwd=folder, check=True)
            ours[name], _ = timed(partial(run, [*command, *preset, *config]))
            peak = max(map(logged_peak_mb, folder.glob("results/logs/**/*.log")))
            notes[name] = (
                f"One epoch is timed. Our largest job takes {peak:.0f} MB. No download is timed."
            )
            if not preset:
                again, _ = timed(partial(run, [*command, *config, "seed=1", "outdir=new_seed"]))
                notes[name] += f" A new seed takes {again:.0f} s."
        initial = read_sets(folder / "results/images/work/grouped/sets/initial.csv")[0]
    epoch = epoch_seconds(len(initial), initial.shape[1], 224)
    peer = f"Keras epochs of InceptionV3 on {len(initial)} images"
    return [
        Row(name, ours[name], f"{epochs} {peer}", epochs * epoch, notes[name])
        for name, (_, epochs) in ROWS.items()
    ]

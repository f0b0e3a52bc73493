import os
import shlex
import sys
import time
from pathlib import Path

import yaml
from snakemake.settings.types import DeploymentMethod

ROOT = Path(str(workflow.current_basedir.get_path_or_uri(secret_free=True))).absolute().parent
# Jobs inherit this path, which is how their scripts find `adapter`.
sys.path[:0] = [str(ROOT / "src"), str(ROOT / "scripts")]
# Snakemake writes this path into shell commands as it is, which breaks at a space.
if os.path.exists(sys.executable):
    sys.executable = shlex.quote(sys.executable)

from deepreap.backbones import BACKBONES, own_folder
from deepreap.cache import file_digest, fingerprint, make_private
from deepreap.cohort import batch_folders
from deepreap.cohort.store import Store
from deepreap.encoders.parts import backbone_parts
from deepreap.errors import MESSAGE_MARK, UserError
from deepreap.io import listing
from deepreap.models.learners import MANY_THREADS, plan_learner
from deepreap.settings import DEMO, ReadingSettings, Settings
from deepreap.settings.as_typed import as_typed
from deepreap.settings.profiles import require_profile
from deepreap.source_code import files_behind

VIETAI_IMAGES = 3785

try:
    DEFAULTS = yaml.safe_load((ROOT / "config/config.yaml").read_text("utf-8"))
    SETTINGS = Settings().changed(DEFAULTS, as_typed(config, workflow.configfiles, sys.argv))
    SETTINGS = SETTINGS.changed({"cache_dir": os.path.abspath(SETTINGS.cache_dir)})
    SETTINGS.check_for_a_run()
    if workflow.is_main_process:
        require_profile(sys.argv, Path(workflow.main_snakefile).parent)
    IMAGE_STAMP, IMAGE_COUNT = None, VIETAI_IMAGES
    if SETTINGS.images:
        IMAGE_STAMP, IMAGE_COUNT = listing.survey_pictures(SETTINGS.images)
    LABELLING = Path(
        SETTINGS.labelling.folder
        or batch_folders.labelling_folder(SETTINGS.outdir, not workflow.output_settings.dryrun)
    )
    GRADED = batch_folders.filled_sheets(LABELLING)
    STORE_STAMP = Store(LABELLING).read().stamp()
except UserError as error:
    sys.exit(f"\n{MESSAGE_MARK}{error}\n")

OUT = SETTINGS.outdir
IMAGES, TABLE = f"{OUT}/images", f"{OUT}/table"
WORK = f"{IMAGES}/work"
# The cohort, and the same without its gradings, for the jobs that must not see every label.
COHORT, CATALOGUE = f"{WORK}/cohort.json", f"{WORK}/catalogue.json"

OWN_DATA = {"images": SETTINGS.images or SETTINGS.labels, "table": SETTINGS.table}
STUDIES = [study for study, named in OWN_DATA.items() if named] or list(OWN_DATA)
IN_VIETAI_LAYOUT = SETTINGS.images is None or listing.has_vietai_sheet(SETTINGS.images)
HAS_RANDOM = IN_VIETAI_LAYOUT and SETTINGS.split_column is None
SPLITS = sorted(SETTINGS.splits or ["grouped"] + ["random"] * HAS_RANDOM)
HEADLINE = SPLITS[0]


wildcard_constraints:
    split="grouped|random",
    batch=r"all|[\d.]+",
    fold=r"\d+",
    part=r"\d+_of_\d+",


def rests_on(script, *settings, also=()):
    """A rule's settings, and a checksum of all the code that it runs. A change in either reruns it.

    The script can read no other setting. `also` names files of the library that are not Python.
    """
    roots = (ROOT / "src", ROOT / "scripts")
    files = files_behind(ROOT / f"scripts/{script}.py", roots, LEARNER.unused_modules)
    code = fingerprint(*map(file_digest, [*files, *also]))
    return {"settings": SETTINGS.excerpt(settings), "code": code}


def log_file(name):
    return f"{OUT}/logs/{name}.log"


def timing(name):
    return f"{OUT}/timings/{name}.tsv"


def needs(memory=1000, minutes=10, expands=1):
    """Memory and run time that follow the size of the input, and grow with each retry.

    An input that only lists images stands for `expands` times its own size.
    """

    def follow(base, per_mb):
        return lambda wildcards, input, attempt: int(
            attempt * (base + per_mb * expands * input.size_mb)
        )

    return {"mem_mb": follow(memory, 5), "runtime": follow(minutes, minutes / 300)}


def repeat_errors(since=time.time()):
    """Snakemake's own account of a failure is long, and a cluster job has no terminal."""
    logs = [path for path in Path(OUT, "logs").rglob("*.log") if path.stat().st_mtime >= since]
    messages = {path.read_text("utf-8").partition(f"\n{MESSAGE_MARK}")[2].strip() for path in logs}
    for message in sorted(messages - {""}):
        print(f"\n{MESSAGE_MARK}{message}\n", file=sys.stderr)


def manuscript(category, folder, **names):
    """Outputs that come as CSV and LaTeX, or PNG and PDF, and that `snakemake --report` lists."""
    study = "table" if folder == TABLE else "images"
    outputs = {"for_print": []}
    for key, name in names.items():
        stem, ending = name.split(".")
        outputs[key] = report(
            f"{folder}/{name}", str(ROOT / f"rules/captions/{study}/{stem}.rst"), category
        )
        outputs["for_print"].append(f"{folder}/{stem}.{'tex' if ending == 'csv' else 'pdf'}")
    return outputs


def by_name(outputs, prefix="", **wildcards):
    """A rule's outputs, under the names by which the pages' templates ask for them."""
    return {
        prefix + name: expand(path, **wildcards)[0]
        for name, path in outputs.items()
        if name != "for_print"
    }

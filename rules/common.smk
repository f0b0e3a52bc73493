import os
import sys
import time
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

ROOT = Path(str(workflow.current_basedir.get_path_or_uri(secret_free=True))).absolute().parent
# Jobs inherit this path, which is how their scripts find `adapter`.
sys.path[:0] = [str(ROOT / "src"), str(ROOT / "scripts")]

from deepreap import imports
from deepreap.configuration import DEMO, complete_config
from deepreap.cohort import batch_folders
from deepreap.io import listing
from deepreap.errors import MESSAGE_MARK, UserError

try:
    config.update(complete_config(config, ROOT / "config"))
    IMAGE_STAMP = config["images"] and listing.stamp(config["images"])
except UserError as error:
    sys.exit(f"\n{MESSAGE_MARK}{error}\n")

OUT, SEED = config["outdir"], config["seed"]
CACHE = os.path.abspath(config["cache_dir"])
IMAGES, TABLE = f"{OUT}/images", f"{OUT}/table"
WORK = f"{IMAGES}/work"
LABELLING = Path(config["labelling"]["folder"] or f"{OUT}/labelling").expanduser()

OWN_DATA = {"images": config["images"] or config["labels"], "table": config["table"]}
STUDIES = [study for study, named in OWN_DATA.items() if named] or list(OWN_DATA)
IN_VIETAI_LAYOUT = config["images"] is None or listing.has_vietai_sheet(config["images"])
HAS_RANDOM = IN_VIETAI_LAYOUT and config["split_column"] is None
SPLITS = sorted(config["splits"] or ["grouped"] + ["random"] * HAS_RANDOM)
HEADLINE = SPLITS[0]

# Snakemake lowers this to the cores that it was given.
MANY_THREADS = 16
IS_FROZEN = config["learner"] == "frozen"
ON_GPU = config["gpu"] and not IS_FROZEN
TRAINING_ENV = f"../envs/{'analysis' if IS_FROZEN else 'cuda' if ON_GPU else 'training'}.yaml"
EXPLAINING_ENV = f"../envs/{'backbone' if IS_FROZEN else 'training'}.yaml"
# One thread makes the frozen learner's sums, and so its choices, the same on any number of cores.
TRAINING_THREADS = 1 if IS_FROZEN else 4 if ON_GPU else MANY_THREADS
LEARNER = {"name": config["learner"], "decisions": config["decisions"]}
FROZEN_HEAD = {key: config["frozen"][key] for key in ("gamma", "penalty")}
if IS_FROZEN:
    LEARNER |= {"model": FROZEN_HEAD}
else:
    LEARNER |= {"model": config["finetune"], "gpu": ON_GPU, "cache": CACHE, "seed": SEED}


wildcard_constraints:
    split="grouped|random",
    batch=r"all|[\d.]+",
    fold=r"\d+",


def library(script):
    """The code that a script runs under this config. Editing any of it reruns the rule."""
    return imports.library(script, imports.FINETUNE_ONLY if IS_FROZEN else ())


def settings(*keys):
    return {key: config[key] for key in keys}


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


def training_needs():
    if IS_FROZEN:
        return needs(1500, 20)
    minutes = 30 + config["finetune"]["epochs"] * (1 if ON_GPU else 15)
    return needs(8000, minutes, 60) | ({"gpu": 1} if ON_GPU else {})


def weights_record(backbone):
    return f"{WORK}/weights/{backbone}.json"


def collection(frozen=IS_FROZEN):
    """The inputs from which a job picks its images."""
    return {
        "photographs": f"{WORK}/photographs.csv",
        "groups": f"{IMAGES}/groups.csv",
        "inputs": f"{WORK}/{'features' if frozen else 'pictures'}.npy",
    }


def training_inputs(backbone=config["finetune"]["backbone"]):
    if IS_FROZEN:
        return collection()
    weights = {"weights": weights_record(backbone)} if config["finetune"]["pretrained"] else {}
    return collection() | weights | {"estimate": ancient(f"{WORK}/time_estimate.txt")}


def repeats(wildcards):
    """The model to use also learns from unlabelled repeats. The paper's stages see only their own."""
    if IS_FROZEN and wildcards.stage == "full":
        return {
            "unlabelled": f"{WORK}/{wildcards.split}/unlabelled.csv",
            "eyes": f"{WORK}/eyes.csv",
        }
    return {}


def batches(items):
    """The frozen learner does all its runs or fractions in one job, and finetune one in each."""
    return ["all"] if IS_FROZEN else [str(item) for item in items]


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

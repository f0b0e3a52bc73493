import os
import sys
from pathlib import Path

import yaml
from snakemake.utils import update_config

ROOT = Path(workflow.current_basedir.get_path_or_uri(secret_free=True)).parent
sys.path.insert(0, str(ROOT / "scripts"))

from deepreap.configuration import check_config
from deepreap.imports import library

given = dict(config)
for defaults in sorted((ROOT / "config").glob("defaults.*.yaml")):
    update_config(config, yaml.safe_load(defaults.read_text()))
update_config(config, given)
check_config(config, ROOT / "config")

OUT = str(config["outdir"]).rstrip("/")
CACHE = os.path.abspath(os.path.expanduser(config["cache_dir"]))
SEED = config["seed"]
IMAGES = f"{OUT}/images"
TABLE = f"{OUT}/table"
DEMO = "builtin:demo"
# Snakemake lowers this to the cores that it was given.
MANY_THREADS = 16

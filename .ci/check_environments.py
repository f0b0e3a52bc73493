"""Show that each built conda environment holds all that its rules import, by itself.

A job can fall back on Snakemake's own packages, which would hide a missing one. Here each
environment's Python runs isolated. Usage: check_environments.py CONDA_PREFIX
"""

import os
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from envs.make_pins import ENVS, needed_modules

built = {path.read_text(): path.with_suffix("") for path in Path(sys.argv[1]).glob("*.yaml")}
for name, modules in needed_modules().items():
    python = built[(ENVS / f"{name}.yaml").read_text()] / "bin/python"
    # Importing kaggle would sign in, so it is only looked for.
    script = f"import {', '.join(modules - {'kaggle'})}, importlib.util as u; "
    script += f"assert all(map(u.find_spec, {modules})) and not u.find_spec('snakemake')"
    backend = "openvino" if name == "backbone" else "tensorflow"
    script = f"import sys; sys.modules['openvino_telemetry'] = None; {script}"
    environment = os.environ | {"KERAS_BACKEND": backend}
    subprocess.run([python, "-I", "-c", script], env=environment, check=True)
    print(f"{name} holds its {len(modules)} imports")

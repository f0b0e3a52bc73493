"""Which of the library's modules a script runs. The Snakefile reads this: standard library only."""

import ast
from functools import cache
from pathlib import Path

SOURCE = Path(__file__).parent.parent
SCRIPTS = SOURCE.parent / "scripts"
FINETUNE_ONLY = ("models/finetune", "models/devices", "models/finetuned_heat")


@cache
def _imported_by(source: Path) -> frozenset[Path]:
    names = []
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    paths = (r / f"{name.replace('.', '/')}.py" for name in names for r in (SOURCE, SCRIPTS))
    return frozenset(path for path in paths if path.is_file())


def library(script: str, unused: tuple[str, ...] = ()) -> list[str]:
    """The script `scripts/SCRIPT.py` and every module that it imports, directly or not.

    `unused` names modules, such as "models/finetune", that this config never loads.
    """
    skipped = {SOURCE / "deepreap" / f"{name}.py" for name in unused}
    found: set[Path] = set()
    waiting = {SCRIPTS / f"{script}.py"}
    while waiting:
        found |= waiting
        waiting = {path for source in waiting for path in _imported_by(source)} - found - skipped
    return sorted(map(str, found))

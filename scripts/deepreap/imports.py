"""Which of the library's modules a script runs. The Snakefile reads this: standard library only."""

import ast
from functools import cache
from pathlib import Path

SCRIPTS = Path(__file__).parent.parent
FINETUNE_ONLY = ("learners/finetune", "learners/devices", "explain/finetuned")


@cache
def _imported_by(source: Path) -> frozenset[Path]:
    names = []
    for node in ast.walk(ast.parse(source.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    paths = (SCRIPTS / f"{name.replace('.', '/')}.py" for name in names)
    return frozenset(path for path in paths if path.is_file())


def library(script: str, unused: tuple[str, ...] = ()) -> list[str]:
    """The script `scripts/SCRIPT.py` and every module that it imports, directly or not.

    `unused` names modules, such as "learners/finetune", that this config never loads.
    """
    skipped = {SCRIPTS / "deepreap" / f"{name}.py" for name in unused}
    found: set[Path] = set()
    waiting = {SCRIPTS / f"{script}.py"}
    while waiting:
        found |= waiting
        waiting = {path for source in waiting for path in _imported_by(source)} - found - skipped
    return sorted(map(str, found))

"""Which code a result rests on, so that it is made again when that code changes.

The Snakefile reads this: standard library only.
"""

import ast
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path

# The folder that holds the package.
SOURCE = Path(__file__).parent.parent


def _is_deferred(statement: ast.stmt) -> bool:
    """Whether a package's statement re-exports names that are loaded only when asked for."""
    if isinstance(statement, ast.FunctionDef):
        return statement.name == "__getattr__"
    return isinstance(statement, ast.If) and "TYPE_CHECKING" in ast.unparse(statement.test)


@cache
def import_statements(file: Path, with_deferred: bool) -> list[ast.Import | ast.ImportFrom]:
    statements = ast.parse(file.read_bytes()).body
    if file.name == "__init__.py" and not with_deferred:
        statements = [each for each in statements if not _is_deferred(each)]
    nodes = (node for statement in statements for node in ast.walk(statement))
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]


def _module_file(path: Path) -> Path | None:
    return next((f for f in (path / "__init__.py", path.with_suffix(".py")) if f.is_file()), None)


def _loaded_by(
    statement: ast.Import | ast.ImportFrom, importer: Path, roots: Sequence[Path]
) -> Iterator[tuple[Path | None, bool]]:
    """Each file that a statement loads, and whether it can reach that file's deferred names."""
    if isinstance(statement, ast.Import):
        modules, names = [alias.name for alias in statement.names], None
    else:
        modules, names = [statement.module or ""], [alias.name for alias in statement.names]
        roots = [importer.parents[statement.level - 1]] if statement.level else roots
    for root in roots:
        for module in modules:
            path = root
            for part in filter(None, module.split(".")):
                path /= part
                # `import a.b` hands over all of `a`, and `from a.b import c` only passes through.
                yield _module_file(path), names is None
            for name in names or []:
                if submodule := _module_file(path / name):
                    yield submodule, True
                else:
                    yield _module_file(path), not name.startswith("__")


@cache
def _imports_of(
    file: Path, with_deferred: bool, roots: tuple[Path, ...]
) -> list[tuple[Path, bool]]:
    """Some forty rules ask this of the same files each time that the workflow starts."""
    statements = import_statements(file, with_deferred)
    loaded = (each for statement in statements for each in _loaded_by(statement, file, roots))
    return [(path, deferred) for path, deferred in dict.fromkeys(loaded) if path]


def files_behind(
    script: Path, roots: Sequence[Path] = (SOURCE,), unused: Collection[str] = ()
) -> dict[Path, bool]:
    """A script and every module under `roots` that it imports, directly or not.

    Each file comes with whether its deferred names are in use. `unused` names modules, such as
    "models/finetune", that are never loaded under the settings at hand.
    """
    skipped = {SOURCE / "deepreap" / f"{name}.py" for name in unused}
    found: dict[Path, bool] = {}
    waiting = [(script, True)]
    while waiting:
        file, with_deferred = waiting.pop()
        if file in found and found[file] >= with_deferred:
            continue
        found[file] = with_deferred
        imported = _imports_of(file, with_deferred, tuple(roots))
        waiting += [(path, deferred) for path, deferred in imported if path not in skipped]
    return dict(sorted(found.items()))


@cache
def behaviour(*modules: str) -> list[str]:
    """The code of modules such as "io/framing", without comments, docstrings or layout.

    Costly work is cached under this, so that rewording a module discards nothing.
    """
    trees = [ast.parse((SOURCE / "deepreap" / f"{name}.py").read_bytes()) for name in modules]
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[ast.get_docstring(node) is not None :] or [ast.Pass()]
    return [ast.unparse(tree) for tree in trees]

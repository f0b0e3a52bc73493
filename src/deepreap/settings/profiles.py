"""Snakemake passes over a `--workflow-profile` that it can't find, and runs every job where it is."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from deepreap.errors import UserError

OPTION = "--workflow-profile"


def _named(arguments: Sequence[str]) -> str | None:
    words = [word for each in arguments for word in each.split("=", 1)]
    named = [value for word, value in pairwise(words) if word == OPTION]
    return named[-1] if named and named[-1] != "none" else None


def _is_found(profile: str, root: Path) -> bool:
    return any(
        (folder / profile).exists() for folder in (Path(), Path("profiles"), root / "profiles")
    )


def with_packaged_profile(arguments: Sequence[str], root: Path) -> list[str]:
    """Let `profiles/slurm` mean the one in `root`, the workflow's folder, from any other folder."""
    profile = _named(arguments)
    if profile is None or _is_found(profile, root) or not (root / profile).exists():
        return list(arguments)
    whole = {profile: str(root / profile), f"{OPTION}={profile}": f"{OPTION}={root / profile}"}
    return [whole.get(each, each) for each in arguments]


def require_profile(arguments: Sequence[str], root: Path) -> None:
    if (profile := _named(arguments)) and not _is_found(profile, root):
        raise UserError(
            f"There is no profile {profile} here, so every job would run on this machine. From any "
            f"folder, `{OPTION} slurm` and `{OPTION} gpus` name the workflow's own."
        )

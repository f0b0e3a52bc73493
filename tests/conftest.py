import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def snakemake():
    """Run the workflow with `folder` as its working folder; return the finished process."""

    def run(folder, *arguments, check=True, root=ROOT):
        command = [sys.executable, "-m", "snakemake", "-s", str(root / "Snakefile"), "-c", "2"]
        done = subprocess.run(
            [*command, *map(str, arguments)],
            cwd=folder,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        assert not check or done.returncode == 0, done.stdout[-6000:]
        return done

    return run

"""Kill the run, with all its processes, and start it again."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pandas as pd
import psutil
from conftest import ROOT, copy_workflow, finished, snakemake, snakemake_command

from deepreap.io.files import read_json, read_table, write_json


def kill_when(folder, arguments, has_begun):
    run = subprocess.Popen(
        snakemake_command(*arguments, root=folder, cores=1),
        cwd=folder,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    while not has_begun():
        assert run.poll() is None, "The run ended before it could be killed."
        time.sleep(0.002)
    children = psutil.Process(run.pid).children(recursive=True)
    os.killpg(run.pid, signal.SIGKILL)
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()
    run.wait()
    snakemake(folder, *arguments, "--unlock", root=folder)


def test_a_killed_run_on_one_core_ends_as_a_whole_run_on_two(study, inputs, tmp_path):
    shutil.make_archive(tmp_path / "served", "zip", inputs.images)
    fetching = copy_workflow(tmp_path) / "scripts/fetch/fetch_images.py"
    fetching.write_text((ROOT / "tests/slow_kaggle.py").read_text() + fetching.read_text())
    from_kaggle = {"images": None, "splits": ["grouped"], "cache_dir": str(tmp_path / "cache")}
    write_json(read_json(inputs.config) | from_kaggle, tmp_path / "study.json")
    cache, logs = tmp_path / "cache", tmp_path / "results/logs"
    shutil.copytree(inputs.cache / "networks", cache / "networks")
    tables = [
        "images/groups.csv",
        "images/grouped/training_sets.csv",
        "images/grouped/test_predictions.csv",
    ]
    tables += ["images/grouped/table1.csv", "table/predictions.csv", "table/table2.csv"]
    arguments = [*(f"results/{name}" for name in tables), "--configfile", "study.json"]

    def features():
        return {path: path.stat().st_mtime_ns for path in cache.glob("features/*/*/[!.]*.npy")}

    (tmp_path / "stall").touch()
    kill_when(tmp_path, arguments, lambda: any(cache.glob(".partial*/*.zip")))
    assert not (cache / "kaggle").exists()
    (tmp_path / "stall").unlink()
    kill_when(tmp_path, arguments, lambda: any(cache.glob("unpacked/.partial*")))
    assert not any(cache.glob("unpacked/[!.]*"))
    kill_when(tmp_path, arguments, lambda: len(features()) > 10)
    kept = features()
    assert len(kept) < 105
    kill_when(tmp_path, arguments, lambda: any(logs.glob("fit_from_scratch/*.log")))
    # The competition is large enough for a backbone pass in parts.
    new = [int(re.search(r"\d+", log.read_text())[0]) for log in logs.glob("embed_part/*.log")]
    assert (len(new), sum(new)) == (2, 105 - len(kept))
    search = [*arguments, "--forcerun", "table_fold"]
    shutil.rmtree(logs / "table_fold", ignore_errors=True)
    kill_when(tmp_path, search, lambda: any(logs.glob("table_fold/*.log")))
    snakemake(tmp_path, *arguments, root=tmp_path, cores=1)

    assert kept.items() <= features().items()
    for name in tables:
        pd.testing.assert_frame_equal(
            read_table(tmp_path / "results" / name), read_table(study.results / name), atol=1e-4
        )


def test_a_full_disk_is_a_sentence(tmp_path):
    script = f"""
import numpy, unittest.mock
snakemake = unittest.mock.Mock(log=[{str(tmp_path / "job.log")!r}], scriptdir={str(ROOT / "scripts/fetch")!r})
snakemake.params.settings = {{}}
import adapter
adapter.run(lambda job: numpy.save(open("/dev/full", "wb"), numpy.ones(10**6)))
"""
    done = finished([sys.executable, "-c", script], ROOT / "scripts", check=False)
    assert done.returncode == 1
    assert "If the disk is full" in done.stdout
    assert "Traceback" not in done.stdout

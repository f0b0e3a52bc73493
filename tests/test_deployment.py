"""Pins, containers, the wheel and Snakemake's `module`."""

import os
import re
import sys
import tomllib
import zipfile

import pytest
import yaml
from conftest import ROOT, finished, snakemake
from packaging.requirements import Requirement

from envs.make_pins import PYTHON, needed_packages


def pins(lines):
    return {each.name: each.specifier for each in map(Requirement, lines)}


def test_every_environment_is_exact_complete_and_agrees_with_the_one_list():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    everything = pins((ROOT / "envs/pins.txt").read_text().splitlines())
    assert set(pins(listed)) <= set(everything)
    needed = needed_packages()
    assert {path.stem for path in (ROOT / "envs").glob("*.yaml")} == set(needed)
    for name, packages in needed.items():
        *conda, pip = yaml.safe_load((ROOT / f"envs/{name}.yaml").read_text())["dependencies"]
        own = pins(pip["pip"])
        assert all(re.fullmatch(r"\w+=[\d.]+", each) for each in conda)
        assert set(pins(packages)) <= set(own) & set(pins(listed))
        for package, version in own.items():
            assert str(version).startswith("==")
            assert package.startswith("nvidia-") or version == everything[package]
    for name, training in (("cpu", "training"), ("gpu", "cuda")):
        definition = (ROOT / f"containers/{name}.def").read_text()
        assert PYTHON.replace("=", ":") in definition
        assert set(re.findall(r"(\w+)\.yaml", definition)) == set(needed) - {"training", "cuda"} | {
            training
        }


@pytest.mark.parametrize(
    ("credentials", "variable"),
    [
        (".config/kaggle/kaggle.json", "KAGGLE_CONFIG_DIR={home}/.config/kaggle"),
        (".kaggle/access_token.txt", "KAGGLE_API_TOKEN={home}/.kaggle/access_token.txt"),
        # A token alone, in the environment: the client must still find a folder that exists.
        (None, "KAGGLE_CONFIG_DIR={cache}"),
    ],
)
def test_the_command_that_snakemake_builds_for_apptainer(inputs, tmp_path, credentials, variable):
    (tmp_path / "bin").mkdir()
    home = tmp_path / "home"
    (home / (credentials or "nothing")).parent.mkdir(parents=True)
    (home / (credentials or "nothing")).touch()
    mock = tmp_path / "bin/apptainer"
    mock.write_text(
        '#!/bin/sh\n[ "$1" = --version ] && echo "apptainer version 1.4.0" && exit\n'
        f'echo "$@" >{tmp_path}/called; env | grep ^APPTAINER >>{tmp_path}/called; exit 1\n'
    )
    mock.chmod(0o755)
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("KAGGLE", "XDG"))}
    environment |= {"PATH": f"{mock.parent}:{os.environ['PATH']}", "HOME": str(home)}
    environment |= {} if credentials else {"KAGGLE_API_TOKEN": "not-a-real-token"}
    arguments = [
        "--sdm",
        "apptainer",
        "--configfile",
        inputs.config,
        "--config",
        "learner=finetune",
        "gpu=true",
    ]
    snakemake(tmp_path, "fetch_images", *arguments, check=False, env=environment)
    called = (tmp_path / "called").read_text()
    assert re.search(rf"exec .*{ROOT}/containers/gpu.sif", called)
    assert "APPTAINER_NV=true" in called
    binds = re.search("APPTAINER_BIND=(.*)", called)[1].split(",")
    variable = variable.format(home=home, cache=inputs.cache)
    assert f"APPTAINERENV_{variable}\n" in called
    assert "not-a-real-token" not in called
    needed = ROOT, inputs.images, inputs.cache, inputs.weights, variable.partition("=")[2]
    assert set(map(str, needed)) <= set(binds)


@pytest.mark.slow
def test_a_profile_is_never_passed_over_outside_the_clone(tmp_path):
    given = ["-n", "fetch", "--workflow-profile", "profiles/slurm"]
    assert "There is no profile profiles/slurm" in snakemake(tmp_path, *given, check=False).stdout
    by_command = finished([sys.executable, "-m", "deepreap", "run", *given], tmp_path).stdout
    by_name = snakemake(tmp_path, *given[:-1], "slurm").stdout
    for output in (by_command, by_name):
        assert f"profile {ROOT}/profiles/slurm" in output


@pytest.mark.slow
def test_the_wheel_runs_its_own_copy_of_the_workflow(tmp_path):
    finished([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert not [name for name in archive.namelist() if "__pycache__" in name]
        archive.extractall(tmp_path / "site")
    # The installed library is ahead on the path. A job that used it would fail.
    (tmp_path / "site/deepreap/io/debrecen.py").write_text("raise SystemExit('the wrong copy')")
    command = [
        sys.executable,
        "-m",
        "deepreap",
        "run",
        "--preset",
        "demo",
        "read_feature_table",
        "--config",
        f"cache_dir={tmp_path}",
    ]
    finished(command, tmp_path, env=os.environ | {"PYTHONPATH": str(tmp_path / "site")})
    assert (tmp_path / "results/demo/table/work/data.npz").exists()


def test_another_workflow_can_use_this_one_as_a_module(inputs, tmp_path):
    settings = {"images": str(inputs.images), "cache_dir": str(inputs.cache), "outdir": "mine"}
    lines = [
        "module reap:",
        f"    snakefile: {str(ROOT / 'Snakefile')!r}",
        f"    config: {settings}",
        "use rule * from reap as reap_*",
    ]
    (tmp_path / "Snakefile").write_text("\n".join(lines) + "\n")
    assert "reap_write_report" in snakemake(tmp_path, "-n", "reap_all", root=tmp_path).stdout
    snakemake(tmp_path, "reap_read_label_sheet", root=tmp_path)
    assert (tmp_path / "mine/images/work/draft/cohort.json").exists()

"""How soon the grading page shows the next photograph, and how soon its model takes an answer in.

    python -m benchmarks.grading_page [--images 3400 35000] [--labelled 600] [--answers 100]

Chromium answers through the real server, store and model, twice a second. The cohort is a stand-in:
its rows share a few drawn photographs of 2048 pixels, and have random features as wide as the
default's. So the start, which checks every file, and the backbone are not measured.
It writes results/grading_page.csv.
"""

import argparse
import hashlib
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import requests
from PIL import Image
from playwright.sync_api import Page, sync_playwright

from deepreap.app.serving import listen, serve
from deepreap.app.sitting import Sitting
from deepreap.app.study import Study
from deepreap.app.study_run import StudyRun
from deepreap.cohort.cohort import Cohort
from deepreap.cohort.gradings import as_gradings
from deepreap.cohort.store import Answer
from deepreap.cohort.synthetic import draw_eye, photograph
from deepreap.cohort.targets import Targets
from deepreap.io.files import write_table
from deepreap.io.photograph import Photograph
from deepreap.settings import Settings

FEATURES, SIDE, DRAWN = 11_328, 2048, 8
# Each is its own key.
FINDINGS = "abdegij"
PACE_SECONDS = 0.5
# Resolves with the milliseconds from the next Enter until a new photograph has been painted.
STOPWATCH = """() => { window.shown = new Promise((resolve) => {
  const stage = document.getElementById("stage"), before = stage.dataset.id;
  addEventListener("keydown", ({ timeStamp }) => new MutationObserver((_, observer) => {
    if (stage.dataset.id === before) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
  }).observe(stage, { attributes: true }), { once: true, capture: true });
}); }"""


class StandIn(Sitting):
    def photograph(self, row: int) -> Photograph:
        return Photograph("", self.study.photographs.source[row])


def random_features(photograph: Photograph) -> np.ndarray:
    rng = np.random.default_rng(int(photograph.digest[:12], 16))
    return rng.standard_normal(FEATURES, np.float32) + np.resize(
        rng.normal(size=16), FEATURES
    ).astype("f")


def serve_stand_in(count: int, labelled: int, folder: Path) -> None:
    rng, rows = np.random.default_rng(0), np.arange(count)
    for number in range(DRAWN):
        pixels, _ = photograph(draw_eye(rng)[0], rng)
        Image.fromarray(pixels).resize((SIDE, SIDE)).save(folder / f"{number}.jpg", quality=92)
    names = pd.Index([f"image {row}" for row in rows], name="image")
    # A third of the eyes are there twice.
    table = pd.DataFrame({"eye": rows * 3 // 4, "group": rows * 3 // 8}, names)
    table["source"] = [str(folder / f"{row % DRAWN}.jpg") for row in rows]
    table["digest"] = [hashlib.sha256(name.encode()).hexdigest() for name in names]
    table[["patient", "patient_id", "patient_in_tags", "side", "split"]] = None
    gradings = as_gradings(pd.DataFrame(columns=list(FINDINGS)))
    cohort = Cohort(table, Targets.findings(FINDINGS), gradings, table[[]])
    study = Study(cohort, Settings(), folder / "labelling")
    study.store.add(
        Answer("grading", "A", digest, name, {f: str(int(rng.random() < 0.2)) for f in FINDINGS})
        for name, digest in table.digest.sample(labelled, random_state=0).items()
    )
    study.follow_store()
    run = StudyRun(folder / "study.yaml", study.settings)
    serve(StandIn(study, lambda: random_features), run, listen(0), "A", browser=False)


def wait_for_model(address: str) -> None:
    while True:
        status = requests.get(f"{address}status").json()
        model = status["model"]
        if model["problem"]:
            sys.exit(model["problem"])
        if model["answers"] == status["answers"] and model["encoded"] == model["wanted"]:
            return
        time.sleep(0.05)


def answer(page: Page, address: str, key: str) -> tuple[float, float]:
    """Seconds until the next photograph, and until the model has ranked the images anew."""
    page.keyboard.press(key)
    page.evaluate(STOPWATCH)
    start = time.perf_counter()
    page.keyboard.press("Enter")
    shown = page.evaluate("window.shown") / 1000
    wait_for_model(address)
    taken_in = time.perf_counter() - start
    time.sleep(max(0, PACE_SECONDS - taken_in))
    return shown, taken_in


def measure(page: Page, count: int, labelled: int, answers: int) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", __spec__.name, "--serve-from", folder]
        command += ["--images", str(count), "--labelled", str(labelled)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                lines = (re.search(r"http://\S+", line) for line in server.stdout or [])
                address = next(filter(None, lines))[0]
                page.goto(address)
                wait_for_model(address)
                times = [answer(page, address, FINDINGS[n % len(FINDINGS)]) for n in range(answers)]
                peak = re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.pid}/status").read_text())
            finally:
                server.terminate()
    (shown, taken_in), (shown_95, taken_in_95) = np.percentile(times, [50, 95], axis=0)
    return {
        "images": count,
        "labelled": labelled,
        "next_ms_median": 1000 * shown,
        "next_ms_95": 1000 * shown_95,
        "model_s_median": taken_in,
        "model_s_95": taken_in_95,
        "peak_gb": int(peak[0]) / 1e6,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--images", type=int, nargs="+", default=[3400, 35_000])
    parser.add_argument("--labelled", type=int, default=600, help="Answers that are there already.")
    parser.add_argument("--answers", type=int, default=100)
    parser.add_argument("--serve-from", type=Path, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.serve_from:
        return serve_stand_in(given.images[0], given.labelled, given.serve_from)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        table = pd.DataFrame(measure(page, n, given.labelled, given.answers) for n in given.images)
    Path("results").mkdir(exist_ok=True)
    write_table(table, "results/grading_page.csv")
    print(table.round(2).to_string(index=False))


if __name__ == "__main__":
    main()

"""Run the study from the page, in a process of its own, while grading goes on."""

import os
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

from deepreap.errors import MESSAGE_MARK
from deepreap.io.listing import mark_as_output
from deepreap.settings import Settings

_STEPS = re.compile(r"(\d+) of (\d+) steps")
# The graders' answers go first.
_NICENESS = 10


class StudyRun:
    def __init__(self, configfile: Path, settings: Settings) -> None:
        self._outdir = Path(settings.outdir)
        self.report, self._log = self._outdir / "report.html", self._outdir / "logs/from_page.txt"
        self._command = [sys.executable, "-m", "deepreap", "run", "--configfile", str(configfile)]
        self._command += ["--config", f"cache_dir={settings.cache_dir}"]
        self._process: subprocess.Popen[bytes] | None = None
        self._starting = threading.Lock()

    @property
    def _is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def start(self) -> None:
        with self._starting:
            if self._is_running:
                return
            mark_as_output(self._outdir)
            self._log.parent.mkdir(exist_ok=True)
            with open(self._log, "wb") as log:
                self._process = subprocess.Popen(
                    self._command,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
            niceness = max(_NICENESS, os.getpriority(os.PRIO_PROCESS, 0))
            os.setpriority(os.PRIO_PROCESS, self._process.pid, niceness)

    def stop(self) -> None:
        """As Ctrl-C would, so that Snakemake leaves no lock behind."""
        if self._process and self._is_running:
            os.killpg(self._process.pid, signal.SIGINT)
            self._process.wait()

    def status(self) -> dict[str, Any]:
        """Its `state` is idle, running, done or failed."""
        state, text = "idle", ""
        if self._process:
            is_running = self._is_running
            output = self._log.read_text("utf-8", "replace") if self._log.exists() else ""
            if is_running:
                steps = _STEPS.findall(output)
                state, text = (
                    "running",
                    "{} of {} steps".format(*steps[-1]) if steps else "Starting",
                )
            elif self._process.returncode == 0:
                state = "done"
            else:
                _, found, message = output.rpartition(f"\n{MESSAGE_MARK}")
                message = message.split("\n\n")[0] if found else "The study has stopped."
                state, text = "failed", f"{message.strip()}\nThe whole output is in {self._log}."
        return {"state": state, "text": text, "has_report": self.report.is_file()}

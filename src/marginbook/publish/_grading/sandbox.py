"""Send programs to a supervisor, which has none of the instructor's settings."""

import os
import pickle
import subprocess
import sys
import tempfile
from contextlib import suppress
from typing import Any

import psutil
from joblib import cpu_count

from . import supervisor
from .lab import Lab
from .program import STOPPED, Outcome, Program
from .supervisor import Settings

# Python and its libraries may not load without these.
_INHERITED = ["SYSTEMROOT", "PATH"] if os.name == "nt" else ["LD_LIBRARY_PATH"]
_ENVIRONMENT = {
    "CUDA_VISIBLE_DEVICES": "",
    "MKL_NUM_THREADS": "1",
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONBREAKPOINT": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "USERNAME": "student",
}
_FOR_FIGURES = ["import IPython", "import ipywidgets", "import matplotlib.pyplot"]


def most_sandboxes() -> int:
    """Count the sandboxes that fit: one to a core, each at its limit of memory."""
    by_memory = psutil.virtual_memory().available // Settings().memory
    return int(max(1, min(cpu_count(), by_memory)))


class Sandbox:
    """Runs one program at a time. Its supervisor starts with the first."""

    def __init__(self, lab: Lab, settings: Settings | None = None) -> None:
        imports = [s.source for s in lab.setup if s.is_import]
        # This fails, but only after it has loaded the lab's checks.
        load = (
            f"from marginbook.checks import check; check({lab.tasks[0].name!r}, None)"
        )
        self._greeting = settings or Settings(), [*imports, load, *_FOR_FIGURES]
        self._process: Any = None
        self._closed = False

    def run(self, program: Program) -> Outcome:
        if self._closed:
            raise ValueError("the sandbox is closed")
        try:
            if not self._process:
                self._process = _start_supervisor()
                pickle.dump(self._greeting, self._process.stdin)
            pickle.dump(program, self._process.stdin)
            self._process.stdin.flush()
            outcome: Outcome | None = None
            while not outcome:
                outcome = pickle.load(self._process.stdout)
        except (EOFError, OSError):
            if self._closed:
                raise
            self._stop_supervisor()
            return Outcome(False, "The process that ran your code ended.", STOPPED)
        return outcome

    def close(self) -> None:
        """End the supervisor and its worker, even while a thread waits on them."""
        self._closed = True
        self._stop_supervisor()

    def _stop_supervisor(self) -> None:
        if process := self._process:
            with suppress(OSError):
                process.stdin.close()
            process.stdout.close()
            process.wait()
        self._process = None


def _start_supervisor() -> "subprocess.Popen[bytes]":
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(filter(os.path.isabs, sys.path))
    environment["TMPDIR"] = tempfile.gettempdir()
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {supervisor.__name__} as s; s.main()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment | _ENVIRONMENT,
        start_new_session=True,  # so that it survives a kill for long enough to tidy up
    )

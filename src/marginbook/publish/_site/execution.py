"""Run the notebooks side by side, and keep their outputs until an input changes.

A notebook's inputs are its code, the library, the installed packages, every file in the
course that is not a page or a setting, and any other file that it opened.
"""

import hashlib
import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import distributions
from pathlib import Path
from threading import Event
from typing import Any, TypedDict

import nbformat
from joblib import cpu_count
from jupyter_client.kernelspec import NoSuchKernel
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError
from sphinx.application import Sphinx

from .._course.course import Course
from .._course.folder import (
    CourseError,
    course_files,
    files_under,
    is_checkout,
    write_file,
)
from .._course.notebooks import Notebook, cells_of, tags
from .._course.reference_pages import WORKS
from .build import RUNNING
from .file_log import stamp
from .kernel import private_connection as private_connection
from .kernel import run_notebook
from .state import build_of, on

_LIBRARY = Path(__file__).parents[2]
_MOST_KERNELS = 8  # a notebook may take 1 GB
# In a checkout, these are the project's and not the course's.
_PROJECT = {"src", "tests", "docs", "benchmarks", "Makefile", "pyproject.toml"}
_PROJECT |= {"biome.json", "README.md", "CHANGELOG.md"}


class _Run(TypedDict):
    """What is kept of a run. A file in the course is named from the course's folder."""

    code: list[Any]
    data: dict[str, str]
    stamps: dict[str, str]
    written: list[str]
    needed: list[str]
    outputs: list[Any]
    language: Any


def library_fingerprint() -> str:
    digest = hashlib.sha256()
    for name in files_under(_LIBRARY):
        if name.parts[0] != "publish":  # which shapes pages after their cells have run
            digest.update(
                name.as_posix().encode() + b"\0" + (_LIBRARY / name).read_bytes()
            )
    versions = sorted({f"{item.name}=={item.version}" for item in distributions()})
    digest.update(" ".join(versions).encode())
    return digest.hexdigest()[:16]


def _data_digests(course: Course) -> dict[str, str]:
    """Compiled code and other programs open files unseen, so all of these count."""
    texts = {
        name.as_posix()
        for name in course_files(solutions=True)
        if name.suffix == ".md" or name.parent == Path()
    }
    texts |= {page.file for page in course.pages.values()} | {
        *course.decks.values(),
        WORKS,
    }
    site = (course.folder / "_build" / "html").resolve()  # it may be a link
    digests = {}
    for name in files_under(course.folder):
        path = course.folder / name
        is_project = is_checkout(course.folder) and name.parts[0] in _PROJECT
        is_text = name.suffix == ".ipynb" or name.as_posix() in texts
        if not (is_project or is_text or path.is_relative_to(site)):
            digests[name.as_posix()] = stamp(path)
    return digests


def _is_cache(name: str) -> bool:
    """Libraries keep their own files in hidden folders, outside the course."""
    path = Path(name)
    return path.is_absolute() and any(part[0] == "." for part in path.parent.parts)


def _code(notebook: Notebook) -> list[Any]:
    cells = [[cell.source, tags(cell)] for cell in cells_of(notebook, "code")]
    return [notebook.metadata.get("kernelspec"), *cells]


class _Runner:
    def __init__(self, app: Sphinx, settings: dict[str, Any]) -> None:
        self._build, self._settings = build_of(app), settings
        self._folder = self._build.course.folder
        self._notes = Path(app.doctreedir).parent / RUNNING
        self._cache = Path(app.doctreedir).parent / ".executed" / library_fingerprint()
        for other in self._cache.parent.glob("*"):
            if other != self._cache:
                shutil.rmtree(other)
        records = {page: self._cache / f"{page}.json" for page in settings}
        self.runs: dict[str, _Run] = {
            page: json.loads(path.read_bytes())
            for page, path in records.items()
            if path.exists()
        }
        self._failed = Event()

    def run_stale(self) -> None:
        """One notebook may write what another reads, so look again after each round."""
        waiting = set(self._settings)
        while True:
            data = _data_digests(self._build.course)
            if not (stale := [page for page in waiting if self._is_stale(page, data)]):
                return
            waiting -= set(stale)
            # A slow notebook that started last would leave the other cores idle.
            stale.sort(key=lambda page: -len(str(_code(self._build.notebooks[page]))))
            with ThreadPoolExecutor(min(cpu_count(), _MOST_KERNELS)) as pool:
                try:
                    for run in as_completed(
                        pool.submit(self._run, p, data) for p in stale
                    ):
                        run.result()
                except BaseException:
                    self._failed.set()
                    pool.shutdown(cancel_futures=True)
                    raise

    def _is_stale(self, page: str, data: dict[str, str]) -> bool:
        run = self.runs.get(page)
        if run is None or run["code"] != _code(self._build.notebooks[page]):
            return True
        if any(
            stamp(self._folder / name) != old for name, old in run["stamps"].items()
        ):
            return True
        # A notebook's own product counts only where it was opened, or none would rest.
        written = {name for other in self.runs.values() for name in other["written"]}
        return any(
            name not in written for name, _ in data.items() ^ run["data"].items()
        )

    def _run(self, page: str, data: dict[str, str]) -> None:
        notebook, file = self._build.notebooks[page], f"{page}.ipynb"
        # The command line reads this note if it has to kill the build.
        note = self._notes / file.replace("/", " ")
        write_file(note, f"{file}, before its first cell.".encode())

        def before_cell(index: int) -> None:
            if self._failed.is_set():
                raise CourseError("Another notebook has stopped the build.")
            opening = notebook.cells[index].source.strip().splitlines()[0]
            write_file(
                note, f"{file}, cell {index + 1}, which begins:\n    {opening}".encode()
            )

        print(f"Running {file}\n", end="", flush=True)  # one write, for other threads
        start, folder = time.monotonic(), (self._folder / file).parent
        try:
            opened = run_notebook(notebook, folder, self._settings[page], before_cell)
        except NoSuchKernel as error:
            raise CourseError(
                f"{file}: {error}. Install it, or take the page out of _toc.yml."
            ) from None
        except (CellExecutionError, CellTimeoutError, DeadKernelError) as error:
            died = isinstance(error, DeadKernelError)
            raise CourseError(
                f"{'The kernel died, perhaps out of memory.' if died else error}\n"
                f"The failure is in {note.read_text('utf-8')}\nMend that cell or, if "
                "its error is meant, give it the tag raises-exception."
            ) from None
        note.unlink()
        print(
            f"Finished {file} in {time.monotonic() - start:.0f} s\n", end="", flush=True
        )
        stamps = {self._name(path): old for path, old in opened.stamps.items()}
        self.runs[page] = run = _Run(
            code=_code(notebook),
            data=data,
            stamps={name: old for name, old in stamps.items() if not _is_cache(name)},
            written=sorted(map(self._name, opened.written)),
            needed=sorted(map(self._name, opened.needed)),
            outputs=[cell.outputs for cell in cells_of(notebook, "code")],
            language=notebook.metadata.get("language_info"),
        )
        write_file(self._cache / f"{page}.json", json.dumps(run).encode())

    def _name(self, path: str) -> str:
        inside = Path(path).is_relative_to(self._folder)
        return Path(path).relative_to(self._folder).as_posix() if inside else path


def _run_notebooks(app: Sphinx, env: Any, pages: list[str]) -> None:
    build, settings = build_of(app), {}
    for page, notebook in build.notebooks.items():
        path = Path(env.doc2path(page))
        own = env.mystnb_config.copy(**notebook.metadata.get("mystnb", {}))
        is_excluded = any(map(path.match, own.execution_excludepatterns))
        if (
            path.suffix == ".ipynb"
            and own.execution_mode == "cache"
            and not is_excluded
        ):
            settings[page] = own
    # MyST-NB runs a notebook that is written in Markdown. Its cache could be stale.
    if env.mystnb_config.execution_mode == "cache":
        env.mystnb_config = env.mystnb_config.copy(execution_mode="force")
    if build.is_refresh:
        return
    # Kernels inherit these. Threads of their own would only fight for the same cores.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    runner = _Runner(app, settings)
    runner.run_stale()
    for page, run in runner.runs.items():
        notebook = build.notebooks[page]
        for cell, outputs in zip(
            cells_of(notebook, "code"), run["outputs"], strict=True
        ):
            cell.outputs = nbformat.from_dict(outputs)
        notebook.metadata["language_info"] = run["language"]
        build.files_read[page] = run["needed"]


def connect(app: Sphinx) -> None:
    on(app, "env-before-read-docs", _run_notebooks)

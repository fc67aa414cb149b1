"""Run the notebooks side by side, into the cache from which MyST-NB then reads them.

That cache looks only at a notebook's own cells, so each state of the library and of the
installed packages gets a cache of its own.
"""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.metadata import distributions
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

import nbformat
from joblib import cpu_count
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from jupyter_cache.executors.utils import single_nb_execution
from nbclient.exceptions import DeadKernelError
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import SphinxError
from sphinx.util.logging import getLogger
from traitlets.config import Config as KernelConfig

from .build import RUNNING

_LIBRARY = Path(__file__).parents[2]
_MOST_KERNELS = 8  # a notebook may take 1 GB
_log = getLogger(__name__)


class _CellError(SphinxError):
    """Sphinx prints its own kind of error plainly, and any other as a crash."""

    category = "A cell failed"


def _run_notebooks(app: Sphinx, env: Any, pages: list[str]) -> None:
    settings = env.mystnb_config
    cache = get_cache(settings.execution_cache_path)
    # Kernels inherit these. Threads of their own would only fight for the same cores.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    stale = {
        path: notebook
        for path in map(Path, map(env.doc2path, pages))
        if (notebook := _to_run(path, settings, cache))
    }
    # A slow notebook that started last would leave the other cores idle.
    longest_first = sorted(stale, key=lambda path: -_code_length(stale[path]))
    failed = Event()
    with ThreadPoolExecutor(min(cpu_count(), _MOST_KERNELS)) as pool:
        runs = [
            pool.submit(_run, app, path, stale[path], settings, failed)
            for path in longest_first
        ]
        try:
            for run in as_completed(runs):
                cache.cache_notebook_bundle(
                    run.result(), check_validity=False, overwrite=True
                )
        finally:
            failed.set()
            pool.shutdown(cancel_futures=True)


def _code_length(notebook: Any) -> int:
    return sum(len(cell.source) for cell in notebook.cells if cell.cell_type == "code")


def _to_run(path: Path, settings: Any, cache: Any) -> Any:
    """The notebook, unless it is cached, or has settings that only MyST-NB knows."""
    special = settings.kernel_rgx_aliases or settings.execution_in_temp
    if special or settings.execution_mode != "cache" or path.suffix != ".ipynb":
        return None
    if any(map(path.match, settings.execution_excludepatterns)):
        return None
    notebook = nbformat.read(path, as_version=4)
    try:
        record = cache.match_cache_notebook(notebook)
    except KeyError:
        return None if settings.metadata_key in notebook.metadata else notebook
    _renew_metadata(cache, record, notebook)
    return None


def _renew_metadata(cache: Any, record: Any, notebook: Any) -> None:
    """MyST-NB takes code cells from the cache with their old tags and alt text."""
    cached = cache.get_cache_bundle(record.pk).nb
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    pairs = list(zip(cached.cells, code, strict=True))
    if any(old.metadata != new.metadata for old, new in pairs):
        for old, new in pairs:
            old.metadata = new.metadata
        bundle = CacheBundleIn(cached, record.uri, data=record.data)
        cache.cache_notebook_bundle(bundle, check_validity=False, overwrite=True)


def _run(app: Sphinx, path: Path, notebook: Any, settings: Any, failed: Event) -> Any:
    name = path.relative_to(app.srcdir).as_posix()
    # The command line reads this note if it has to kill the build.
    note = Path(app.outdir).parent / RUNNING / name.replace("/", " ")
    note.parent.mkdir(exist_ok=True)
    note.write_text(f"{name}, before its first cell.", encoding="utf-8")

    def before(cell: Any, cell_index: int) -> None:
        if failed.is_set():
            raise _CellError("Another notebook has stopped the build.")
        opening = cell.source.strip().splitlines()[0]
        place = f"{name}, cell {cell_index + 1}, which begins:\n    {opening}"
        note.write_text(place, encoding="utf-8")

    _log.info(f"Running {name}")
    timeout, allowed = settings.execution_timeout, settings.execution_allow_errors
    try:
        with TemporaryDirectory() as sockets:
            options = {"on_cell_execute": before, "config": private_connection(sockets)}
            result = single_nb_execution(
                notebook, str(path.parent), timeout, allowed, **options
            )
        error = result.err
    except DeadKernelError:
        error = "The kernel died, perhaps out of memory."
    if error:
        raise _CellError(f"{error}\nThe failure is in {note.read_text('utf-8')}")
    note.unlink()
    _log.info(f"Finished {name} in {result.time:.0f} s")
    return CacheBundleIn(notebook, str(path), data={"execution_seconds": result.time})


def private_connection(folder: str) -> KernelConfig:
    """Kernels that start together can race for one TCP port, but not for a file."""
    files = {"transport": "ipc", "ip": f"{folder}/kernel"}
    return KernelConfig(KernelManager={} if os.name == "nt" else files)


def library_fingerprint() -> str:
    digest = hashlib.sha256()
    for path in sorted(_LIBRARY.rglob("*")):
        name = path.relative_to(_LIBRARY)
        # This extension shapes pages after their cells have run.
        if path.is_file() and not {"__pycache__", "publish"} & set(name.parts):
            digest.update(name.as_posix().encode() + b"\0" + path.read_bytes())
    versions = sorted({f"{item.name}=={item.version}" for item in distributions()})
    digest.update(" ".join(versions).encode())
    return digest.hexdigest()[:16]


def _choose_cache(app: Sphinx, config: Config) -> None:
    cache = Path(app.outdir).parent / ".executed" / library_fingerprint()
    for other in cache.parent.glob("*"):
        if other != cache:
            shutil.rmtree(other)
    # A changed path also makes Sphinx read every page again.
    config.nb_execution_cache_path = str(cache)


def connect(app: Sphinx) -> None:
    app.connect("config-inited", _choose_cache)
    app.connect("env-before-read-docs", _run_notebooks)

"""Run the notebooks side by side, into the cache from which MyST-NB then reads them.

That cache looks only at a notebook's own cells, so each state of the library and of the
installed packages gets a cache of its own.
"""

import hashlib
import json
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
from jupyter_client.kernelspec import NoSuchKernel
from nbclient.exceptions import DeadKernelError
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import SphinxError
from sphinx.util.logging import getLogger
from traitlets.config import Config as KernelConfig

from .build import RUNNING
from .guests import use_this_python
from .inputs import data_digests, inputs_digest

_LIBRARY = Path(__file__).parents[2]
_MOST_KERNELS = 8  # a notebook may take 1 GB
# By default Python searches for garbage many times while it imports, and on leaving.
_LESS_COLLECTING = (
    "import gc as _gc, atexit as _atexit; "
    "_gc.set_threshold(50_000); _atexit.register(_gc.freeze);"
)
_KERNEL_ARGUMENTS = (
    f"--IPKernelApp.exec_lines={_LESS_COLLECTING}",
    "--HistoryManager.hist_file=:memory:",
)
_log = getLogger(__name__)


class _CellError(SphinxError):
    """Sphinx prints its own kind of error plainly, and any other as a crash."""

    category = "A notebook failed"


def _run_notebooks(app: Sphinx, env: Any, pages: list[str]) -> None:
    settings = env.mystnb_config
    cache = get_cache(settings.execution_cache_path)
    # Kernels inherit these. Threads of their own would only fight for the same cores.
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    notebooks = _notebooks(env, pages)
    before, now = _stored_inputs(app), _inputs(app, notebooks)
    stale = {}
    for path, notebook in notebooks.items():
        name = path.relative_to(app.srcdir).as_posix()
        if _must_run(path, notebook, settings, cache, before.get(name) != now[name]):
            stale[path] = notebook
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
            # Taken afterwards, or a notebook that writes a file would never rest.
            after = before | _inputs(app, notebooks)
            _inputs_file(app).write_text(json.dumps(after), encoding="utf-8")


def _notebooks(env: Any, pages: list[str]) -> dict[Path, Any]:
    notebooks = {}
    for path in map(Path, map(env.doc2path, pages)):
        if path.suffix == ".ipynb":
            try:
                stored = json.loads(path.read_bytes())
                use_this_python(stored)
                notebooks[path] = nbformat.reads(json.dumps(stored), as_version=4)
            except (ValueError, AttributeError, nbformat.ValidationError) as error:
                raise _CellError(
                    f"{path} is not a whole notebook ({error}). "
                    "Open it in JupyterLab and save it, or restore it."
                ) from None
    return notebooks


def _inputs_file(app: Sphinx) -> Path:
    return Path(app.config.nb_execution_cache_path, "inputs.json")


def _stored_inputs(app: Sphinx) -> dict[str, str]:
    path = _inputs_file(app)
    return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _inputs(app: Sphinx, notebooks: dict[Path, Any]) -> dict[str, str]:
    digests = data_digests(Path(app.srcdir))
    return {
        path.relative_to(app.srcdir).as_posix(): inputs_digest(digests, notebook)
        for path, notebook in notebooks.items()
    }


def _code_length(notebook: Any) -> int:
    return sum(len(cell.source) for cell in notebook.cells if cell.cell_type == "code")


def _must_run(
    path: Path, notebook: Any, settings: Any, cache: Any, new_inputs: bool
) -> bool:
    """Unless it is cached, or has settings that only MyST-NB knows."""
    try:
        record = cache.match_cache_notebook(notebook)
        if not new_inputs:
            return False
        cache.remove_cache(record.pk)
    except KeyError:
        pass
    special = settings.kernel_rgx_aliases or settings.execution_in_temp
    if special or settings.execution_mode != "cache":
        return False
    excluded = any(map(path.match, settings.execution_excludepatterns))
    return not excluded and settings.metadata_key not in notebook.metadata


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
            options["extra_arguments"] = list(_KERNEL_ARGUMENTS)
            result = single_nb_execution(
                notebook, str(path.parent), timeout, allowed, **options
            )
        error = result.err
    except DeadKernelError:
        error = "The kernel died, perhaps out of memory."
    except NoSuchKernel as missing:
        error = f"{missing}. Install that kernel, or take the page out of _toc.yml."
    if error:
        raise _CellError(
            f"{error}\nThe failure is in {note.read_text('utf-8')}\n"
            "Mend that cell or, if its error is meant, give it the tag "
            "raises-exception."
        )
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
    cache.mkdir(parents=True, exist_ok=True)


def connect(app: Sphinx) -> None:
    app.connect("config-inited", _choose_cache)
    app.connect("env-before-read-docs", _run_notebooks)

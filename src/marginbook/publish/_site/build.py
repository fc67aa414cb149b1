"""Build the site beside the last good one, and swap it in only once it is whole."""

import gc
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from .._course.folder import CourseError

RUNNING = ".progress"  # in _build: a note of the cell that each notebook has reached
# MyST-NB reports line 2 of cell 7 as line 70002.
_PLACE = re.compile(rb"\.ipynb(?:\.rst)?:(\d+)\d{4}:")


def build_site(folder: Path) -> Path:
    """Build strictly, and return the site's folder."""
    names = "html", ".draft", ".old", RUNNING
    site, draft, old, running = (folder / "_build" / name for name in names)
    if old.exists() and not site.exists():  # killed between the two renames below
        old.rename(site)
    for leftover in filter(Path.exists, (draft, old, running)):
        shutil.rmtree(leftover)
    draft.mkdir(parents=True)
    kept = f"\nThe last good site is still in {site}" if site.exists() else ""
    try:
        status = _run_sphinx(folder, draft)
    except KeyboardInterrupt:
        cells = [note.read_text("utf-8") for note in sorted(running.glob("*"))]
        where = " in " + "\nand in ".join(cells) if cells else "."
        raise KeyboardInterrupt(f"\nThe build was interrupted{where}{kept}") from None
    if status:
        raise CourseError(f"\nThe build failed. See the messages above.{kept}")
    try:
        if site.exists():
            site.rename(old)
        draft.rename(site)
    finally:
        if old.exists() and not site.exists():
            old.rename(site)
    shutil.rmtree(old, ignore_errors=True)
    return site


def _run_sphinx(folder: Path, draft: Path) -> int:
    """In its own process, so that it can be stopped in the middle of a cell."""
    command = [sys.executable, "-P", "-X", "utf8", "-m", __name__]
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    sphinx = subprocess.Popen([*command, folder, draft], stderr=subprocess.PIPE)
    assert sphinx.stderr
    try:
        for line in sphinx.stderr:
            text = _PLACE.sub(rb".ipynb, cell \1:", line).decode(errors="replace")
            print(text, end="", file=sys.stderr)
        return sphinx.wait()
    finally:
        sphinx.kill()  # a kernel exits by itself once its parent has gone
        sphinx.wait()
        sphinx.stderr.close()
        signal.signal(signal.SIGTERM, handler)


if __name__ == "__main__":  # Jupyter Book, with every warning an error
    gc.set_threshold(200_000)  # Sphinx keeps nearly all that it makes
    from jupyter_book.sphinx import build_sphinx

    folder, draft = map(Path, sys.argv[1:])
    failure = build_sphinx(
        folder,
        draft,
        noconfig=True,
        path_config=folder / "_config.yml",
        confoverrides={
            "external_toc_path": (folder / "_toc.yml").as_posix(),
            "latex_individualpages": False,
            "nitpicky": True,
        },
        freshenv=True,  # so that an old warning cannot hide in an unchanged page
        warningiserror=True,
        keep_going=True,
    )
    gc.freeze()  # or Python would spend seconds collecting it all on the way out
    sys.exit(1 if failure else 0)

"""Build the site beside the last good one, and swap it in only once it is whole."""

import gc
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from .._course.folder import CourseError
from .remedies import with_remedy

RUNNING = ".progress"  # in _build: a note of the cell that each notebook has reached
# MyST-NB reports line 2 of cell 7 as line 70002.
_PLACE = re.compile(rb"\.ipynb(?:\.rst)?:(\d+)\d{4}:")


def build_site(folder: Path, lenient: bool = False, force: bool = False) -> Path:
    """Return the site's folder. A warning fails the build, unless it is `lenient`."""
    from filelock import FileLock, Timeout

    _check_settings(folder)
    (folder / "_build").mkdir(exist_ok=True)
    try:
        with FileLock(folder / "_build" / ".lock", timeout=0):
            if force and (folder / "_build" / ".executed").exists():
                shutil.rmtree(folder / "_build" / ".executed")
            return _build(folder, lenient)
    except Timeout:
        raise CourseError(
            f"A build is already running in {folder}. Wait for it, or stop it."
        ) from None


def _check_settings(folder: Path) -> None:
    import yaml
    from sphinx_external_toc.parsing import MalformedError

    from .._course.contents import page_file, read_contents

    name = "_config.yml"
    try:
        yaml.safe_load((folder / name).read_bytes())
        name = "_toc.yml"
        pages = read_contents(folder)
    except (yaml.YAMLError, MalformedError) as error:
        raise CourseError(
            f"Mend {folder / name}, which cannot be read:\n{error}"
        ) from None
    if missing := [page.name for page in pages if not page_file(folder, page.name)]:
        raise CourseError(
            f"_toc.yml lists {', '.join(missing)}, but there is no such file. "
            "Correct the entry, or remove it."
        )


def _build(folder: Path, lenient: bool) -> Path:
    names = "html", ".draft", ".old", RUNNING
    site, draft, old, running = (folder / "_build" / name for name in names)
    if old.exists() and not site.exists():  # killed between the two renames below
        old.rename(site)
    for leftover in filter(Path.exists, (draft, old, running)):
        shutil.rmtree(leftover)
    draft.mkdir(parents=True)
    kept = f"\nThe last good site is still in {site}" if site.exists() else ""
    try:
        status = _run_sphinx(folder, draft, lenient)
    except KeyboardInterrupt:
        cells = [note.read_text("utf-8") for note in sorted(running.glob("*"))]
        where = " in " + "\nand in ".join(cells) if cells else "."
        raise KeyboardInterrupt(f"\nThe build was interrupted{where}{kept}") from None
    if status:
        option = "" if lenient else " --lenient goes on past warnings, but not errors."
        raise CourseError(f"\nThe build failed. See the messages above.{option}{kept}")
    try:
        if site.exists():
            site.rename(old)
        draft.rename(site)
    finally:
        if old.exists() and not site.exists():
            old.rename(site)
    shutil.rmtree(old, ignore_errors=True)
    return site


def _run_sphinx(folder: Path, draft: Path, lenient: bool) -> int:
    """In its own process, so that it can be stopped in the middle of a cell."""
    command = [sys.executable, "-P", "-X", "utf8", "-m", __name__]
    command += ["lenient" if lenient else "strict"]
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    sphinx = subprocess.Popen([*command, folder, draft], stderr=subprocess.PIPE)
    assert sphinx.stderr
    try:
        for line in sphinx.stderr:
            text = _PLACE.sub(rb".ipynb, cell \1:", line).decode(errors="replace")
            print(with_remedy(text), end="", file=sys.stderr)
        return sphinx.wait()
    finally:
        sphinx.kill()  # a kernel exits by itself once its parent has gone
        sphinx.wait()
        sphinx.stderr.close()
        signal.signal(signal.SIGTERM, handler)


if __name__ == "__main__":
    gc.set_threshold(200_000)  # Sphinx keeps nearly all that it makes
    import yaml
    from jupyter_book.sphinx import build_sphinx

    from .._course.contents import toc_data

    folder, draft = map(Path, sys.argv[2:])
    contents = draft.with_name(".toc.yml")
    contents.write_text(yaml.safe_dump(toc_data(folder)), encoding="utf-8")
    failure = build_sphinx(
        folder,
        draft,
        noconfig=True,
        path_config=folder / "_config.yml",
        confoverrides={
            "external_toc_path": contents.as_posix(),
            "latex_individualpages": False,
            "nitpicky": True,
        },
        freshenv=True,  # so that an old warning cannot hide in an unchanged page
        warningiserror=sys.argv[1] == "strict",
        keep_going=True,
    )
    gc.freeze()  # or Python would spend seconds collecting it all on the way out
    sys.exit(1 if failure else 0)

"""Books of one page with the real configuration, and the command to run on them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
import yaml

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-c", "from marginbook.publish._cli import main; main()"]
AWKWARD = "Mes cours d'été"


def marginbook(*arguments, library=None):
    """Run the command, with the library in the given folder if there is one."""
    path = {"PYTHONPATH": str(library)} if library else {}
    return subprocess.run(
        [*COMMAND, *arguments],
        env={**os.environ, "PYTHONUTF8": "1", **path},
        capture_output=True,
        encoding="utf-8",
    )


def write_page(path, *code, text="# The page"):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [nbformat.v4.new_markdown_cell(text), *map(nbformat.v4.new_code_cell, code)]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, path)


def configure(book, **settings):
    """Write the real configuration, less any address that this copy has been given."""
    config = yaml.safe_load((ROOT / "_config.yml").read_bytes())
    config |= {"repository": {"url": ""}, "launch_buttons": {}, **settings}
    (book / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def write_book(book, *code):
    """A book whose one page, which is returned, has these code cells."""
    (book / "chapters").mkdir(parents=True)
    shutil.copy(ROOT / "chapters" / "references.bib", book / "chapters")
    configure(book)
    (book / "_toc.yml").write_text("format: jb-book\nroot: chapters/page\n")
    write_page(book / "chapters" / "page.ipynb", *code)
    return book / "chapters" / "page.ipynb"


def built_page(book):
    page = book / "_build" / "html" / "chapters" / "page.html"
    return page.read_text(encoding="utf-8")


def files(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def symlink(path, target):
    try:
        path.symlink_to(target)
    except OSError:
        if os.name != "nt":
            raise
        pytest.skip("Windows makes links only in Developer Mode")


def reuse_outputs(course):
    """Give a copy of the course the outputs of the book as it was built."""
    shutil.copytree(ROOT / "_build" / ".executed", course / "_build" / ".executed")

"""Books of one page with the real configuration, and the command to run on them."""

import base64
import io
import os
import re
import shutil
import subprocess
import sys
import zipfile
import zlib
from contextlib import contextmanager
from pathlib import Path

import nbformat
import pytest
import yaml
from pypdfium2 import PdfDocument

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-c", "from marginbook.publish._cli import main; main()"]
PLAIN_BUILD = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()"]
ZIP = "html/marginbook-course.zip/marginbook-course"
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


def write_page(path, *sources, text="# The page"):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [
        nbformat.v4.new_markdown_cell(text),
        *map(nbformat.v4.new_code_cell, sources),
    ]
    notebook = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, path)


def configure(book, **settings):
    """Write the real configuration, less any address that this copy has been given."""
    config = yaml.safe_load((ROOT / "_config.yml").read_bytes())
    config |= {"repository": {"url": ""}, "launch_buttons": {}, **settings}
    (book / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def write_book(book, *sources):
    """A book whose one page, which is returned, has these code cells."""
    (book / "chapters").mkdir(parents=True)
    shutil.copy(ROOT / "chapters" / "references.bib", book / "chapters")
    configure(book)
    (book / "_toc.yml").write_text("format: jb-book\nroot: chapters/page\n")
    write_page(book / "chapters" / "page.ipynb", *sources)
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


def text(source, *tags, **fields):
    metadata = {"tags": list(tags)} if tags else {}
    return nbformat.v4.new_markdown_cell(source, metadata=metadata, **fields)


def code(source, *tags, **fields):
    metadata = {"tags": list(tags)} if tags else {}
    return nbformat.v4.new_code_cell(source, metadata=metadata, **fields)


def write_files(folder, contents):
    """Write text, bytes, or a list of cells as a notebook."""
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, list):
            content = nbformat.writes(nbformat.v4.new_notebook(cells=content))
        data = content if isinstance(content, bytes) else content.encode()
        (folder / name).write_bytes(data)


def write_contents(folder, root, *pages):
    chapters = [{"file": page} for page in pages]
    parts = [{"caption": "Pages", "numbered": 2, "chapters": chapters}]
    contents = {"format": "jb-book", "root": root, "parts": parts}
    (folder / "_toc.yml").write_text(yaml.safe_dump(contents))


@contextmanager
def editing(path):
    notebook = nbformat.read(path, as_version=4)
    yield notebook
    nbformat.write(notebook, path)


def drawing(words):
    """A picture that can be known by the words in it."""
    size = 'xmlns="http://www.w3.org/2000/svg" width="300" height="40"'
    return f'<svg {size}><text y="20">{words}</text></svg>'


def own_files(course):
    return {n: data for n, data in files(course).items() if not n.startswith("_build/")}


def unpacked(name, data):
    """The file, and everything that is packed inside it, at any depth."""
    yield name, data
    if name.endswith((".zip", ".whl")):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for member in archive.namelist():
                yield from unpacked(f"{name}/{member}", archive.read(member))
    elif name.endswith(".pdf"):
        with PdfDocument(data) as pdf:
            pages = [page.get_textpage().get_text_bounded() for page in pdf]
        yield f"{name}/text", "\n".join(pages).encode()
    elif name.endswith(".inv"):
        yield f"{name}/text", zlib.decompress(data.split(b"\n", 4)[4])
    elif name.endswith((".html", ".ipynb")):
        encoded = re.findall(rb'(?:base64,|"image/png": ")([A-Za-z0-9+/]+=*)"', data)
        for number, picture in enumerate(encoded):
            yield f"{name}/picture-{number}", base64.b64decode(picture)


def published(course):
    """Every file that the build wrote for others to see, by its path from `_build`."""
    build = course / "_build"
    paths = [
        *(build / "html").rglob("*"),
        *build.glob("*.pdf"),
        *build.glob("handouts/*"),
    ]
    return {
        name: data
        for path in paths
        if path.is_file()
        for name, data in unpacked(
            path.relative_to(build).as_posix(), path.read_bytes()
        )
    }

"""The site's zip: the course and its library, ready to install, with no solutions."""

import base64
import hashlib
import io
import os
import re
import zipfile
from importlib.metadata import distribution
from pathlib import Path

from .contents import page_file, read_contents
from .copying import RECORD, record_of
from .folder import SOLUTIONS, course_source, files_under

NAME = "marginbook-course"
_LIBRARY = Path(__file__).parents[2]
_SETTINGS = (
    "_config.yml",
    "_toc.yml",
    "chapters/references.bib",
    "labs/nbgrader_config.py",
)
_TERMS = "LICENSE", "LICENSE-TEXT", "constraints.txt"
_WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_ADDRESS = re.compile(rb"""(url: *["']?\w+://)(?:[^/\s]*@)?([^\s?#"']*)[^\s"',}]*""")


def _zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return buffer.getvalue()


def _published(folder: Path) -> dict[str, bytes]:
    """The pages, their decks and the files that they name. Others may be private."""
    pages = [
        path
        for entry in read_contents(folder)
        if (path := page_file(folder, entry.name))
    ]
    pages = [page for page in pages if not page.is_relative_to(folder / SOLUTIONS)]
    paths = [*pages, *(folder / name for name in _SETTINGS)]
    paths += [page.parent / "slides" / f"{page.stem}.md" for page in pages]
    for page in pages:
        text = page.read_text(encoding="utf-8-sig")
        quoted = re.findall(
            r"""(?<=["'(])[^"'()\\\n]{1,120}\.\w{1,8}(?=\\?["')])""", text
        )
        modules = (f"{name}.py" for name in re.findall(r"(?:import|from) (\w+)", text))
        named = (
            Path(os.path.normpath(page.parent / name)) for name in {*quoted, *modules}
        )
        paths += [
            path
            for path in named
            if path.suffix != ".ipynb" and path.is_relative_to(folder)
        ]
    files = {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in paths
        if os.path.isfile(path)
    }
    for name in _TERMS:  # these go with the library
        if (path := course_source() / name).is_file():
            files[name] = path.read_bytes()
    files["_config.yml"] = _ADDRESS.sub(
        rb"\1\2", files.get("_config.yml", b"")
    )  # no token
    return {
        name: data
        for name, data in files.items()
        if not re.match(r"labs/solutions/|(.*/)?\.", name)
    }


def _wheel(course: dict[str, bytes]) -> tuple[str, bytes]:
    """Packed from the installed library, whose source may not be here."""
    installed = distribution("marginbook")
    stem = f"marginbook-{installed.version}"
    files = {
        f"marginbook/{name.as_posix()}": (_LIBRARY / name).read_bytes()
        for name in files_under(_LIBRARY)
        if not name.is_relative_to("publish/course")
    }
    files |= {
        f"marginbook/publish/course/{name}": data for name, data in course.items()
    }
    for name in (
        "METADATA",
        "entry_points.txt",
        "licenses/LICENSE",
        "licenses/LICENSE-TEXT",
    ):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{stem}.dist-info/WHEEL"] = _WHEEL.encode()
    record, rows = f"{stem}.dist-info/RECORD", ""
    for name, data in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode()
        rows += f'"{name}",sha256={digest.rstrip("=")},{len(data)}\n'
    return f"{stem}-py3-none-any.whl", _zipped(
        files | {record: f"{rows}{record},,\n".encode()}
    )


def write_download(folder: Path, site: Path) -> None:
    course = _published(folder)
    name, wheel = _wheel(course)
    files = course | {name: wheel, RECORD: record_of(course)}
    files["install.py"] = Path(__file__).with_name("install.py").read_bytes()
    (site / f"{NAME}.zip").write_bytes(
        _zipped({f"{NAME}/{n}": data for n, data in files.items()})
    )

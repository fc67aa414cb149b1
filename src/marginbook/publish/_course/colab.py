"""Put the cell that installs the library on Colab at the top of each notebook.

`make colab` runs this in the book's folder, naming the folders of notebooks.
"""

import json
import sys
from pathlib import Path

import nbformat

from .course import read_course
from .folder import CourseError, check_course
from .notebooks import COLAB_CELL
from .repository import Repository, find_repository

# Colab has the rest of what the notebooks import; the book extra would replace its
# own Jupyter. The address has a line to itself, so that any length passes ruff.
_SOURCE = Path(__file__).with_name("colab-cell.txt").read_text("utf-8").rstrip()
_ASK = '"git+" + input("Paste the address of the book\'s repository: ").strip()'


def cell_source(repository: Repository | None) -> str:
    if repository is None:
        return _SOURCE.format(library=_ASK)
    inside = f"#subdirectory={repository.folder}" if repository.folder else ""
    address = f"git+{repository.url}@{repository.branch}{inside}"
    return _SOURCE.format(library=json.dumps(address))


def add_cell(path: Path, source: str) -> bool:
    """Add or renew the cell, and say whether the file changed."""
    notebook = nbformat.read(path, as_version=4)
    if notebook.nbformat_minor < 5:
        raise CourseError(f"{path} has no cell ids. Save it in JupyterLab first.")
    if not any(cell.cell_type == "code" for cell in notebook.cells):
        return False
    hidden = {"jupyter": {"source_hidden": True}, "tags": ["remove-cell"]}
    cell = nbformat.v4.new_code_cell(source, id=COLAB_CELL, metadata=hidden)
    cells = [cell, *(other for other in notebook.cells if other.id != COLAB_CELL)]
    if cells == notebook.cells:
        return False
    notebook.cells = cells
    path.write_text(f"{nbformat.writes(notebook)}\n", encoding="utf-8", newline="\n")
    return True


def _main(folders: list[str]) -> None:
    check_course(Path.cwd())
    repository = find_repository(read_course(Path.cwd()))
    for folder in folders:
        if not (notebooks := sorted(Path(folder).glob("*.ipynb"))):
            raise CourseError(f"There are no notebooks in {folder}")
        for path in notebooks:
            if add_cell(path, cell_source(repository)):
                print(f"Updated {path}")
    if repository:
        print(f"On Colab, the notebooks install from {repository.url}")
    else:
        print("No repository address is set, so on Colab the notebooks ask for it.")


if __name__ == "__main__":
    try:
        _main(sys.argv[1:])
    except CourseError as error:
        sys.exit(str(error))

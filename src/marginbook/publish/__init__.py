"""The command line, and the Sphinx extension that `_config.yml` loads.

Nothing here is a public Python name.
"""

from typing import Any


def setup(app: Any) -> dict[str, bool]:
    # Not at the top: the command line must start without Sphinx.
    from ._site import execution, lab_pages, launch, numbering, pages, search, sources
    from ._slides import writing

    for part in (execution, lab_pages, launch, numbering, pages, search, sources):
        part.connect(app)
    writing.connect(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}

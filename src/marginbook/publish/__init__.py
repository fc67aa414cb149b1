"""The command line, and the Sphinx extension that `_config.yml` loads.

Nothing here is a public Python name.
"""

from importlib import import_module
from typing import Any

_SITE = "downloads execution guests lab_pages launch numbering pages search sources"
_PARTS = [*(f"._site.{name}" for name in _SITE.split()), "._slides.writing"]


def setup(app: Any) -> dict[str, bool]:
    # Not at the top: the command line must start without Sphinx.
    for name in _PARTS:
        import_module(name, __name__).connect(app)
    return {"parallel_read_safe": True, "parallel_write_safe": True}

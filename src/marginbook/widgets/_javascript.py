"""Join JavaScript modules into one: a module run from a Blob cannot import others."""

import posixpath
import re
from pathlib import Path

_FOLDER = Path(__file__).parent / "js"
_IMPORT = re.compile(r'^import \{[^}]*\} from "([\w./-]+)\.js";\n', re.MULTILINE)

# Every widget on a page carries its own copy, which no one reads there.
_FOR_READERS = re.compile(r"^ *//.*\n|^ +", re.MULTILINE)


def join_modules(*names: str) -> str:
    """Modules such as "math/hulls", each once and after all that it imports."""
    joined: dict[str, str] = {}

    def visit(name: str) -> None:
        if name not in joined:
            source = (_FOLDER / f"{name}.js").read_text(encoding="utf-8")
            for imported in _IMPORT.findall(source):
                visit(posixpath.normpath(f"{name}/../{imported}"))
            joined[name] = _FOR_READERS.sub("", _IMPORT.sub("", source))

    for name in names:
        visit(name)
    return "\n".join(joined.values())

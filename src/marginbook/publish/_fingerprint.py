"""Tell whether stored outputs and marks were made by the library as it now is."""

import hashlib
from importlib.metadata import distributions
from pathlib import Path

from ._course.folder import files_under

_LIBRARY = Path(__file__).parents[1]


def library_fingerprint() -> str:
    """Digest the library that notebooks import, and every package's version."""
    digest = hashlib.sha256()
    for name in files_under(_LIBRARY):
        if name.parts[0] != "publish":
            digest.update(name.as_posix().encode() + (_LIBRARY / name).read_bytes())
    versions = sorted({f"{item.name}=={item.version}" for item in distributions()})
    digest.update(" ".join(versions).encode())
    return digest.hexdigest()[:16]

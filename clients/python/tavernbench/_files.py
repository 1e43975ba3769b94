from __future__ import annotations

import json
import os
import tempfile
from pathlib import Path

from .errors import ConfigurationError


def write_private_json(path: Path, value: object) -> None:
    """Writes JSON atomically, with mode 0600, and never through a symbolic link."""
    try:
        if path.is_symlink() or (path.exists() and not path.is_file()):
            kind = "a symbolic link" if path.is_symlink() else "not a plain file"
            raise ConfigurationError(f"Cannot write {path}: it is {kind}.")
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor, temporary = tempfile.mkstemp(dir=path.parent, suffix=".tmp")
        try:
            with open(descriptor, "w", encoding="utf-8") as file:
                file.write(json.dumps(value, indent=2) + "\n")
            os.replace(temporary, path)
        finally:
            Path(temporary).unlink(missing_ok=True)
    except OSError as error:
        raise ConfigurationError(f"Cannot write {path}: {error.strerror}.") from None

from __future__ import annotations

import os
from pathlib import Path
from urllib.parse import quote

from ._transport import KEY, checked_origin
from .errors import ConfigurationError


def saved_login(host: str) -> str | None:
    """Returns the key that `tavernbench login` saved for this host, if there is one."""
    origin = checked_origin(host)[0]
    # The file is named after the origin as a browser writes it, which is without the scheme's default port.
    default_port = ":443" if origin.startswith("https:") else ":80"
    if origin.endswith(default_port):
        origin = origin[: -len(default_port)]
    home = Path(os.environ.get("TAVERNBENCH_HOME") or Path.home() / ".tavernbench")
    path = home / "logins" / quote(origin, safe="")
    if not path.exists():
        return None
    key = path.read_text(encoding="utf-8-sig", errors="replace").strip()
    if not KEY.fullmatch(key):
        raise ConfigurationError(f"{path} holds no login. Delete it, and run tavernbench login again.")
    return key

"""Starts `tavernbench mcp`, for MCP hosts that are set up to run Python. install.sh copies it to ~/.tavernbench/mcp."""

import os
from pathlib import Path

COMMAND = Path(__file__).absolute().parents[1] / "app" / "tavernbench"

if __name__ == "__main__":
    os.execv(COMMAND, [str(COMMAND), "mcp"])

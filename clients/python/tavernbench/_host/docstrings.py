from __future__ import annotations

import re

_ARGUMENTS = ("Args:", "Arguments:", "Parameters:", "Keyword Args:")
_SECTION = re.compile(r"(Returns?|Raises|Yields|Examples?):.*|:(param|type|returns?|rtype|raises?)\b.*")
_GOOGLE_ENTRY = re.compile(r"(\w+)\s*(?:\(.*?\))?:(.*)")
_SPHINX_ENTRY = re.compile(r":param\s+(?:[^:]*\s)?(\w+):(.*)")


def read_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    """Returns the text before the first section, and what a Google or Sphinx docstring says of each parameter."""
    summary: list[str] = []
    parameters: dict[str, str] = {}
    section, name, entry_indent = "", None, 0
    for line in docstring.splitlines():
        text, indent = line.strip(), len(line) - len(line.lstrip())
        if name and (not text or indent > entry_indent):
            parameters[name] = f"{parameters[name]} {text}".strip()
            continue
        if text in _ARGUMENTS or _SECTION.fullmatch(text):
            section = text
        entry = (_GOOGLE_ENTRY if section in _ARGUMENTS and text != section else _SPHINX_ENTRY).fullmatch(text)
        name, entry_indent = entry[1] if entry else None, indent
        if entry:
            parameters[entry[1]] = entry[2].strip()
        elif not section:
            summary.append(line)
    return "\n".join(summary).strip(), parameters

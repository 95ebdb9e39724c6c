"""The handouts that ship with the package."""

from __future__ import annotations

import re
from pathlib import Path

from derive.errors import DeriveError

FOLDER = Path(__file__).parent


def titles() -> dict[str, str]:
    """By name, in the order of their numbers."""
    return {name: re.findall(r"^title: (.*)", path.read_text("utf-8"), re.M)[0] for name, path in _paths().items()}


def path_of(name: str) -> Path:
    if name not in _paths():
        raise DeriveError(f"the gallery has no handout named {name!r}", hint=f"It has: {', '.join(_paths())}.")
    return _paths()[name]


def _paths() -> dict[str, Path]:
    return {path.stem.partition("-")[2]: path for path in sorted(FOLDER.glob("*.md"))}

"""Output is written whole or not at all."""

from __future__ import annotations

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from derive.errors import DeriveError


def write_whole(path: str | Path, data: str | bytes) -> None:
    write_all({Path(path): data})


def write_all(files: Mapping[Path, str | bytes]) -> None:
    """No file is replaced until all have been written out beside their places."""
    drafts: dict[Path, Path] = {}
    try:
        for path, data in files.items():
            target = Path(os.path.realpath(path))  # a link stays a link
            if target.exists() and not target.is_file():
                raise DeriveError(f"cannot write {path}: it is not a regular file")
            draft = target.with_name(f".derive-{os.urandom(6).hex()}.part")
            with draft.open("xb") as stream:
                drafts[draft] = target
                stream.write(data.encode() if isinstance(data, str) else data)
            if target.exists():
                shutil.copymode(target, draft)
        for draft, path in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise DeriveError(f"cannot write {path}: {error.strerror}") from None
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)

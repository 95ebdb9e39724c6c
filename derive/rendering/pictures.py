"""The picture files that go with a page."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from derive.handouts.page import Figure


class Pictures:
    def __init__(self, prefix: str = "") -> None:
        self.prefix = prefix
        self.files: dict[str, bytes] = {}

    def add(self, figure: Figure, allowed: tuple[str, ...] = ()) -> str:
        """The name of the figure's file. It becomes a PDF if its own kind is not among those allowed."""
        data, suffix = figure.data, figure.suffix
        if allowed and suffix not in allowed:
            from derive.rendering.pdf import picture_as_pdf

            data, suffix = picture_as_pdf(data, suffix), ".pdf"
        name = f"{self.prefix}figure-{len(self.files) + 1}{suffix}"
        self.files[name] = data
        return name

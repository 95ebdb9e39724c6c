"""What the typeset formats share: room on the paper, and the width and cutting of what goes in it."""

from __future__ import annotations

from collections.abc import Sequence

from derive.handouts.page import PAPERS, Line
from derive.rendering.fitting import Group, fit
from derive.rendering.mathml import ems
from derive.rendering.plain import plain

INDENT = 2.0  # of a row that continues a line, in ems
_EM = 3.87  # millimetres, in 11 point type


def margin(paper: str) -> int:
    """In millimetres."""
    return 14 if paper == "a5" else 21


def room(paper: str) -> float:
    """The ems that are left for maths beside the equation numbers, with some to spare for a poor estimate."""
    return (PAPERS[paper][0] - 2 * margin(paper)) / _EM - 5


def groups(lines: Sequence[Line], room: float) -> list[Group]:
    return fit(lines, lambda piece: ems("{}" + piece), room, INDENT)


FILTERS = {"groups": groups, "room": room, "margin": margin, "plain": plain, "paper_size": PAPERS.__getitem__}

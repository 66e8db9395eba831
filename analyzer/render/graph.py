"""Lay out an action's call paths, for drawing.

Paths are joined from the SDK call upward for as long as they run through the same lines. That gives a tree, which
needs no crossing edges. A stretch without a junction is one box, and boxes lie in layers by their distance from the
action. A drawing holds a few roots, so that its text stays at reading size.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from analyzer.manifest.location import Location
from analyzer.manifest.model import Hop, Use
from analyzer.render.document import plain
from analyzer.render.facts import EDGE_NOTES, Teller, every, is_always, short_function
from analyzer.render.style import harmless

PATHS_PER_DRAWING = 3
_CHARACTERS = 45
_BOX_WIDTH, _LINE_HEIGHT, _PADDING, _GAP = 340, 16, 8, 24


class Text(NamedTuple):
    text: str
    look: str
    at: Location | None = None


@dataclass
class Box:
    kind: str
    lines: list[Text]
    callers: "list[Box]" = field(default_factory=list)
    x: int = 0
    y: int = 0

    @property
    def height(self) -> int:
        return len(self.lines) * _LINE_HEIGHT + 2 * _PADDING


class Drawing(NamedTuple):
    width: int
    height: int
    boxes: list[Box]
    arrows: list[str]
    """SVG path data."""
    description: str
    box_width: int = _BOX_WIDTH
    line_height: int = _LINE_HEIGHT
    padding: int = _PADDING


def drawings(teller: Teller, action: str, uses: Sequence[Use]) -> list[Drawing]:
    batches = [uses[start : start + PATHS_PER_DRAWING] for start in range(0, len(uses), PATHS_PER_DRAWING)]
    return [_drawing(teller, action, batch) for batch in batches]


def _drawing(teller: Teller, action: str, uses: Sequence[Use]) -> Drawing:
    sink = Box("action", _texts(action, "name"), list(_callers(teller, uses, 0)))
    layers = [[sink]]
    while above := [caller for box in layers[-1] for caller in box.callers]:
        layers.append(above)
    bottom = 1 - _GAP
    for layer in reversed(layers):
        bottom += _GAP + max(box.height for box in layer)
        for box in layer:
            box.y = bottom - box.height
    width = _place(sink, 1) - _GAP + 1
    boxes = [box for layer in reversed(layers) for box in layer]
    arrows = [_arrow(caller, box) for box in boxes for caller in box.callers]
    roots = ", ".join(dict.fromkeys(teller.names[use.root] for use in uses))
    return Drawing(width, bottom + 1, boxes, arrows, f"Call paths to {action} from {roots}")


def _callers(teller: Teller, uses: Sequence[Use], depth: int) -> Iterator[Box]:
    """The boxes above a junction, for uses whose last `depth` hops are the same."""
    branches: dict[object, list[Use]] = {}
    for index, use in enumerate(uses):
        branches.setdefault(_hop(use, depth) or index, []).append(use)
    for branch in branches.values():
        lines: list[Text] = []
        reached = depth
        while (hop := _hop(branch[0], reached)) and all(_hop(use, reached) == hop for use in branch):
            lines, reached = [*_hop_texts(hop), *lines], reached + 1
        if lines and not depth:
            lines += _texts(f"  calls {branch[0].operation}", "note")
        yield Box("path", lines, list(_callers(teller, branch, reached))) if lines else _root(teller, branch[0])


def _hop(use: Use, depth: int) -> Hop | None:
    return use.path[-1 - depth] if depth < len(use.path) else None


def _root(teller: Teller, use: Use) -> Box:
    """The root, and under it its gate if it has one."""
    root, effect = teller.manifest.roots.get(use.root), use.on_denied.effect
    lines = _texts(teller.names[use.root], "name", root.registered_at if root else None)
    lines += _texts(every(use.interval_seconds), "note") if use.interval_seconds else []
    box = Box("root", [*lines, *_texts(f"if denied: {effect}", effect, use.on_denied.at)])
    if is_always(use.gate):
        return box
    tested = next((at for term in use.gate.any_of for atom in term for at in atom.at), None)
    return Box("gate", _texts(plain(teller.when(use.gate)), "condition", tested), [box])


def _hop_texts(hop: Hop) -> list[Text]:
    where = f"  {hop.file.rpartition('/')[2]}:{hop.line}{EDGE_NOTES.get(hop.edge, '')}"
    return [*_texts(short_function(hop.function), "function", hop), *_texts(where, "note")]


def _texts(text: str, look: str, at: Location | None = None) -> list[Text]:
    """Wrapped at spaces and, in long names, before dots."""
    lines = [""]
    for word in re.split(r"(?<= )(?! )|(?=[.\[])", harmless(text)):
        for piece in textwrap.wrap(word, _CHARACTERS, drop_whitespace=False, break_on_hyphens=False):
            if len((lines[-1] + piece).rstrip()) > _CHARACTERS:
                lines.append("")
            lines[-1] += piece
    return [Text(line.rstrip(), look, at) for line in lines]


def _place(box: Box, left: int) -> int:
    """Centre each box under its callers, and return the next free x."""
    right = left
    for caller in box.callers:
        right = _place(caller, right)
    box.x = (box.callers[0].x + box.callers[-1].x) // 2 if box.callers else left
    return max(right, left + _BOX_WIDTH + _GAP)


def _arrow(caller: Box, callee: Box) -> str:
    start, end, bottom = caller.x + _BOX_WIDTH // 2, callee.x + _BOX_WIDTH // 2, caller.y + caller.height
    tip = callee.y - 1
    return f"M{start} {bottom}v{_GAP // 2 - 2}H{end}V{tip}m-4 -6l4 6l4 -6"

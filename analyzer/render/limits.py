"""Make a document fit in a GitHub comment, giving up the least important parts first."""

from bisect import bisect_left
from collections.abc import Callable, Sequence

from analyzer.render.document import Block, Bullets, Fold, Paragraph, Table, strong

# GitHub takes 65,536 characters. Bytes are never fewer, and the rest is room for a marker or a line of the user's.
MAX_BYTES = 65_000
_MAX_ROWS = 200


def within_limit(blocks: Sequence[Block], render: Callable[[Sequence[Block]], str]) -> str:
    """Folds go first, from the last; then the tails of long lists; then blocks, from the end."""

    def fits(text: str) -> bool:
        return len(text.encode(errors="replace")) <= MAX_BYTES

    if fits(text := render(blocks)):
        return text
    note = Paragraph([strong("Shortened to fit a GitHub comment."), " The text and JSON formats list every change."])
    folds = [index for index, block in enumerate(blocks) if isinstance(block, Fold)]

    def shortened(steps: int) -> str:
        dropped = set(folds[max(len(folds) - steps, 0) :])
        kept = [block for index, block in enumerate(blocks) if index not in dropped]
        if steps > len(folds):
            kept = [_cut(block) for block in kept][: max(len(blocks) + 1 - steps, 0)]
        return render([*kept, note])

    return shortened(bisect_left(range(len(blocks) + 2), True, key=lambda steps: fits(shortened(steps))))


def _cut(block: Block) -> Block:
    match block:
        case Table(header, rows) if len(rows) > _MAX_ROWS:
            return Table(
                header, [*rows[:_MAX_ROWS], [[f"and {len(rows) - _MAX_ROWS} more"], *[[]] * (len(header) - 1)]]
            )
        case Bullets(lines) if len(lines) > _MAX_ROWS:
            return Bullets([*lines[:_MAX_ROWS], [f"and {len(lines) - _MAX_ROWS} more"]])
    return block

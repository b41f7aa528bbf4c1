"""What tells a region that was left out from an outline that wanders, and what most masks agree on."""

import numpy as np

from labelgauge.geometry.bitmap import Words

LEAST_REACH, MOST_REACH = 4, 24


def wandering_reach(area: float, edge: int) -> int:
    """How far an outline may wander, in pixels: about a third of the radius of the shapes."""
    return min(max(round(0.7 * area / max(edge, 1)), LEAST_REACH), MOST_REACH)


def at_least(rows: Words, most: int) -> Words:
    """Row n holds the pixels that n or more of the rows have, for n from 0 to `most`."""
    levels = np.zeros((most + 1, *rows.shape[1:]), np.uint64)
    levels[0] = ~levels[0]
    for row in rows:
        levels[1:] |= levels[:-1] & row
    return levels


def of_others(rows: Words, *counts: int) -> list[Words]:
    """For each count and each row, the pixels that so many of the other rows have."""
    levels = at_least(rows, max(counts) + 1)
    return [levels[count + 1] | (levels[count] & ~rows) for count in counts]

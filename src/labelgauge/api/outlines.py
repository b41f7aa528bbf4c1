"""Shapes and masks as lines to draw."""

from collections.abc import Iterable, Sequence

import numpy as np

from labelgauge.arrays import Floats
from labelgauge.geometry.bitmap import BITS, Bitmap, unpack
from labelgauge.geometry.components import trace
from labelgauge.geometry.parts import Keypoints, Line, Outline, Part, Pixels, Rectangle, Runs, corners
from labelgauge.geometry.rle import paint_runs
from labelgauge.report.plate import Strokes

MOST_SIDES = 120_000
"""Of pixels, along all the outlines of one image. Beyond that, masks are drawn on a coarser grid."""


def flattened(outline: Outline, depth: int) -> Outline:
    """An outline with its runs painted, and its volumes cut at one slice."""
    parts: list[Part] = []
    for part in outline:
        if not isinstance(part, Pixels | Runs):
            parts.append(part)
        elif flat := cut(part.bitmap if isinstance(part, Pixels) else paint_runs(part), depth):
            parts.append(Pixels(flat))
    return tuple(parts)


def cut(bitmap: Bitmap, depth: int) -> Bitmap | None:
    """One slice of a volume, or all of a flat mask; None if that is empty."""
    if bitmap.words.ndim == 2:
        return bitmap.trim()
    index = depth - bitmap.origin[0]
    return Bitmap(bitmap.words[index], bitmap.origin[1:]).trim() if 0 <= index < len(bitmap.words) else None


def sampled(bitmap: Bitmap, step: int) -> Bitmap | None:
    """Every `step`th pixel of every `step`th row."""
    if step == 1:
        return bitmap
    top, left = bitmap.origin[0], bitmap.origin[1] * BITS
    pixels = np.ascontiguousarray(unpack(bitmap.words[-top % step :: step])[:, -left % step :: step])
    return Bitmap.pack(pixels, (-(-top // step), -(-left // step))) if pixels.any() else None


def step_for(outlines: Iterable[Outline]) -> int:
    """How coarse a grid keeps the outlines of some flat masks light enough to draw."""
    bitmaps = [part.bitmap for outline in outlines for part in outline if isinstance(part, Pixels)]
    step = 1
    while (sides := _sides([sampled(each, step) for each in bitmaps])) > MOST_SIDES:
        step = max(step + 1, int(step * (sides / MOST_SIDES) ** 0.5))
    return step


def strokes_of(outline: Outline, step: int) -> Strokes:
    """The lines of a flattened outline."""
    rings: list[Floats] = []
    lines, points = [], []
    for part in outline:
        assert not isinstance(part, Runs)
        match part:
            case Rectangle():
                rings.append(corners(part.box))
            case Pixels():
                coarse = sampled(part.bitmap, step)
                rings += [ring * step for polygon in (trace(coarse) if coarse else ()) for ring in polygon]
            case Line():
                lines.append(part.points)
            case Keypoints():
                points.append(part.points)
            case _:
                rings.append(part.points)
    return Strokes(rings, lines, points)


def _sides(bitmaps: Sequence[Bitmap | None]) -> int:
    changes = (each.words ^ (each.words << np.uint64(1)) for each in bitmaps if each)
    return sum(int(np.bitwise_count(words >> np.uint64(1)).sum()) for words in changes)

"""One shape from the shapes that several raters drew around the same object."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from labelgauge.arrays import Floats
from labelgauge.consensus.regions import fuse_pixels, fuse_polygons
from labelgauge.geometry.parts import (
    Box,
    Ellipse,
    Keypoints,
    Line,
    Outline,
    Pixels,
    Polygon,
    Rectangle,
    Runs,
    TurnedBox,
    corners,
    turn,
)
from labelgauge.geometry.raster import RasterRule, paint_outline

_FAMILIES = ("regions", "lines", "boxes", "points")
"""Where raters used different tools, most win; and on a tie, the one that says more."""


def fuse(
    outlines: Sequence[Outline | None], boxes: Floats, middle: Box, size: tuple[int, int], rule: RasterRule
) -> Outline | None:
    """The fused outline, or None where `middle`, the median of the boxes, is all there is."""
    if len(outlines) == 1:
        return tuple(part if part.layer is None else replace(part, layer=None) for part in outlines[0] or ())
    bodies = [
        tuple(part for part in outline if not isinstance(part, Keypoints))
        if outline
        else (Rectangle(tuple(box)),)
        for outline, box in zip(outlines, boxes.tolist(), strict=True)
    ]
    uses = Counter(map(_family, bodies))
    family = max(_FAMILIES, key=uses.__getitem__)
    alike: list[Any] = [body for body in bodies if _family(body) == family]
    body: Outline = ()
    if family == "regions":
        width, height = size if all(size) else (math.ceil(boxes[:, 2:].max()) + 3,) * 2
        body = _regions(alike, (height, width), rule)
    elif family == "lines":
        body = (_line([line.points for (line,) in alike]),)
    elif any(isinstance(part, TurnedBox) for each in alike for part in each):
        body = (
            _turned_box(
                [corners(part.box) if isinstance(part, Rectangle) else part.points for (part,) in alike]
            ),
        )
    elif family == "boxes":
        body = (Rectangle(middle),)
    whole = (*body, *_keypoints([outline for outline in outlines if outline]))
    return None if whole == () or (len(whole) == 1 and isinstance(whole[0], Rectangle)) else whole


def _family(body: Outline) -> str:
    match body:
        case ():
            return "points"
        case (Line(),):
            return "lines"
        case (Rectangle() | TurnedBox(),):
            return "boxes"
    return "regions"


def _regions(bodies: list[Any], grid: tuple[int, int], rule: RasterRule) -> Outline:
    parts = [part for body in bodies for part in body]
    if len(parts) == len(bodies) and all(isinstance(part, Ellipse) and not part.degrees for part in parts):
        x, y, across, down = np.median([(*part.centre, *part.radii) for part in parts], axis=0).tolist()
        return (Ellipse((x, y), (across, down)),)
    if any(isinstance(part, Pixels | Runs | Line) for part in parts):
        return (Pixels(fuse_pixels([paint_outline(body, grid, rule) for body in bodies])),)
    rings = [
        [corners(part.box) if isinstance(part, Rectangle) else part.points for part in body]
        for body in bodies
    ]
    return tuple(map(Polygon, fuse_polygons(rings)))


def _turned_box(quads: list[Floats]) -> TurnedBox:
    """The median centre, sides and angle, whichever corner each rater began at."""
    points = np.array(quads)
    along, across = points[:, 1] - points[:, 0], points[:, 3] - points[:, 0]
    degrees = np.degrees(np.arctan2(along[:, 1], along[:, 0]))
    quarters = np.rint((degrees - degrees[0]) / 90)
    sides = np.linalg.norm([along, across], axis=-1)
    width, height = np.median(np.where(quarters % 2, sides[::-1], sides), axis=1).tolist()
    x, y = np.median(points.mean(axis=1), axis=0).tolist()
    upright = corners((x - width / 2, y - height / 2, x + width / 2, y + height / 2))
    return TurnedBox(turn(upright, float(np.median(degrees - 90 * quarters)), about=(x, y)))


def _line(lines: list[Floats]) -> Line:
    """The median of the points that lie equally far along each line, whichever end each rater began at."""
    ends = lines[0][[0, -1]]
    lines = [
        min(line, line[::-1], key=lambda way: float(((way[[0, -1]] - ends) ** 2).sum())) for line in lines
    ]
    walked = [np.cumsum([0, *np.linalg.norm(np.diff(line, axis=0), axis=1)]) for line in lines]
    shares = [each / (each[-1] or 1) for each in walked]
    stops = np.unique(np.concatenate(shares).round(6))
    points = [
        [np.interp(stops, share, axis) for axis in line.T] for line, share in zip(lines, shares, strict=True)
    ]
    return Line(np.median(points, axis=0).T)


def _keypoints(outlines: list[Outline]) -> tuple[Keypoints, ...]:
    """The median of each point that at least half of those who placed any did place."""
    poses = [parts for outline in outlines if (parts := [p for p in outline if isinstance(p, Keypoints)])]
    placed: defaultdict[tuple[str, int], list[list[float]]] = defaultdict(list)
    for parts in sorted(poses, key=lambda parts: -sum(len(part.names) for part in parts)):
        seen: Counter[str] = Counter()
        for part in parts:
            for name, point in zip(part.names, part.points.tolist(), strict=True):
                seen[name] += 1
                placed[name, seen[name]].append(point)
    agreed = {key: points for key, points in placed.items() if 2 * len(points) >= len(poses)}
    if not agreed:
        return ()
    return (
        Keypoints(
            np.array([np.median(each, axis=0) for each in agreed.values()]), tuple(n for n, _ in agreed)
        ),
    )

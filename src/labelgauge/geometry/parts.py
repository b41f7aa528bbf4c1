"""What a shape is made of, where it is more than an upright box."""

import math

import numpy as np
from msgspec import Struct

from labelgauge.arrays import Floats, Ints
from labelgauge.geometry.bitmap import Bitmap

Box = tuple[float, float, float, float]

LINE_WIDTH = 10
POINT_RADIUS = 5


class _Part(Struct, frozen=True, kw_only=True, eq=False, gc=False):
    layer: int | None = None
    """Set only where the part lies at another height than the rest of its shape."""


class Rectangle(_Part, frozen=True):
    """An upright box that is one part of several."""

    box: Box


class TurnedBox(_Part, frozen=True):
    points: Floats
    """The four corners in order, as rows of x, y."""


class Polygon(_Part, frozen=True):
    """Filled even-odd, so both lobes of a crossing count and a bridged ring leaves its hole."""

    points: Floats


class Line(_Part, frozen=True):
    """An open line, LINE_WIDTH pixels wide."""

    points: Floats


class Ellipse(_Part, frozen=True):
    centre: tuple[float, float]
    radii: tuple[float, float]
    degrees: float = 0.0

    @property
    def points(self) -> Floats:
        """A polygon that follows the rim closely."""
        angles = np.linspace(0, 2 * np.pi, 180, endpoint=False)
        rim = np.column_stack([np.cos(angles), np.sin(angles)]) * self.radii
        return turn(rim + self.centre, self.degrees, about=self.centre)


class Keypoints(_Part, frozen=True):
    """The points that were placed, with their names. A point on its own has the name ""."""

    points: Floats
    names: tuple[str, ...]


class Pixels(_Part, frozen=True):
    """A brush stroke or an instance mask, in two dimensions or three."""

    bitmap: Bitmap


class Runs(_Part, frozen=True):
    """A mask as COCO keeps it: run lengths down each column, background first."""

    lengths: Ints
    height: int


Part = Rectangle | TurnedBox | Polygon | Line | Ellipse | Keypoints | Pixels | Runs
Outline = tuple[Part, ...]
"""The union of its parts."""

REGIONS = (Polygon, Line, Ellipse, Pixels, Runs)
"""The parts that say which pixels an object has, unlike boxes and points."""


def has_region(outline: Outline) -> bool:
    return any(isinstance(part, REGIONS) for part in outline)


def turn(points: Floats, degrees: float, *, about: tuple[float, float]) -> Floats:
    """Turn points clockwise on screen."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    # Rounding makes quarter turns exact.
    turned: Floats = (points - about) @ np.round([[cos, sin], [-sin, cos]], 15) + about
    return turned


def corners(box: Box) -> Floats:
    left, top, right, bottom = box
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float64)


def bounds(outline: Outline) -> Box:
    """The upright box around an outline; in a volume, around its shadow along the first axis."""
    lefts, tops, rights, bottoms = zip(*map(_bounds, outline), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _bounds(part: Part) -> Box:
    match part:
        case Rectangle():
            return part.box
        case Pixels():
            mask, (*_, top, left) = part.bitmap.crop()
            return left, top, left + mask.shape[-1], top + mask.shape[-2]
        case Runs():
            return run_bounds(part)
        case _:
            margin = {Line: LINE_WIDTH / 2, Keypoints: POINT_RADIUS}.get(type(part), 0)
            xs, ys = part.points.T.tolist()
            return min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin


def run_bounds(runs: Runs) -> tuple[int, int, int, int]:
    lengths = runs.lengths[1::2]
    stops = np.cumsum(runs.lengths)[1::2][lengths > 0]
    if not len(stops):
        return 0, 0, 0, 0
    first_x, first_y = np.divmod(stops - lengths[lengths > 0], runs.height)
    last_x, last_y = np.divmod(stops - 1, runs.height)
    top, bottom = (0, runs.height) if (first_x != last_x).any() else (first_y.min(), last_y.max() + 1)
    return int(first_x[0]), int(top), int(last_x[-1]) + 1, int(bottom)

"""All that can be drawn on one image, as plain data. Coordinates are the image's own pixels."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from labelgauge.arrays import Bools, Floats
from labelgauge.table import Table

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class Layer(NamedTuple):
    """One labelling of the image."""

    name: str
    rater: str | None
    """None for the standard."""
    colour: int
    repeat: int
    """How many of the rater's rounds come before this one."""
    tags: tuple[tuple[str, str], ...] = ()
    """Each question about the whole image, and its answer."""


class Strokes(NamedTuple):
    """Rows of x, y."""

    rings: Sequence[Floats] = ()
    lines: Sequence[Floats] = ()
    points: Sequence[Floats] = ()


class Mark(NamedTuple):
    """One object, or all the pixels of one class in a mask."""

    layer: int
    label: str
    strokes: Strokes
    box: Box | None = None
    """None for a mask, which is not one object."""
    disputed: bool = False


class Unit(NamedTuple):
    box: Box
    present: int
    possible: int
    agreed: bool
    """Whether everyone drew it, and gave it one class."""


class Spot(NamedTuple):
    """A row of the disagreements."""

    rank: int
    kind: str
    raters: tuple[str, ...]
    label: str | None
    box: Box | None
    detail: str


@dataclass(frozen=True, eq=False)
class Plate:
    image: str
    size: tuple[float, float] | None
    """Width and height, where the labels give them."""
    layers: Sequence[Layer]
    marks: Sequence[Mark] = ()
    units: Sequence[Unit] = ()
    spots: Sequence[Spot] = ()
    spot_count: int = 0
    """How many there are, with those that `spots` leaves out."""
    ring: Bools | None = None
    disputed: Bools | None = None
    """This and the ring span the whole image, perhaps on a coarser grid."""
    groups: Mapping[str, str] = field(default_factory=dict)
    """The group of each class that is in one."""
    photo: Callable[[], bytes] | None = None
    stretch: float = 1.0
    """How many times as tall as wide a pixel is."""
    depth: int | None = None
    """In a volume, the slice that this is of."""
    mask_pixels: int = 0
    """How many were read to make this."""
    notes: Sequence[str] = ()

    def group_of(self, label: str) -> str:
        return self.groups.get(label, label)


class Queue(NamedTuple):
    """What is to be reviewed."""

    plates: Sequence[Callable[[], Plate]]
    """What makes the plate of each of the worst images, in order. Each pickles."""
    images: int
    """How many have any disagreement."""
    disagreements: Table | None
    jobs: int = 1
    seconds: float = 0
    """A guess at how long the plates take."""

"""What is truly in the images: stems, leaves and fruit, as columns."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from labelgauge.arrays import Array, Floats, Ints, ranges

STEM, LEAF, FRUIT = 0, 1, 2
"""Looks. Each further class of fruit has the next number."""

VERTICES = 32
WAIST = 10, 26
"""Two opposite vertices of any outline: a cut between them halves the object."""

_LENGTH = np.array([1.55, 1.15, 0.8])
_SLENDERNESS = np.array([0.5, 0.52, 0.92])


@dataclass(frozen=True, eq=False)
class Things:
    """One row per object, sorted by image."""

    image: Ints
    label: Ints
    look: Ints
    box: Floats
    traits: Floats
    """Four numbers from 0 to 1: which way the object points, and what sets it apart from its kind."""

    def __getitem__(self, rows: Array | slice) -> "Things":
        return Things(*(getattr(self, column.name)[rows] for column in fields(self)))

    def outlines(self) -> tuple[Floats, Floats]:
        """Each vertex, as a point of the object's spine and the way from there to its rim."""
        spine, rim = np.zeros((2, len(self.look), VERTICES), complex)
        for form, trace in enumerate((_stem, _leaf, _fruit)):
            rows = np.minimum(self.look, FRUIT) == form
            spine[rows], rim[rows] = trace(*self.traits[rows, 1:].T[..., None])
        heading = np.exp(2j * np.pi * self.traits[:, :1])
        spines, rims = ((z * heading)[..., None].view(np.float64) for z in (spine, rim))
        low, high = (spines + rims).min(axis=1, keepdims=True), (spines + rims).max(axis=1, keepdims=True)
        scale = (self.box[:, None, 2:] - self.box[:, None, :2]) / (high - low)
        return (spines - low) * scale + self.box[:, None, :2], rims * scale


@dataclass(frozen=True)
class Bench:
    """The ground, divided into cells so that objects seldom hide each other."""

    size: tuple[int, int]
    classes: Sequence[str]
    capacity: int

    def lay_out(self, counts: Ints, rng: np.random.Generator) -> Things:
        """So many objects on each image, each in a cell of its own."""
        columns, rows = self._cells
        image, nth = ranges(np.zeros_like(counts), counts)
        cells = rng.permuted(np.tile(np.arange(columns * rows), (len(counts), 1)), axis=1)[image, nth]
        place = np.column_stack([cells % columns, cells // columns]) + rng.uniform(0.35, 0.65, (len(nth), 2))
        return self._things(image, place / self._cells, 1, rng)

    def imagine(self, image: Ints, rng: np.random.Generator) -> Things:
        """Smaller objects that are not there, anywhere on some images."""
        return self._things(image, rng.random((len(image), 2)), 0.6, rng)

    @property
    def _cells(self) -> tuple[int, int]:
        rows = max(1, round(math.sqrt(self.capacity * self.size[1] / self.size[0])))
        return max(1, math.ceil(self.capacity / rows)), rows

    def _things(self, image: Ints, place: Floats, scale: float, rng: np.random.Generator) -> Things:
        label = rng.integers(len(self.classes), size=len(image))
        look, traits = self._looks()[label], rng.random((len(image), 4))
        form, size = np.minimum(look, FRUIT), np.array(self.size)
        length = (size / self._cells).min() / 2 * scale * _LENGTH[form] * rng.uniform(0.7, 1, len(image))
        along = np.cos(2 * np.pi * traits[:, 0]) ** 2
        shares = np.column_stack([along, 1 - along])
        half = length[:, None] * np.sqrt(shares + (1 - shares) * _SLENDERNESS[form, None] ** 2)
        half = np.minimum(half, size * 0.45)
        centre = np.clip(place * size, half * 1.1, size - half * 1.1)
        return Things(image, label, look, np.hstack([centre - half, centre + half]), traits)

    def _looks(self) -> Ints:
        looks = np.array([{"stem": STEM, "leaf": LEAF}.get(name, FRUIT) for name in self.classes])
        looks[looks == FRUIT] += np.arange(np.count_nonzero(looks == FRUIT))
        return looks


# Outlines are traced in the complex plane, pointing along the real axis.
_AROUND = np.linspace(-np.pi, np.pi, VERTICES, endpoint=False) - np.pi / 8


def _fruit(lobes: Floats, phase: Floats, _: Floats) -> tuple[Array | float, Array]:
    return 0, np.exp(1j * _AROUND) * (1 + 0.035 * lobes * np.cos(3 * _AROUND + 2 * np.pi * phase))


def _leaf(bend: Floats, teeth: Floats, _: Floats) -> tuple[Array | float, Array]:
    x = np.cos(_AROUND)
    width = np.sign(np.sin(_AROUND)) * 0.5 * (1 - x**2) ** 0.85 * (1 - 0.3 * x)
    width = width * (1 + 0.05 * teeth * (-1) ** np.arange(VERTICES))
    return 0, x + 1j * (width + 0.4 * (bend - 0.5) * x**2)


def _stem(bend: Floats, first: Floats, second: Floats) -> tuple[Array | float, Array]:
    def trunk(*places: float) -> Array:
        t = np.array(places)
        return np.asarray(t + 0.1j * (bend - 0.5) * np.sin(2 * np.pi * t))

    def side(sign: int, below: list[float], fork: float, above: list[float], spread: Floats) -> Array:
        """The spine and the rim along one side, from foot to tip, around one branch."""
        heading = np.exp(1j * sign * (0.6 + 0.35 * spread))
        reach = np.array([0.13, 0.25, 0.37]) * (1.15 - 0.5 * fork)
        branch = trunk(fork) + heading * reach * np.exp(-0.6j * sign * reach)
        lower, upper = [*below, fork + 0.005], [fork + 0.07, *above]
        across = 1j * sign * heading * np.array([0.021, 0.019, 0.016])
        beside = [1j * sign * (0.034 - 0.016 * np.array(t)) + 0 * heading for t in (lower, upper)]
        spine = np.hstack([trunk(*lower), branch, branch[:, ::-1], trunk(*upper)])
        return np.stack([spine, np.hstack([beside[0], across, -across[:, ::-1], beside[1]])])

    up = side(-1, [0, 0.12], 0.25, [0.45, 0.56, 0.67, 0.78, 0.89, 1], first)
    down = side(1, [0, 0.09, 0.18, 0.27, 0.36, 0.45], 0.55, [0.8, 1], second)
    spine, rim = np.concatenate([up, down[..., ::-1]], axis=-1)
    return spine, rim

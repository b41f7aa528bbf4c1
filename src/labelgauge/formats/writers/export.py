"""One labelling, image by image, as every writer needs it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from labelgauge.arrays import Array, Ints
from labelgauge.errors import InputError
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.parts import Box, Keypoints, Outline, Pixels, Rectangle, bounds
from labelgauge.geometry.raster import paint_outline
from labelgauge.study import VOID, Drawing, Mask, Study, grid_error

File = tuple[str, bytes]
Extras = Mapping[str, Array | Sequence[Any]]

MOST_NUMBERS = 2**16 - 1
"""Where classes are listed line by line, their numbers stay below this."""


class Shape(NamedTuple):
    label: int
    box: Box
    outline: Outline | None = None
    layer: int = 0
    extras: Sequence[Any] = ()
    """The value of each of the export's extras."""

    @property
    def body(self) -> Outline:
        """The parts that are not keypoints, or else the box."""
        parts = tuple(part for part in self.outline or () if not isinstance(part, Keypoints))
        return parts or (Rectangle(self.box),)

    @property
    def keypoints(self) -> dict[str, list[float]]:
        """Each point by a name of its own: those that have none, or share one, are numbered."""
        named: dict[str, list[float]] = {}
        for part in self.outline or ():
            if isinstance(part, Keypoints):
                for name, point in zip(part.names, part.points.tolist(), strict=True):
                    unique = name and name not in named
                    named[name if unique else f"{name or 'point'} {len(named) + 1}"] = point
        return named


class Page(NamedTuple):
    """One image's labels. A mask comes as one shape per class."""

    name: str
    path: str
    size: tuple[int, int]
    """Width and height; zeros if unknown."""
    shapes: list[Shape]
    from_mask: bool = False

    @property
    def grid(self) -> tuple[int, int]:
        if not all(self.size):
            raise grid_error(self.name, {})
        return self.size[1], self.size[0]


@dataclass(frozen=True, eq=False)
class Export:
    study: Study
    labelling: int
    extras: Extras
    notes: set[str]
    colours: Mapping[int, int]

    @cached_property
    def rows(self) -> Ints:
        """The labelling's rows of the study's shapes, by image and from the lowest layer up."""
        shapes = self.study.shapes
        rows = np.flatnonzero(shapes.labelling == self.labelling)
        return rows[np.lexsort((shapes.layer[rows], shapes.image[rows]))]

    def images(self) -> Iterator[tuple[int, Mask | None, Ints]]:
        """Each image that the labelling covers, with its mask or its rows of shapes."""
        coverage = self.study.coverage[self.study.coverage.labelling == self.labelling]
        stops = self.study.shapes.image[self.rows].searchsorted(coverage.image, "right").tolist()
        for image, mask, start, stop in zip(
            coverage.image.tolist(), coverage.mask, [0, *stops], stops, strict=False
        ):
            yield image, mask, self.rows[start:stop]

    def pages(self) -> Iterator[Page]:
        """The labels as flat shapes."""
        study, shapes = self.study, self.study.shapes
        for image, mask, rows in self.images():
            name, path = study.images[image], study.paths[image]
            if mask is not None:
                drawing = mask.load()
                _refuse_volume(name, len(drawing.shape))
                yield Page(name, path, (drawing.shape[1], drawing.shape[0]), _as_shapes(drawing), True)
                continue
            outlines = shapes.outline[rows].tolist()
            for outline in filter(None, outlines):
                _refuse_volume(
                    name, max(p.bitmap.words.ndim if isinstance(p, Pixels) else 2 for p in outline)
                )
            columns = [
                shapes.label[rows].tolist(),
                shapes.box[rows].tolist(),
                outlines,
                shapes.layer[rows].tolist(),
            ]
            if self.extras:
                columns.append(zip(*(_plain(column, rows) for column in self.extras.values()), strict=True))
            yield Page(name, path, tuple(study.sizes[image].tolist()), list(map(Shape, *columns)))

    def without_rubbers(self, page: Page) -> list[Shape]:
        """For formats that have no void and no layers: those shapes are cut out of what lies under them."""
        if all(shape.label >= 0 for shape in page.shapes):
            return page.shapes
        self.notes.add("This format has no void or background shapes: their pixels are left unlabelled.")
        cover, kept = Bitmap.blank(page.grid), []
        for shape in reversed(page.shapes):
            pixels = paint_outline(shape.body, page.grid, self.study.raster)
            if shape.label < 0:
                cover = Bitmap.union([cover, pixels])
            elif not (pixels & cover).area:
                kept.append(shape)
            elif rest := (pixels - cover).trim():
                points = [part for part in shape.outline or () if isinstance(part, Keypoints)]
                kept.append(shape._replace(box=bounds((Pixels(rest),)), outline=(Pixels(rest), *points)))
        return kept[::-1]

    def skeletons(self) -> dict[int, list[str]]:
        """The names of the keypoints of each class that has any, in the order of its fullest object."""
        shapes = self.study.shapes
        found: dict[tuple[int, tuple[str, ...]], None] = {}
        for label, outline in zip(
            shapes.label[self.rows].tolist(), shapes.outline[self.rows].tolist(), strict=True
        ):
            if outline and (points := Shape(label, (0, 0, 0, 0), outline).keypoints):
                found[label, tuple(points)] = None
        skeletons: dict[int, list[str]] = {}
        for label, names in sorted(found, key=lambda each: -len(each[1])):
            skeletons[label] = list(dict.fromkeys([*skeletons.get(label, ()), *names]))
        return skeletons

    def class_numbers(self, format: str, first: int) -> tuple[list[int], dict[int, str]]:
        """Each class's number, and the name of every number, used or not.

        Classes keep the numbers that they came with in this format, since training set-ups rely on them.
        """
        study, names = self.study, dict[int, str]()
        if study.formats == (format,):
            ids = study.class_ids or {name: name for name in study.classes if format != "coco"}
            names = {int(id): name for id, name in ids.items() if id.isdecimal() and len(id) < 10}
            if format != "coco" and not all(first <= number < MOST_NUMBERS for number in names):
                names = {}
        numbers = {name: number for number, name in sorted(names.items(), reverse=True)}
        new = [name for name in study.classes if name not in numbers]
        added = dict(enumerate(new, max(names, default=first - 1) + 1))
        numbers |= {name: number for number, name in added.items()}
        return [numbers[name] for name in study.classes], dict(sorted((names | added).items()))

    def note_lost_extras(self) -> None:
        if self.extras:
            self.notes.add(f"This format has no place for each object's {' and '.join(self.extras)}.")


def in_order(names: Mapping[int, str]) -> list[str]:
    """The names from number 0 on. A number that has none stands for itself."""
    return [names.get(number, str(number)) for number in range(max(names, default=-1) + 1)]


def name_list(names: Sequence[str]) -> bytes:
    """A file with one class name on each line."""
    for name in names:
        if len(name.splitlines()) != 1:
            raise InputError(
                f"The class {name!r} does not fit on one line of a list. Rename it, or write COCO."
            )
    return "".join(f"{name}\n" for name in names).encode()


def _as_shapes(drawing: Drawing) -> list[Shape]:
    bitmaps = sorted(drawing.classes.items()) + ([(VOID, drawing.void)] if drawing.void else [])
    outlines = [(label, (Pixels(bitmap),)) for label, bitmap in bitmaps]
    return [Shape(label, bounds(outline), outline, n) for n, (label, outline) in enumerate(outlines)]


def _plain(column: Array | Sequence[Any], rows: Ints) -> list[Any]:
    values: list[Any] = column[rows].tolist() if isinstance(column, np.ndarray) else [column[n] for n in rows]
    return values


def _refuse_volume(image: str, dimensions: int) -> None:
    if dimensions > 2:
        raise InputError(f"Image {image!r} is a volume, which this format cannot hold. Write masks instead.")

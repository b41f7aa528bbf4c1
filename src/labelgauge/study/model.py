"""A study: the labellings, with the images that each one covers."""

import math
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat

import numpy as np

from labelgauge.arrays import Array, Bools, Ints, objects
from labelgauge.errors import InputError
from labelgauge.geometry.bitmap import MAX_PIXELS
from labelgauge.geometry.raster import RasterRule, rasterised
from labelgauge.study.columns import Coverage, Shapes, Stamps, Tags
from labelgauge.study.drawing import Drawing, paint_shapes

_DIGITS = re.compile(r"([0-9]+)")


def natural_key(name: str) -> str:
    """Sort "2" before "10", and "a" beside "A"."""
    return natural_keys([name])[0]


def natural_keys(names: list[str]) -> list[str]:
    """Many names are padded as one text, which is much quicker."""
    parts = _DIGITS.split("\0".join(name.replace("\0", "") for name in names).casefold())
    parts[1::2] = map(str.zfill, parts[1::2], repeat(20))
    return list(map("\0".join, zip("".join(parts).split("\0"), names, strict=False)))


@dataclass(frozen=True)
class Labelling:
    """What one rater drew in one round."""

    rater: str
    round: str = "1"
    is_standard: bool = False

    @property
    def sort_key(self) -> tuple[bool, str, str]:
        return self.is_standard, self.rater, natural_key(self.round)


STANDARD = Labelling("standard", is_standard=True)


@dataclass(frozen=True, eq=False)
class Study:
    """Everything that was read. Columns refer to images, classes and labellings by their index here.

    Images are in natural order, classes in sorted order and labellings by their `sort_key`, so that nothing
    depends on the order in which they came.
    """

    images: Array
    """Each image's name."""
    sizes: Ints
    """Each image's width and height; zeros where only a mask could tell, or nothing can."""
    paths: Array
    """Each image's name as a source spelled it, with any folders and extension."""
    photos: Array
    """Each image's photo, as a function without arguments that returns the file's bytes; or None."""
    rois: Array
    """Each image's region of interest, as a Mask whose classes together make it up; or None."""
    classes: tuple[str, ...]
    """The classes that someone used."""
    labellings: tuple[Labelling, ...]
    coverage: Coverage
    shapes: Shapes = field(default_factory=Shapes.empty)
    tags: Tags = field(default_factory=Tags.empty)
    stamps: Stamps = field(default_factory=Stamps.empty)
    raster: RasterRule = "coco"
    class_ids: dict[str, str] = field(default_factory=dict)
    """The class that each id stands for, where all files agree. A groups file may list ids."""
    formats: tuple[str, ...] = ()
    """The formats that were read, by the names that --format takes."""
    notes: tuple[str, ...] = ()
    """How the files were read, where there was a choice."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def raters(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.rater for each in self.labellings if not each.is_standard))

    @cached_property
    def rater_of(self) -> Ints:
        """Each labelling's index into `raters`. The standard's is one past the last."""
        index = {rater: n for n, rater in enumerate(self.raters)}
        return np.array([len(index) if each.is_standard else index[each.rater] for each in self.labellings])

    @property
    def has_standard(self) -> bool:
        return self.labellings[-1].is_standard

    @cached_property
    def standard_covers(self) -> Bools:
        """For each image, whether the standard has it."""
        rows = self.rater_of[self.coverage.labelling] == len(self.raters)
        return np.bincount(self.coverage.image[rows], minlength=len(self.images)) > 0

    @cached_property
    def has_masks(self) -> bool:
        return any(mask is not None for mask in self.coverage.mask)

    def with_geometry(self) -> "Study":
        return self if (shapes := self.shapes.read()) is self.shapes else replace(self, shapes=shapes)

    def with_pixels(self) -> "Study":
        """With each region painted, for several analyses that would each paint it."""
        outlines = rasterised(self.shapes.outline.tolist(), self.sizes[self.shapes.image], self.raster)
        return replace(self, shapes=replace(self.shapes, outline=objects(outlines)))

    def select(self, images: Ints) -> "Study":
        """The study of some images, numbered anew. Classes and labellings keep their numbers."""
        return replace(
            self,
            images=self.images[images],
            sizes=self.sizes[images],
            paths=self.paths[images],
            photos=self.photos[images],
            rois=self.rois[images],
            coverage=self.coverage.of_images(images),
            shapes=self.shapes.of_images(images),
            tags=self.tags.of_images(images),
            stamps=self.stamps.of_images(images),
        )

    def drawings(self, image: int) -> dict[int, Drawing]:
        """The pixels of each labelling that covers an image, all on one grid."""
        rows = self.coverage.rows_of(image)
        masks = dict(zip(self.coverage.labelling[rows].tolist(), self.coverage.mask[rows], strict=True))
        loaded: dict[int, Drawing] = {n: mask.load() for n, mask in masks.items() if mask is not None}
        grids = {drawing.shape: self._origin(image, n) for n, drawing in loaded.items()}
        if len(loaded) < len(masks) and self.sizes[image].all():
            painted = next(n for n in masks if n not in loaded)
            grids.setdefault(tuple(self.sizes[image, ::-1].tolist()), self._origin(image, painted))
        if len(grids) != 1:
            raise grid_error(self.images[image], grids)
        if len(loaded) == len(masks):
            return loaded
        (shape,) = grids
        if math.prod(shape) > MAX_PIXELS:
            raise InputError(
                f"Image {self.images[image]!r} is over the limit of {MAX_PIXELS:,} pixels, so its shapes "
                "cannot be painted. Cut it into tiles, or use --only objects."
            )
        shapes = self.shapes[self.shapes.rows_of(image)]
        return {
            n: loaded.get(n) or paint_shapes(shapes[shapes.labelling == n], shape, self.raster) for n in masks
        }

    def name_of(self, labelling: int) -> str:
        """ "A", or "A@2" where A did several rounds."""
        rounds = np.count_nonzero(self.rater_of == self.rater_of[labelling])
        each = self.labellings[labelling]
        return f"{each.rater}@{each.round}" if rounds > 1 else each.rater

    def _origin(self, image: int, labelling: int) -> str:
        rows = self.coverage.rows_of(image)
        row = rows.start + int(self.coverage.labelling[rows].searchsorted(labelling))
        return str(self.coverage.file[row]) or self.name_of(labelling)


def grid_error(image: str, grids: dict[tuple[int, ...], str]) -> InputError:
    """Say that an image has no size, or several. `grids` tells where each came from."""
    if not grids:
        return InputError(
            f"No file gives the size of image {image!r}. Name the photos' folder with --images."
        )
    sizes = ", but ".join(f"{' × '.join(map(str, shape[::-1]))} in {where}" for shape, where in grids.items())
    turned = len({tuple(sorted(shape)) for shape in grids}) == 1
    return InputError(
        f"Image {image!r} is {sizes}. Nothing is resized: "
        + ("one looks turned, as by a photo's EXIF rotation; turn it back." if turned else "export one size.")
    )

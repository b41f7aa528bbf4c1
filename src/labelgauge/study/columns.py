"""The aligned columns of a study. In each, rows are sorted by image."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from labelgauge.arrays import Array, Floats, Ints, matches
from labelgauge.geometry.parts import has_region

BACKGROUND = -1
"""The label of a shape that rubs out what lies under it."""
VOID = -2
"""The label of a shape whose pixels are not judged."""


@dataclass(frozen=True, eq=False)
class _Columns:
    image: Ints
    labelling: Ints

    def __len__(self) -> int:
        return len(self.image)

    def __getitem__(self, rows: Array | slice) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        return cls(
            *(np.concatenate([getattr(part, column.name) for part in parts]) for column in fields(cls))
        )

    def of_images(self, images: Ints) -> Self:
        """The rows of some images, which are numbered anew in the order given."""
        image, rows = matches(images, self.image)
        return replace(self[rows], image=image)

    def rows_of(self, image: int) -> slice:
        return slice(*self.image.searchsorted((image, image + 1)).tolist())


@dataclass(frozen=True, eq=False)
class Coverage(_Columns):
    """Who had which image: a row for each labelling of each image, sorted by both, empty ones too."""

    mask: Array
    """A Mask where the labels came as pixels. Else None, and the shapes are the labels."""
    file: Array
    """The file that the labels came from, as text; "" for labels in memory."""
    time: Floats
    """When the labels were saved, in seconds since 1970 UTC; NaN if unknown."""
    seconds: Floats
    """How long the rater took; NaN if unknown."""


@dataclass(frozen=True, eq=False)
class Shapes(_Columns):
    """One row per object that was drawn."""

    label: Ints
    """An index into the study's classes, or BACKGROUND or VOID."""
    box: Floats
    """Left, top, right and bottom."""
    outline: Array
    """An Outline, or None where the box is all there is."""
    layer: Ints
    """The higher is painted later. Only the order within one labelling of one image means anything."""
    id: Ints
    """The file's own number for the shape, which timing files refer to; -1 if it has none."""

    @classmethod
    def empty(cls) -> Self:
        ints = np.zeros(0, np.int64)
        return cls(ints, ints, ints, np.zeros((0, 4)), np.zeros(0, object), ints, ints)

    @property
    def any_outline(self) -> bool:
        return any(self.outline.tolist())

    @property
    def any_region(self) -> bool:
        """Whether any says which pixels it has."""
        return any(map(has_region, filter(None, self.outline.tolist())))

    def read(self) -> "Shapes":
        """With their geometry. On a cluster, a check leaves that in the files: see `formats/unread.py`."""
        return self


@dataclass(frozen=True, eq=False)
class Tags(_Columns):
    """Labels of whole images: one answer per labelling, image and question. A gap has no row."""

    question: Array
    """Text: a Label Studio control, a flag, or "" where there is only one question."""
    answer: Array
    """Text, as written."""

    @classmethod
    def empty(cls) -> Self:
        ints, texts = np.zeros(0, np.int64), np.zeros(0, object)
        return cls(ints, ints, texts, texts)


@dataclass(frozen=True, eq=False)
class Stamps(_Columns):
    """One row per record of a timing file. Where a rater has none, their times in the coverage stand in."""

    time: Floats

    @classmethod
    def empty(cls) -> Self:
        return cls(np.zeros(0, np.int64), np.zeros(0, np.int64), np.zeros(0))

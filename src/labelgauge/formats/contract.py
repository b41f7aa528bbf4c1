"""What a reader is given, and what it gives back.

A format is one module in this package and one line in `registry.FORMATS`. The module has two functions:

    def recognises(content: Content) -> bool
    def read(content: Content, options: ReadOptions) -> Labels

Each sees one file, perhaps in another process. `recognises` is a quick look (`content.has_keys`,
`content.start`, `content.xml.tag`); it is not asked under --format. `content.text`, `content.xml` and
`content.json(SomeStruct)` decode safely. For a bad file, raise InputError with the place, the cause and the
way out, in lower case and without the file's name, which is put in front: "line 3 has 4 numbers, not 5".

A reader opens nothing but `content.file.sidecars`, the lists of class names near the file (`walk.SIDECARS`).
Parse those as `Content(sidecar, options.encoding)` in a function under `functools.lru_cache`.

The rest is done for all readers alike: folders, archives, patterns and caching; pairing the names of images
and classes; naming raters; boxes that are reversed or have no area; scaling relative coordinates; and the
options `ground_truth`, `no_file`, `no_shapes`, `classes` and `skip_bad`. A reader applies `min_score` itself,
and calls `limits.check_pixels` before it makes a mask.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from msgspec import Struct

from labelgauge.arrays import Array, Floats, Ints
from labelgauge.formats.limits import check_coordinate
from labelgauge.geometry.parts import Box, Outline, Part, Rectangle, bounds
from labelgauge.geometry.raster import RasterRule, painted_parts

BACKGROUND_NAME = "_background_"
"""The label of a shape that rubs out what lies under it."""
VOID_NAME = "__ignore__"
"""The label of a shape whose pixels are not judged."""
FOREGROUND_NAME = "foreground"
"""The label of a shape that has no class. It takes the name of the study's class, if there is just one."""


class Shape(Struct, gc=False):
    """One object: `Shape(label, box)` for an upright box, and `Shape.of(label, *parts)` for any other."""

    label: str
    box: Box
    """Left, top, right and bottom."""
    outline: Outline | None = None
    layer: int | None = None
    """The higher is painted later. Set it on all of a page's shapes, or on none to keep their order."""
    id: int = -1
    """The file's own number for it."""

    def __post_init__(self) -> None:
        for value in self.box:
            check_coordinate(value)

    @classmethod
    def of(cls, label: str, *parts: Part, layer: int | None = None, id: int = -1) -> "Shape":
        """The union of one or more parts, none without points. A pose is a Rectangle and Keypoints."""
        for part in parts:
            if (points := getattr(part, "points", None)) is not None:
                check_coordinate(np.abs(points).max())
        if len(parts) == 1 and isinstance(parts[0], Rectangle):
            return cls(label, parts[0].box, None, layer, id)
        return cls(label, bounds(painted_parts(parts)), parts, layer, id)


class Page(Struct, gc=False):
    """One labelling of one image. A page without shapes says that the rater looked and found nothing."""

    image: str
    """The name as the file spells it, with any folders or URL. A file per image gives `file.image`."""
    width: int = 0
    height: int = 0
    """Zeros if unknown."""
    rater: str | None = None
    round: str | None = None
    """Where the file says. A name that the user gives wins over a file's only rater."""
    shapes: list[Shape] | tuple[()] = ()
    tags: dict[str, str] | None = None
    """Labels of the whole image: the answer to each question, which is "" where there is only one."""
    relative: bool = False
    """The shapes' coordinates run from 0 to 1. Another rater's file or a photo will give the size."""
    maybe_unseen: bool = False
    """The tool lists images that nobody opened just like this one, so --no-shapes applies if it is empty."""
    ground_truth: bool = False
    """The file marks it as a reference."""
    time: float = math.nan
    """When it was saved, in seconds since 1970 UTC."""
    seconds: float = math.nan
    """How long the rater took."""
    photo: Callable[[], bytes] | None = None
    """Fetches a photo that the file embeds. It pickles."""
    spelling: str = ""
    """The photo's file name, where `image` is only the stem of a file per image."""
    pixels: Any = None
    """For masks only: the file or array that they are in."""


class Table(Struct, gc=False):
    """Shapes as columns, for a reader that has millions. It checks their coordinates itself."""

    page: Ints
    label: Ints
    """An index into `names`."""
    names: list[str]
    box: Floats
    outline: Array
    layer: Ints
    id: Ints
    form: Array | None = None
    """Not for readers: each shape's `shapes.Form`."""


class Labels(Struct, gc=False):
    """What one file holds: at most one page for each image, rater and round."""

    pages: list[Page] = []
    table: Table | None = None
    """In place of the pages' own shapes."""
    raster: RasterRule = "coco"
    """How the tool paints its shapes."""
    no_file_is_empty: bool = False
    """The tool writes no file for an image without objects."""
    class_ids: dict[str, str] = {}
    """The class that each id stands for."""
    image_ids: list[int | str | None] = []
    image_names: list[str] = []
    """The image that each of those ids stands for."""
    ids_only: bool = False
    """Images and classes go by ids, which another file of the study explains."""
    notes: list[str] = []
    """Short sentences on how the file was read, where there was a choice. Equal ones are shown once."""
    warnings: list[tuple[str, str]] = []
    reread: Callable[[], Table] | None = None
    """Not for readers: fetches the table again, where its geometry was left in the file."""

    @property
    def has_shapes(self) -> bool:
        return any(page.shapes for page in self.pages) or (self.table is not None and len(self.table.id) > 0)

    def warn(self, what: str, where: str = "") -> None:
        """Record something odd, and what was done about it.

        All files' warnings with the same `what` become one line, with their number and first few places:
        `warn("Cuboids were left out", "a.png")` gives "Cuboids were left out (12): a.png in A.xml, ...".
        """
        self.warnings.append((what, where))

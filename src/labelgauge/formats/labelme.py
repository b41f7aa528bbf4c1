"""LabelMe JSON of any version, and X-AnyLabeling's, which adds to it."""

import binascii
import math
import re
from itertools import chain

import numpy as np
from msgspec import Raw, Struct
from msgspec.structs import replace

from labelgauge.errors import InputError
from labelgauge.formats.contract import BACKGROUND_NAME, VOID_NAME, Labels, Page, Shape
from labelgauge.formats.files import Content, File
from labelgauge.formats.limits import check_coordinate
from labelgauge.formats.names import class_key
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.parts import Ellipse, Keypoints, Line, Part, Pixels, Polygon, Rectangle, TurnedBox
from labelgauge.options.reading import ReadOptions

_FEWEST_POINTS = {
    "polygon": 2,
    "rectangle": 2,
    "oriented_rectangle": 4,
    "rotation": 4,
    "quadrilateral": 4,
    "circle": 2,
    "line": 2,
    "linestrip": 2,
    "point": 1,
    "points": 1,
    "mask": 1,
}
FEW_OBJECTS = 9
_NULL = Raw(b"null")
_NUMBERED = re.compile(r"(.+)-([0-9]{1,4})")


class Drawn(Struct, gc=False):
    label: str | int | None = None
    points: list[tuple[float, float]] = []
    shape_type: str | None = None
    group_id: int | str | None = None
    mask: str | None = None
    score: float | None = None


class Document(Struct, rename="camel", gc=False):
    shapes: list[Drawn]
    flags: dict[str, bool | None] | tuple[()] | None = None
    image_path: str | None = None
    image_width: int | None = None
    image_height: int | None = None
    image_data: Raw = _NULL
    """Not decoded: it can be a thousand times the size of the rest."""
    line_color: Raw = _NULL
    """Only old versions write it, and `version` does not tell them apart."""


class EmbeddedPhoto(Struct, frozen=True, gc=False):
    file: File
    encoding: str

    def __call__(self) -> bytes:
        return _from_base64(Content(self.file, self.encoding).json(_Photo).image_data)

    def __str__(self) -> str:
        return str(self.file)


class _Photo(Struct, rename="camel"):
    image_data: str


def recognises(content: Content) -> bool:
    return content.start == "{" and content.has_keys("shapes")


def read(content: Content, options: ReadOptions) -> Labels:
    document, file = content.json(Document), content.file
    page = Page(file.image, document.image_width or 0, document.image_height or 0)
    check_coordinate(max(abs(page.width), abs(page.height)))
    labels = Labels([page], raster="labelme")
    photo = (document.image_path or "").replace("\\", "/").rpartition("/")[2]
    if photo.rpartition(".")[0] == file.image.rpartition("/")[2]:  # else the files were renamed
        page.spelling = f"{file.image}.{photo.rpartition('.')[2]}"
    if len(document.image_data) > len(_NULL):
        page.photo = EmbeddedPhoto(file, options.encoding)
    if document.flags:
        page.tags = {flag: "true" if on else "false" for flag, on in document.flags.items()}
    groups: dict[object, list[tuple[str, Part, int]]] = {}
    if document.line_color != _NULL:
        _group_numbered(document.shapes, labels, options)
    for layer, drawn in enumerate(document.shapes):
        if drawn.score is not None:
            labels.notes.append(
                f"Shapes with a score under {options.min_score:g} are left out; see --min-score."
            )
            if drawn.score < options.min_score:
                continue
        label = "" if drawn.label is None else str(drawn.label)
        try:
            part = _part(drawn, page, labels)
        except InputError as error:
            raise InputError(f"shape {layer + 1} ({label!r}): {error}") from None
        if part is not None:
            group = layer if drawn.group_id in (None, "") else str(drawn.group_id)
            groups.setdefault(group, []).append((label, part, layer))
    page.shapes = [shape for members in groups.values() for shape in _objects(members)]
    return labels


def _group_numbered(shapes: list[Drawn], labels: Labels, options: ReadOptions) -> None:
    """Old versions number objects in their label. "covid-19" is a class, unless there are 19 shapes."""
    for drawn in shapes:
        match = _NUMBERED.fullmatch(str(drawn.label))
        if not match or drawn.group_id is not None or match[0] in (options.classes or ()):
            continue
        if int(match[2]) <= max(len(shapes), FEW_OBJECTS):
            drawn.label, drawn.group_id = match[1], match[0]
            labels.notes.append(
                "In old LabelMe files, 'cat-1' is an object of the class 'cat'; "
                "--classes cat-1=cat-1 keeps it a class."
            )


def _part(drawn: Drawn, page: Page, labels: Labels) -> Part | None:
    kind, points = drawn.shape_type or "polygon", drawn.points
    if kind not in _FEWEST_POINTS:
        labels.warn(f"Shapes of the type {kind!r} cannot be compared, and were left out", str(drawn.label))
        return None
    if len(points) < _FEWEST_POINTS[kind]:
        labels.warn("Shapes with too few points were left out", str(drawn.label))
        return None
    if kind == "rectangle":
        xs, ys = zip(*points, strict=True)
        check_coordinate(sum(xs + ys) * 0)  # min and max would hide a NaN
        return Rectangle((min(xs), min(ys), max(xs), max(ys)))
    if kind == "circle":
        radius = math.dist(*points[:2])
        for value in (*points[0], radius):
            check_coordinate(value)
        return Ellipse(points[0], (radius, radius))
    if kind == "mask":
        return _patch(drawn, page)
    array = np.fromiter(chain.from_iterable(points), np.float64, 2 * len(points)).reshape(-1, 2)
    if kind in ("point", "points"):
        return Keypoints(array, ("",) * len(points))
    if kind in ("oriented_rectangle", "rotation"):
        return TurnedBox(array[:4])
    return Line(array) if kind in ("line", "linestrip") else Polygon(array)


def _patch(drawn: Drawn, page: Page) -> Part:
    from labelgauge.formats.masks.decode import decode_patch

    if not drawn.mask:
        raise InputError("it is a mask, but has no pixels")
    for value in (value for point in drawn.points for value in point):
        check_coordinate(value)
    left, top = (round(min(side)) for side in zip(*drawn.points, strict=True))
    pixels = decode_patch(_from_base64(drawn.mask)).pixels != 0
    if page.width > 0 and page.height > 0:
        pixels = pixels[: max(page.height - top, 0), : max(page.width - left, 0)]
    return Pixels(Bitmap.pack(pixels[max(-top, 0) :, max(-left, 0) :], (max(top, 0), max(left, 0))))


def _from_base64(text: str) -> bytes:
    try:
        return binascii.a2b_base64(text.rpartition(",")[2])
    except ValueError:
        raise InputError("its embedded image is not valid base64") from None


def _objects(members: list[tuple[str, Part, int]]) -> list[Shape]:
    """The objects in one group: one for each label. Points under other labels are the pose of its box."""
    if len(members) == 1:
        label, part, layer = members[0]
        return [Shape.of(label, part, layer=layer)]
    by_label: dict[str, list[tuple[str, Part, int]]] = {}
    for member in members:
        by_label.setdefault(class_key(member[0]), []).append(member)
    bodies = [
        key for key, own in by_label.items() if not all(isinstance(part, Keypoints) for _, part, _ in own)
    ]
    bodies = [key for key in bodies if key not in (BACKGROUND_NAME, VOID_NAME)]
    joints = [
        (name, part)
        for name, part, _ in members
        if isinstance(part, Keypoints) and [class_key(name)] != bodies
    ]
    pose: list[Part] = []
    if len(bodies) == 1 and joints:
        names = tuple(name for name, part in joints for _ in part.names)
        pose = [Keypoints(np.concatenate([part.points for _, part in joints]), names)]
        by_label = {key: own for key, own in by_label.items() if key in (*bodies, BACKGROUND_NAME, VOID_NAME)}
    shapes = []
    for key, own in by_label.items():
        label, _, top = own[-1]
        parts = [part if layer == top else replace(part, layer=layer) for _, part, layer in own]
        shapes.append(Shape.of(label, *parts, *(pose if [key] == bodies else ()), layer=top))
    return shapes

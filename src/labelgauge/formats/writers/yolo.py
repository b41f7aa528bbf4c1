"""YOLO: one text file per image, and classes.txt.

A row is one ring, so the parts and holes of an object are joined by bridges without width, and masks and
lines are traced. Each connected region of a mask image gets a row. Trainers read a whole file one way: where
any object is more than a box, boxes are written by their four corners, and where any has keypoints, every
row is a box with keypoints, which data.yaml describes.
"""

from collections.abc import Iterator

from labelgauge.arrays import Floats
from labelgauge.formats.frames import NOMINAL_SIZE
from labelgauge.formats.writers.export import Export, File, Page, Shape, in_order, name_list
from labelgauge.geometry.components import bridge, trace
from labelgauge.geometry.parts import Ellipse, Polygon, Rectangle, TurnedBox, corners
from labelgauge.geometry.raster import RasterRule, paint_outline

_BOX_ROW = "%d %.6f %.6f %.6f %.6f\n"


def write(export: Export) -> Iterator[File]:
    study = export.study
    export.note_lost_extras()
    names = list(dict.fromkeys(name for skeleton in export.skeletons().values() for name in skeleton))
    outlines = filter(None, study.shapes.outline[export.rows].tolist())
    as_rings = any(_is_more_than_a_box(Shape(0, (0, 0, 0, 0), outline)) for outline in outlines)
    indexes, classes = export.class_numbers("yolo", 0)
    yield "classes.txt", name_list(in_order(classes))
    if names:
        yield "data.yaml", _description(in_order(classes), names)
        if as_rings:
            export.notes.add("A YOLO row with keypoints has only a box: the objects' outlines are left out.")
    # DOTA's rows are read as YOLO too, but are in pixels, and so need a real size.
    nominal = study.formats == ("yolo",) and any("sizes are unknown" in note for note in study.notes)
    for page in export.pages():
        if nominal and not all(page.size):
            page = page._replace(size=(NOMINAL_SIZE, NOMINAL_SIZE))  # as they were read
        shapes = [shape._replace(label=indexes[shape.label]) for shape in export.without_rubbers(page)]
        if not shapes:
            rows = []
        elif names:
            rows = [_box_row(shape, page.grid)[:-1] + _points(shape, names, page.grid) for shape in shapes]
        elif as_rings or any(shape.outline and _is_more_than_a_box(shape) for shape in shapes):
            rows = [
                _ring_row(each.label, ring, page)
                for each in shapes
                for ring in _rings(each, page, study.raster)
            ]
        else:
            grid = page.grid
            rows = [_box_row(shape, grid) for shape in shapes]
        yield f"{page.name}.txt", "".join(rows).encode()


def _is_more_than_a_box(shape: Shape) -> bool:
    return len(shape.body) > 1 or not isinstance(shape.body[0], Rectangle)


def _box_row(shape: Shape, grid: tuple[int, int]) -> str:
    (left, top, right, bottom), (height, width) = shape.box, grid
    x, y = (left + right) / 2 / width, (top + bottom) / 2 / height
    return _BOX_ROW % (shape.label, x, y, (right - left) / width, (bottom - top) / height)


def _points(shape: Shape, names: list[str], grid: tuple[int, int]) -> str:
    texts = {name: f" {x / grid[1]:.6f} {y / grid[0]:.6f} 2" for name, (x, y) in shape.keypoints.items()}
    return "".join(texts.get(name, " 0 0 0") for name in names) + "\n"


def _ring_row(label: int, ring: Floats, page: Page) -> str:
    values = (ring / page.grid[::-1]).ravel().tolist() * (1 if len(ring) > 2 else 3)
    return str(label) + " %.6f" * len(values) % tuple(values) + "\n"


def _rings(shape: Shape, page: Page, rule: RasterRule) -> list[Floats]:
    match shape.body:
        case (Rectangle(box=box),):
            return [corners(box)]
        case (TurnedBox() | Polygon() | Ellipse() as part,):
            return [part.points]
    polygons = trace(paint_outline(shape.body, page.grid, rule))
    if page.from_mask:
        return [bridge(rings) for rings in polygons]
    return [bridge([ring for rings in polygons for ring in rings]) if polygons else corners(shape.box)]


def _description(classes: list[str], names: list[str]) -> bytes:
    import yaml

    keypoints = {n: list(names) for n in range(len(classes))}
    fields = {"names": dict(enumerate(classes)), "kpt_shape": [len(names), 3], "kpt_names": keypoints}
    return yaml.safe_dump(fields, default_flow_style=None, allow_unicode=True).encode()

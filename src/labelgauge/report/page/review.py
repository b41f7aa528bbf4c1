"""The review queue's pictures, as data for its script."""

import base64
import io
import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import accumulate, pairwise
from operator import add
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from labelgauge.arrays import Bools, Floats
from labelgauge.report.glossary import KINDS, term
from labelgauge.report.palette import DISPUTED, OUTLINES, RING
from labelgauge.report.photos import any_photo, backdrop, tinted
from labelgauge.report.plate import Box, Plate, Queue, Strokes
from labelgauge.workers import Workers

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_BYTES = 12_000_000
MOST_PIXELS = 1_500_000_000
"""Of the masks that are read again to be drawn."""
FEWEST_IMAGES = 4
LONGEST_SIDE = 1600
MOST_MARKS = 3000


class Review(NamedTuple):
    plates: list[dict[str, Any]]
    images: int
    """How many have any disagreement."""
    kinds: list[tuple[str, int]]
    """How often each kind occurs in the whole study."""
    has_photos: bool
    wants_photos: bool

    @property
    def data(self) -> dict[str, Any]:
        names = {kind: term(kind).name for kind, _ in self.kinds}
        return {"plates": self.plates, "kinds": names, "colours": len(OUTLINES)}


def review_data(queue: Queue, *, photos: bool) -> Review:
    plates, size, pixels = list[dict[str, Any]](), 0, 0
    made = Workers(queue.jobs).map(
        _made, queue.plates, count=len(queue.plates), doing="Drawing", seconds=queue.seconds, portable=True
    )
    with any_photo(), closing(made):  # type: ignore[type-var]
        for plate, mask_pixels in made:
            size, pixels = size + len(json.dumps(plate)), pixels + mask_pixels
            if plates and (size > MOST_BYTES or (pixels > MOST_PIXELS and len(plates) >= FEWEST_IMAGES)):
                break
            plates.append(plate)
    kinds = Counter(queue.disagreements["kind"].tolist() if queue.disagreements else ())
    ordered = [(kind, kinds[kind]) for kind in dict.fromkeys([*KINDS, *sorted(kinds)]) if kinds[kind]]
    has_photos = any(each["photo"] for each in plates)
    for each in plates if has_photos else ():
        each["notes"] = each["notes"] or ["No photo was found for this image."] * (not each["photo"])
    return Review(plates, queue.images, ordered, has_photos, photos)


def _made(make: Callable[[], Plate]) -> tuple[dict[str, Any], int]:
    plate = make()
    with any_photo():  # a spawned process has its own filters
        return _plate(plate), plate.mask_pixels


def _plate(plate: Plate) -> dict[str, Any]:
    ground = backdrop(plate, longest=LONGEST_SIDE)
    marks, notes = plate.marks, [*plate.notes, *ground.notes]
    if len(marks) > MOST_MARKS:
        marks = sorted(marks, key=lambda mark: (not mark.disputed, mark.box or ()))[:MOST_MARKS]
        notes.append(
            f"Only {MOST_MARKS:,} of its {len(plate.marks):,} shapes are drawn, disputed ones first."
        )
    if plate.spot_count > len(plate.spots):
        notes.append(
            f"Only the worst {len(plate.spots):,} of its {plate.spot_count:,} disagreements are listed."
        )
    labels = sorted({mark.label for mark in marks})
    index = {label: n for n, label in enumerate(labels)}
    return {
        "image": plate.image,
        "size": ground.size,
        "stretch": plate.stretch,
        "notes": notes,
        "photo": _uri(ground.photo, "jpeg", quality=80) if ground.photo else None,
        "ring": _area(plate.ring, RING, 0.38),
        "disputed": _area(plate.disputed, DISPUTED, 0.65),
        "layers": [layer._asdict() for layer in plate.layers],
        "labels": labels,
        "groups": [plate.group_of(label) for label in labels] if plate.groups else None,
        "marks": [
            [mark.layer, index[mark.label], int(mark.disputed), _box(mark.box), *_paths(mark.strokes)]
            for mark in marks
        ],
        "units": [[_box(unit.box), *unit[1:]] for unit in plate.units[:MOST_MARKS]],
        "spots": [spot._replace(box=_box(spot.box))._asdict() for spot in plate.spots],
    }


def _box(box: Box | None) -> Box | None:
    return box and (round(box[0], 1), round(box[1], 1), round(box[2], 1), round(box[3], 1))


def _paths(strokes: Strokes) -> tuple[str, str]:
    """SVG paths of the lines, and of the points, which are lines of no length with round ends."""
    lines = "".join([*(path + "z" for path in _lines(strokes.rings)), *_lines(strokes.lines)])
    return lines, "".join(f"M{x:.1f} {y:.1f}h0" for points in strokes.points for x, y in points.tolist())


def _lines(lines: Sequence[Floats]) -> Iterator[str]:
    if not lines:
        return
    tenths = np.rint(np.concatenate(lines) * 10)
    points, steps = (tenths / 10).ravel().tolist(), (np.diff(tenths, axis=0) / 10).ravel().tolist()
    for start, stop in pairwise(accumulate((line.size for line in lines), initial=0)):
        first, own = "M{:.7g} {:.7g}".format(*points[start : start + 2]), steps[start : stop - 2]
        if any(own[1::4]) or any(own[2::4]):
            yield first + "l" + ("%.7g " * len(own) % tuple(own)).replace(" -", "-").rstrip()
        else:  # along the sides of pixels, every other step is across and the rest are down
            sides = tuple(map(add, own[::2], own[1::2]))
            yield first + ("h%.7gv%.7g" * len(sides))[: 5 * len(sides)] % sides


def _area(pixels: Bools | None, colour: str, opacity: float) -> str | None:
    return None if pixels is None else _uri(tinted(pixels, colour, opacity), "png", bits=1, compress_level=3)


def _uri(image: "Image", kind: str, **options: int) -> str:
    image.save(data := io.BytesIO(), kind, **options)
    return f"data:image/{kind};base64,{base64.b64encode(data.getvalue()).decode()}"

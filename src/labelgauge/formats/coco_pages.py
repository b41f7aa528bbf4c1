"""The images of a COCO file, and which raters had each."""

from operator import attrgetter

import numpy as np
from msgspec import Raw, Struct

from labelgauge.arrays import Ints, numbered
from labelgauge.errors import InputError
from labelgauge.formats.coco_columns import Annotations
from labelgauge.formats.coco_shapes import Id
from labelgauge.formats.contract import Labels, Page
from labelgauge.formats.limits import check_coordinate


class Image(Struct, gc=False):
    id: Id | None = None
    file_name: Id | None = None
    coco_url: str | None = None
    width: float | None = None
    height: float | None = None
    rater_list: tuple[Id, ...] | None = None
    annotations: tuple[Raw, ...] = ()


def name_of(image: Image) -> str:
    if (name := image.file_name or image.coco_url or image.id) is None:
        raise InputError("an image has neither a file_name nor an id")
    return str(name)


def make_pages(
    images: list[Image], names: list[str], annotations: Annotations, image: Ints, labels: Labels
) -> Ints:
    """Add a page for each image and rater. Returns each annotation's page."""
    sizes = np.array([[each.width or 0 for each in images], [each.height or 0 for each in images]])
    check_coordinate(np.abs(sizes).max(initial=0))
    sized, raters = zip(names, *sizes.astype(int).tolist(), strict=True), annotations.raters
    if not raters and not any(map(attrgetter("rater_list"), images)):
        labels.pages = [Page(name, width, height, maybe_unseen=True) for name, width, height in sized]
        return _merge_repeats(labels, image)
    if len(raters) < len(annotations):
        everyone = map(annotations.__getitem__, range(len(annotations)))
        stray = next(each for each in everyone if each.rater is each.rater_id is None)
        raise InputError(f"annotation {stray.id} has no rater_id, but the file has raters")
    lists: dict[str, set[str]] = {}
    for name, each in zip(names, images, strict=True):
        if each.rater_list is not None:
            lists.setdefault(name, set()).update(map(str, each.rater_list))
    if len(lists) < len(set(names)):
        labels.notes.append("Without a rater_list, an image counts only for the raters who drew on it.")
    size_of = {name: size for name, *size in sized}
    assigned = [(name, rater) for name, own in lists.items() for rater in sorted(own)]
    drawn = zip(map(names.__getitem__, image.tolist()), map(str, raters), strict=True)
    pairs, page = numbered([*assigned, *drawn])
    for name, rater in pairs[len(assigned) :]:
        if name in lists:
            labels.warn(
                "Raters who drew on an image but are not in its rater_list were counted", f"{rater} on {name}"
            )
    labels.pages = [Page(name, size_of[name][0], size_of[name][1], rater) for name, rater in pairs]
    return page[len(assigned) :]


def _merge_repeats(labels: Labels, image: Ints) -> Ints:
    """An image that is listed twice is one page, unless both entries have shapes."""
    if len({page.image for page in labels.pages}) == len(labels.pages):
        return image
    names, index = numbered(map(attrgetter("image"), labels.pages))
    if (twice := np.bincount(index[np.unique(image)], minlength=1) > 1).any():
        raise InputError(
            f"the image {names[twice.argmax()]!r} is listed twice, each time with annotations. "
            "If those are two raters' work, give each a file, or each annotation a rater_id"
        )
    labels.pages = list({page.image: page for page in labels.pages}.values())
    return index[image]

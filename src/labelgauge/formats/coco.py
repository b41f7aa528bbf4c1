"""COCO JSON: boxes, polygons, run lengths and keypoints; one rater or several; a model's results."""

import math
from collections.abc import Sequence
from itertools import compress, repeat
from operator import attrgetter

import numpy as np
from msgspec import Raw, Struct

from labelgauge.arrays import Bools, Floats, Ints
from labelgauge.errors import InputError
from labelgauge.formats.coco_pages import Image, column_of, make_pages, name_of
from labelgauge.formats.coco_shapes import Annotation, Id, read_boxes, read_outline
from labelgauge.formats.contract import FOREGROUND_NAME, Labels, Table
from labelgauge.formats.files import Content
from labelgauge.formats.limits import MAX_COORDINATE
from labelgauge.formats.names import numbered
from labelgauge.formats.shapes import whole_numbers
from labelgauge.options.reading import ReadOptions


class Category(Struct, gc=False):
    id: Id
    name: Id
    keypoints: tuple[Id, ...] | None = None


class Dataset(Struct, gc=False):
    images: list[Image]
    annotations: list[Annotation] = []
    categories: list[Category] = []
    info: Raw = Raw(b"")


def recognises(content: Content) -> bool:
    if content.start == "[":
        return all(f'"{key}"' in content.text[:100_000] for key in ("image_id", "category_id"))
    return (
        content.start == "{"
        and content.has_keys("images")
        and (content.has_keys("file_name") or content.has_keys("coco_url") or content.has_keys("categories"))
    )


def read(content: Content, options: ReadOptions) -> Labels:
    labels = Labels(ids_only=content.start == "[")
    dataset = _results(content) if labels.ids_only else content.json(Dataset)
    _refuse_lost_raters(dataset)
    names = [name_of(image) for image in dataset.images]
    annotations, image = _join_images(dataset)
    if not labels.ids_only:
        labels.class_ids = {str(category.id): str(category.name) for category in dataset.categories}
        labels.image_ids = dict(zip(map(str, map(attrgetter("id"), dataset.images)), names, strict=True))
    scored, rated, shaped = _unusual(annotations)
    page = make_pages(dataset.images, names, annotations, image, labels, rated=rated)
    if scored:
        confident = column_of(annotations, "score", missing=math.inf) >= options.min_score
        labels.notes.append(f"Shapes with a score under {options.min_score:g} are left out; see --min-score.")
        annotations, page = list(compress(annotations, confident.tolist())), page[confident]
    labels.table = _table(annotations, page, dataset.categories, labels, shaped=shaped)
    return labels


def _unusual(annotations: list[Annotation]) -> tuple[bool, bool, bool]:
    """Whether any has a score, a rater, an outline. Plain boxes take one pass, not one for each field."""
    unusual = [
        each
        for each in annotations
        if not (each.score is each.rater_id is each.rater is None)
        or each.segmentation
        or each.keypoints
        or each.attributes
        or each.segments_info
    ]
    return (
        any(each.score is not None for each in unusual),
        any(each.rater_id is not None or each.rater is not None for each in unusual),
        bool(unusual),
    )


def _results(content: Content) -> Dataset:
    annotations = content.json(list[Annotation])
    ids = dict.fromkeys(map(attrgetter("image_id"), annotations))
    return Dataset([Image(id, id) for id in dict.fromkeys(map(str, ids))], annotations)


def _refuse_lost_raters(dataset: Dataset) -> None:
    names = [image.file_name for image in dataset.images] if b"Label Studio" in bytes(dataset.info) else []
    if len(set(names)) < len(names):
        raise InputError(
            "this is Label Studio's COCO export, which has an image once for each "
            "annotation but does not say "
            "who made it. Export the project as JSON instead"
        )


def _look_up(values: list[Id | None], ids: Sequence[Id | None]) -> Ints:
    """Each value's place among some ids, or -1. 7 and "7" are the same id."""
    index = dict(zip(ids, range(len(ids)), strict=True))
    places = np.fromiter(map(index.get, values, repeat(-1)), np.int64, len(values))
    if len(lost := np.flatnonzero(places < 0)):
        by_text = {str(id): place for id, place in index.items()}
        places[lost] = [by_text.get(str(values[row]), -1) for row in lost.tolist()]
    return places


def _join_images(dataset: Dataset) -> tuple[list[Annotation], Ints]:
    """All annotations, also those nested in images, and the image of each."""
    images, annotations = dataset.images, dataset.annotations
    ids = list(map(attrgetter("id"), images))
    if annotations and len(set(ids)) < len(ids):
        owners: dict[Id | None, Image] = {}
        for each in images:
            if name_of(other := owners.setdefault(each.id, each)) != name_of(each):
                raise InputError(
                    f"the images {name_of(other)!r} and {name_of(each)!r} both have the id {each.id!r}"
                )
    image = _look_up([each.image_id for each in annotations], ids)
    if (image < 0).any():
        stray = annotations[image.argmin()]
        raise InputError(
            f"annotation {stray.id} is on the image_id {stray.image_id!r}, which is not in images"
        )
    if not annotations and any(nested := list(map(attrgetter("annotations"), images))):
        return [each for own in nested for each in own], np.repeat(
            np.arange(len(images)), list(map(len, nested))
        )
    listed = set(image.tolist()) if any(map(attrgetter("annotations"), images)) else None
    extra = (
        [(n, a) for n, each in enumerate(images) if n not in listed for a in each.annotations]
        if listed
        else []
    )
    return annotations + [a for _, a in extra], np.append(image, np.array([n for n, _ in extra], np.int64))


def _table(
    annotations: list[Annotation], page: Ints, categories: list[Category], labels: Labels, *, shaped: bool
) -> Table:
    ids, label = numbered([each.category_id for each in annotations])
    by_id = {str(category.id): category for category in categories}
    if len({(str(category.id), category.name) for category in categories}) > len(by_id):
        raise InputError("two categories have the same id")
    for id in ids:
        if categories and id is not None and str(id) not in by_id:
            labels.warn("Category ids that are not in categories became classes of their own", str(id))
    names = [FOREGROUND_NAME if id is None else labels.class_ids.get(str(id), str(id)) for id in ids]
    box = read_boxes(annotations)
    outline = np.full(len(annotations), None)
    rows = [n for n, each in enumerate(annotations if shaped else ()) if each.has_outline]
    for row in rows:
        annotation, category = annotations[row], by_id.get(str(ids[label[row]]))
        points = tuple(map(str, category.keypoints or ())) if category else ()
        try:
            if shape := read_outline(annotation, labels.pages[page[row]], points):
                outline[row], box[row] = shape.outline, shape.box
        except ValueError as error:
            raise InputError(
                f"annotation {annotation.id} on {labels.pages[page[row]].image!r}: {error}"
            ) from None
    drawn = _set_aside_boxless(annotations, box, page, names, label, labels)
    own = whole_numbers([each.id for each in annotations])
    kept = slice(None) if drawn.all() else drawn
    return Table(
        page[kept], label[kept], names, box[kept], outline[kept], np.arange(len(box))[kept], own[kept]
    )


def _set_aside_boxless(
    annotations: list[Annotation], box: Floats, page: Ints, names: list[str], label: Ints, labels: Labels
) -> Bools:
    """Which annotations are shapes. Where none is, they label whole images."""
    drawn = np.ones(len(box), bool)
    if not len(box) or (box.min() >= -MAX_COORDINATE and box.max() <= MAX_COORDINATE):
        return drawn
    for row in np.flatnonzero(~(np.abs(box) <= MAX_COORDINATE).all(axis=1)).tolist():
        if annotations[row].bbox not in (None, Annotation().bbox) or not np.isnan(box[row]).all():
            raise InputError(
                f"annotation {annotations[row].id} on "
                f"{labels.pages[page[row]].image!r} has a bbox that is not "
                f"four numbers within ±{MAX_COORDINATE:,}"
            )
        drawn[row] = False
    if drawn.any():
        for row in np.flatnonzero(~drawn).tolist():
            labels.warn(
                "Annotations without a box or any other shape were left out", f"id {annotations[row].id}"
            )
        return drawn
    answers: dict[int, set[str]] = {}
    for own, name in zip(page.tolist(), label.tolist(), strict=True):
        answers.setdefault(own, set()).add(names[name])
    for own, chosen in answers.items():
        labels.pages[own].tags = {"": "|".join(sorted(chosen))}
    return drawn

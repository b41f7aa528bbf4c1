"""COCO JSON: boxes, polygons, run lengths and keypoints; one rater or several; a model's results."""

from collections.abc import Sequence
from itertools import chain, compress, repeat
from operator import attrgetter

import numpy as np
from msgspec import Raw, Struct

from labelgauge.arrays import Bools, Ints, numbered
from labelgauge.errors import InputError
from labelgauge.formats.coco_columns import Annotations
from labelgauge.formats.coco_pages import Image, make_pages, name_of
from labelgauge.formats.coco_shapes import Bbox, Id, read_outline
from labelgauge.formats.contract import FOREGROUND_NAME, Labels, Table
from labelgauge.formats.files import Content
from labelgauge.formats.limits import MAX_COORDINATE
from labelgauge.options.reading import ReadOptions


class Category(Struct, gc=False):
    id: Id
    name: Id
    keypoints: tuple[Id, ...] | None = None


class Dataset(Struct, gc=False):
    images: list[Image]
    annotations: list[Raw] | None = None
    categories: list[Category] = []
    info: Raw = Raw(b"")


def recognises(content: Content) -> bool:
    if content.start == "[":
        return all(f'"{key}"' in content.text[:100_000] for key in ("image_id", "category_id"))
    return (
        content.start == "{"
        and '"shapes":' not in content.text[:2000]  # LabelMe's, whose photo would be slow to search
        and content.has_keys("images")
        and (content.has_keys("file_name") or content.has_keys("coco_url") or content.has_keys("categories"))
    )


def read(content: Content, options: ReadOptions) -> Labels:
    labels = Labels(ids_only=content.start == "[")
    dataset = Dataset([], content.json(list[Raw])) if labels.ids_only else content.json(Dataset)
    _refuse_lost_raters(dataset)
    annotations = Annotations(dataset.annotations or [])
    if labels.ids_only:
        dataset.images = [Image(id, id) for id in dict.fromkeys(map(str, annotations.image_id))]
    ids, names = [image.id for image in dataset.images], list(map(name_of, dataset.images))
    annotations, image = _with_nested(annotations, _images_of(annotations, ids, names), dataset.images)
    if not labels.ids_only:
        labels.class_ids = {str(category.id): str(category.name) for category in dataset.categories}
        labels.image_ids, labels.image_names = ids, names
    page = make_pages(dataset.images, names, annotations, image, labels)
    if not np.isnan(annotations.score).all():
        labels.notes.append(f"Shapes with a score under {options.min_score:g} are left out; see --min-score.")
    if not (confident := ~(annotations.score < options.min_score)).all():
        annotations, page = Annotations(list(compress(annotations.texts, confident))), page[confident]
    labels.table = _table(annotations, page, dataset.categories, labels)
    return labels


def _refuse_lost_raters(dataset: Dataset) -> None:
    names = [image.file_name for image in dataset.images] if b"Label Studio" in bytes(dataset.info) else []
    if len(set(names)) < len(names):
        raise InputError(
            "this is Label Studio's COCO export, which has an image once for each annotation "
            "but does not say who made it. Export the project as JSON instead"
        )


def _look_up(values: list[Id | None], ids: Sequence[Id | None]) -> Ints:
    """Each value's place among some ids, or -1. 7 and "7" are the same id."""
    index = dict(zip(ids, range(len(ids)), strict=True))
    places = np.fromiter(map(index.get, values, repeat(-1)), np.int64, len(values))
    if len(lost := np.flatnonzero(places < 0)):
        by_text = {str(id): place for id, place in index.items()}
        places[lost] = [by_text.get(str(values[row]), -1) for row in lost.tolist()]
    return places


def _images_of(annotations: Annotations, ids: list[Id | None], names: list[str]) -> Ints:
    if len(annotations) and len(set(ids)) < len(ids):
        owners: dict[Id | None, str] = {}
        for id, name in zip(ids, names, strict=True):
            if owners.setdefault(id, name) != name:
                raise InputError(f"the images {owners[id]!r} and {name!r} both have the id {id!r}")
    image = _look_up(annotations.image_id, ids)
    if (image < 0).any():
        stray = annotations[int(image.argmin())]
        raise InputError(
            f"annotation {stray.id} is on the image_id {stray.image_id!r}, which is not in images"
        )
    return image


def _with_nested(annotations: Annotations, image: Ints, images: list[Image]) -> tuple[Annotations, Ints]:
    """Add the annotations that lie inside images, unless the file also lists some for the same image."""
    if not any(map(attrgetter("annotations"), images)):
        return annotations, image
    listed = set(image.tolist())
    nested = [() if n in listed else each.annotations for n, each in enumerate(images)]
    owner = np.repeat(np.arange(len(images)), list(map(len, nested)))
    return Annotations([*annotations.texts, *chain.from_iterable(nested)]), np.append(image, owner)


def _table(annotations: Annotations, page: Ints, categories: list[Category], labels: Labels) -> Table:
    ids, label = numbered(annotations.category_id)
    by_id = {str(category.id): category for category in categories}
    if len({(str(category.id), category.name) for category in categories}) > len(by_id):
        raise InputError("two categories have the same id")
    for id in ids:
        if categories and id is not None and str(id) not in by_id:
            labels.warn("Category ids that are not in categories became classes of their own", str(id))
    names = [FOREGROUND_NAME if id is None else labels.class_ids.get(str(id), str(id)) for id in ids]
    box, outline = annotations.box, np.full(len(annotations), None)
    for row, annotation in annotations.outlined.items():
        category = by_id.get(str(ids[label[row]]))
        points = tuple(map(str, category.keypoints or ())) if category else ()
        try:
            if shape := read_outline(annotation, labels.pages[page[row]], points):
                outline[row], box[row] = shape.outline, shape.box
        except ValueError as error:
            raise InputError(
                f"annotation {annotation.id} on {labels.pages[page[row]].image!r}: {error}"
            ) from None
    drawn = _set_aside_boxless(annotations, page, names, label, labels)
    kept = slice(None) if drawn.all() else drawn
    layer = np.arange(len(box))
    return Table(page[kept], label[kept], names, box[kept], outline[kept], layer[kept], annotations.id[kept])


def _set_aside_boxless(
    annotations: Annotations, page: Ints, names: list[str], label: Ints, labels: Labels
) -> Bools:
    """Which annotations are shapes. Where none is, they label whole images."""
    box, drawn = annotations.box, np.ones(len(annotations), bool)
    if not len(box) or (box.min() >= -MAX_COORDINATE and box.max() <= MAX_COORDINATE):
        return drawn
    for row in np.flatnonzero(~(np.abs(box) <= MAX_COORDINATE).all(axis=1)).tolist():
        if annotations[row].bbox not in (None, Bbox()) or not np.isnan(box[row]).all():
            raise InputError(
                f"annotation {annotations[row].id} on {labels.pages[page[row]].image!r} has a bbox "
                f"that is not four numbers within ±{MAX_COORDINATE:,}"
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

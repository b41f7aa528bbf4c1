"""From sources that have been read to one study."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from labelgauge.arrays import Array, Ints, objects
from labelgauge.errors import InputError
from labelgauge.formats.classes import agreed_ids, renamed, renames_of, settle_classes
from labelgauge.formats.context import Context
from labelgauge.formats.contract import Labels, Table
from labelgauge.formats.coverage import assumed_empty, seen_pages
from labelgauge.formats.files import File
from labelgauge.formats.frames import Frames, framed, frames_of, with_area
from labelgauge.formats.names import class_key, clean_path
from labelgauge.formats.pages import Pages, gather_pages
from labelgauge.formats.photos import find_photos, measure_sizes, stated_sizes
from labelgauge.formats.shapes import Form, gather_shapes
from labelgauge.formats.sources import Source
from labelgauge.formats.tags import gather_tags
from labelgauge.formats.unread import UnreadShapes, all_alike
from labelgauge.formats.walk import Walker
from labelgauge.geometry.raster import RasterRule
from labelgauge.study import Coverage, Shapes, Study

if TYPE_CHECKING:
    from labelgauge.formats.masks import MaskSet


def assemble(
    sources: list[Source],
    masks: "MaskSet | None",
    photo_files: list[File] | None,
    walker: Walker,
    context: Context,
) -> Study:
    pages = gather_pages(sources, context)
    if masks:
        masks.turn_objects(pages, sources, context)
    files = all_alike([labels for source in sources for _, labels in source.read])
    table = gather_shapes(files)
    drawn_on = np.bincount(table.page, minlength=len(pages.pages)) > 0
    photos = find_photos(pages.images, photo_files, sources, walker)
    sizes = stated_sizes(pages)
    if not sizes.all():
        _complete_sizes(sizes, table, pages, photos, context)
    frames = frames_of(pages, sizes, drawn_on, context)
    seen = seen_pages(pages, table.page, context)
    kept = np.flatnonzero(with_area(table, frames, context) & seen[table.page])

    uses = np.bincount(table.label[kept], minlength=len(table.names)).tolist()
    drawn = +Counter(dict(zip(table.names, uses, strict=True)))
    class_ids = agreed_ids(labels.class_ids for labels in files)
    classes, index = settle_classes(drawn, masks.names if masks else Counter(), class_ids, context)
    shown, renames = {class_key(name): name for name in classes}, renames_of(context)

    own = Coverage(
        pages.image,
        pages.labelling,
        masks.bind(pages, sources, index, context) if masks else np.full(len(pages.pages), None),
        pages.file,
        pages.column("time", np.float64),
        pages.column("seconds", np.float64),
    )
    coverage = Coverage.concat([own[seen], assumed_empty(pages, sources, context)])
    study = Study(
        images=pages.images,
        sizes=sizes,
        paths=_paths(pages, photos),
        photos=_fetchers(pages, photos),
        rois=np.full(len(pages.images), None),
        classes=classes,
        labellings=pages.labellings,
        coverage=coverage[
            np.argsort(coverage.image * len(pages.labellings) + coverage.labelling, kind="stable")
        ],
        shapes=_shapes(files, table, kept, pages, frames, index),
        tags=gather_tags(sources, pages, seen, context),
        raster=context.options.raster or _raster(sources),
        class_ids={id: shown.get(class_key(renamed(name, renames)), name) for id, name in class_ids.items()},
        formats=tuple(sorted({source.format for source in sources})),
    )
    return _without_uncovered(study)


def _complete_sizes(sizes: Ints, table: Table, pages: Pages, photos: Array, context: Context) -> None:
    """Outlines may be painted, and then an image that is empty for everyone needs a size too."""
    drawn = np.zeros(len(sizes), bool)
    drawn[pages.image[table.page]] = True
    empty = ~drawn & Form.OUTLINED.of(table.form).any()
    empty[pages.image[[page.pixels is not None for page in pages.pages]]] = False
    measure_sizes(sizes, np.flatnonzero(drawn | empty), pages, photos, context)
    known = sizes.all(axis=1)
    if known.any() and (empty := empty & ~known).any():
        usual, counts = np.unique(sizes[known], axis=0, return_counts=True)
        sizes[empty] = usual[counts.argmax()]
        context.notes.append("Empty images of unknown size were given the commonest size; see --images.")


def _shapes(
    files: list[Labels], table: Table, rows: Ints, pages: Pages, frames: Frames, index: dict[str, int]
) -> Shapes:
    rows = rows[np.argsort(pages.image[table.page[rows]], kind="stable")]
    page, label = table.page[rows], np.array([index.get(name, 0) for name in table.names], np.int64)
    keys = pages.image[page], pages.labelling[page], label[table.label[rows]]
    if any(each.reread for each in files):
        return UnreadShapes.of(files, table, rows, frames, *keys)
    return Shapes(*keys, *framed(table, rows, frames), table.id[rows])


def _paths(pages: Pages, photos: Array) -> Array:
    """Each image's name as spelled by its first labelling, or better by one that knows its extension."""
    paths = np.empty(len(pages.images), object)
    order = np.argsort(-pages.labelling, kind="stable")
    paths[pages.image[order]] = pages.column("image")[order]
    for image in np.flatnonzero(photos.astype(bool)).tolist():
        if "." not in paths[image]:
            paths[image] = photos[image].image + photos[image].suffix
    spelling = pages.column("spelling")
    order = order[spelling[order].astype(bool)]
    paths[pages.image[order]] = spelling[order]
    return objects([clean_path(path) if "\\" in path else path for path in paths])


def _fetchers(pages: Pages, photos: Array) -> Array:
    fetchers, embedded = np.full(len(photos), None), pages.column("photo")
    rows = np.flatnonzero(embedded.astype(bool))
    fetchers[pages.image[rows]] = embedded[rows]
    for image in np.flatnonzero(photos.astype(bool)).tolist():
        fetchers[image] = photos[image].read
    return fetchers


def _raster(sources: list[Source]) -> RasterRule:
    """The rule of the tool that drew all the shapes, or else COCO's."""
    drawn = (source for source in sources if source.format != "masks")
    return (
        "labelme" if {labels.raster for each in drawn for _, labels in each.read} == {"labelme"} else "coco"
    )


def _without_uncovered(study: Study) -> Study:
    if not len(study.coverage):
        raise InputError("No image has any labels, so there is nothing to compare.")
    covered = np.flatnonzero(np.bincount(study.coverage.image))
    return study if len(covered) == len(study.images) else study.select(covered)

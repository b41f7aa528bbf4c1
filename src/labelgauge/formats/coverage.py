"""Who had which image, where the files cannot tell "empty" from "never labelled"."""

import numpy as np

from labelgauge.arrays import Bools, Ints, objects
from labelgauge.errors import counted, listed
from labelgauge.formats.context import Context
from labelgauge.formats.pages import Pages
from labelgauge.formats.photos import find_by_name
from labelgauge.formats.sources import Source
from labelgauge.study import Coverage

FEW_IMAGES = 5
SHARED_OUT = 0.2
"""If every rater lacks this share of the images that others drew on, each was given only some."""


def seen_pages(pages: Pages, shape_page: Ints, context: Context) -> Bools:
    """Which pages count as labelled."""
    seen: Bools = pages.labelling >= 0
    doubtful = seen & pages.column("maybe_unseen", bool) & ~pages.column("tags").astype(bool)
    doubtful[shape_page] = False
    if (
        context.options.no_shapes is None
        and (unopened := _unopened_in_standard(pages, shape_page, doubtful)).any()
    ):
        context.notes.append(
            f"The standard is empty on {counted(int(unopened.sum()), 'image')}, many drawn on by "
            "every rater, so it counts as not covering them; see --no-shapes."
        )
        seen, doubtful = seen & ~unopened, doubtful & ~unopened
    if not doubtful.any():
        return seen
    images = counted(len(set(pages.image[doubtful].tolist())), "image")
    if context.options.no_shapes == "unlabelled":
        context.notes.append(f"Where a rater has no shapes ({images}), the image counts as not labelled.")
        seen &= ~doubtful
        return seen
    context.notes.append(
        f"Where a rater has no shapes ({images}), the image counts as empty; see --no-shapes."
    )
    return seen


def _unopened_in_standard(pages: Pages, shape_page: Ints, empty: Bools) -> Bools:
    """The standard's empty pages, if it was plainly made for only some of the images that its file lists."""
    standard = (pages.labelling == len(pages.labellings) - 1) & pages.labellings[-1].is_standard
    if not (standard & empty).any():
        return np.zeros_like(empty)
    raters = (pages.labelling >= 0) & ~standard
    drawn = np.bincount(shape_page, minlength=len(raters)) > 0
    had, drew = (
        np.bincount(pages.image[rows], minlength=len(pages.images)) for rows in (raters, raters & drawn)
    )
    contradicted = np.count_nonzero(standard & empty & ((drew == had) & (had > 1))[pages.image])
    unopened: Bools = (
        standard & empty & (contradicted > max(np.count_nonzero(standard & drawn) / 2, FEW_IMAGES))
    )
    return unopened


def assumed_empty(pages: Pages, sources: list[Source], context: Context) -> Coverage:
    """Rows for the images that a labelling has no file for, where that means that it found nothing."""
    choice = context.options.no_file
    images, labellings, partial = [], [], []
    lacking = len(pages.images) - np.bincount(
        pages.labelling[pages.labelling >= 0], minlength=len(pages.labellings)
    )
    raters = [not each.is_standard for each in pages.labellings]
    shared_out = bool(
        sum(raters) > 1 and lacking[raters].min() > max(SHARED_OUT * len(pages.images), FEW_IMAGES)
    )
    for n, labelling in enumerate(pages.labellings if choice == "empty" or _any_by_default(sources) else ()):
        rows = np.flatnonzero(pages.labelling == n)
        own = [sources[each] for each in np.unique(pages.source[rows])]
        if not (choice == "empty" or (choice is None and _any_by_default(own))):
            continue
        missing = np.ones(len(pages.images), bool)
        missing[pages.image[rows]] = False
        if skipped := [file.image for source in own for file in source.skipped]:
            missing &= find_by_name(pages.images.tolist(), skipped) < 0
        photos = [file.image for source in own for file in source.photos]
        if choice is None and photos:  # its own photos show which images it was given
            missing &= find_by_name(pages.images.tolist(), photos) >= 0
        elif choice is None and (shared_out or missing.sum() > max(len(rows), FEW_IMAGES)):
            partial.append(labelling.rater)
            continue
        images += np.flatnonzero(missing).tolist()
        labellings += [n] * int(missing.sum())
    if images:
        touched = counted(len(set(images)), "image")
        context.notes.append(
            f"Where a rater has no file ({touched}), the image counts as empty; see --no-file."
        )
    if partial:
        context.notes.append(
            f"Many images have no file from {listed(sorted(set(partial)))}, and count "
            "as not labelled; see --no-file."
        )
    unknown = np.full(len(images), np.nan)
    nothing = objects([None] * len(images)), objects([""] * len(images))
    return Coverage(np.array(images, np.int64), np.array(labellings, np.int64), *nothing, unknown, unknown)


def _any_by_default(sources: list[Source]) -> bool:
    return any(labels.no_file_is_empty for source in sources for _, labels in source.read[:1])

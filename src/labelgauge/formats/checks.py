"""What in a study's data would stop, flatter or distort its result."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from labelgauge.arrays import Ints, group, pairs_within, starts_run
from labelgauge.errors import InputError, counted, listed
from labelgauge.study import Study

COPIED_SHARE = 0.5
"""Of the images on which both drew something."""
FEW_IMAGES = 3


def require_comparable(study: Study) -> None:
    """Raise InputError unless two labellings have an image in common."""
    if len(study.labellings) < 2:
        raise InputError(
            f"There is only one labelling, {study.name_of(0)}, so there is nothing to "
            "compare. Give a source for "
            "each rater (A=a.json B=b.json), a pattern such as 'masks/{image}_{rater}.png', or a --standard."
            + "".join(f"\n{warning}" for warning in study.warnings)
        )
    if np.bincount(study.coverage.image).max() < 2:
        labellings, rows = np.unique(study.coverage.labelling, return_index=True)
        examples = [
            f"{study.name_of(labelling)} has {study.images[study.coverage.image[row]]!r}"
            for labelling, row in zip(labellings.tolist(), rows.tolist(), strict=True)
        ]
        raise InputError(
            f"The labellings have no image in common: {listed(examples)}. Images are "
            "paired by name. Say which part "
            "of a file's name is the image's with a pattern, as in "
            "'A=a/{image}_first.png' 'B=b/{image}_second.png'."
        )


def data_warnings(study: Study) -> tuple[str, ...]:
    """Images and classes that did not pair, shapes drawn twice, and labellings whose shapes are copies."""
    return (*_unpaired_images(study), *_unshared_classes(study), *_repeats(study))


def _unpaired_images(study: Study) -> list[str]:
    coverage = study.coverage
    alone = np.flatnonzero(np.bincount(coverage.image)[coverage.image] == 1)
    if not len(alone):
        return []
    examples = [
        f"{study.images[image]} ({study.name_of(labelling)})"
        for image, labelling in zip(
            coverage.image[alone[:4]].tolist(), coverage.labelling[alone[:4]].tolist(), strict=True
        )
    ]
    names = listed([*examples, *[""] * (len(alone) - len(examples))])
    return [f"Left out for having only one labelling: {counted(len(alone), 'image')}, {names}."]


def _unshared_classes(study: Study) -> list[str]:
    """Classes that one rater uses, on images that others had, and nobody else ever does."""
    shapes, coverage = study.shapes, study.coverage
    if len(study.raters) + study.has_standard < 2 or study.has_masks or not len(shapes):
        return []
    rater = study.rater_of[shapes.labelling]
    rows = np.flatnonzero(shapes.label >= 0)
    users = rows[group(shapes.label[rows], rater[rows])[1]]
    lone = np.bincount(shapes.label[users], minlength=len(study.classes)) == 1
    if not lone.any():
        return []
    compared = np.bincount(coverage.image)[shapes.image[rows]] > 1
    lone &= np.bincount(shapes.label[rows[compared]], minlength=len(lone)) > 0
    owners = [*study.raters, "standard"]
    names = [
        f"{study.classes[shapes.label[row]]} ({owners[rater[row]]})"
        for row in users
        if lone[shapes.label[row]]
    ]
    if not names:
        return []
    return [
        f"Only one rater uses {counted(len(names), 'class', 'classes')}: {listed(names)}. "
        "If it is another name for a class, join them with --classes OLD=NEW."
    ]


def _repeats(study: Study) -> list[str]:
    shapes = study.shapes
    if not len(shapes):
        return []
    content = _mixed(shapes.label, *np.ascontiguousarray(shapes.box).view(np.int64).T)
    page = shapes.image * len(study.labellings) + shapes.labelling
    return [*_duplicates(study, content + page.astype(np.uint64)), *_copies(study, content, page)]


def _mixed(*columns: Ints) -> NDArray[np.uint64]:
    """A 64-bit hash of each row."""
    mixed = np.ones(len(columns[0]), np.uint64)
    for column in columns:
        mixed ^= column.view(np.uint64)
        mixed ^= mixed >> np.uint64(32)
        mixed *= np.uint64(0x9E3779B97F4A7C15)
    return mixed ^ (mixed >> np.uint64(29))


def _duplicates(study: Study, hashes: NDArray[np.uint64]) -> list[str]:
    ordered = np.sort(hashes)
    if not len(repeated := ordered[~starts_run(ordered)]):
        return []
    shapes, seen, places = study.shapes, set(), []
    for row in np.flatnonzero(np.isin(hashes, repeated)).tolist():
        key = hashes[row], _outline_key(shapes.outline[row])
        if key in seen:
            places.append((int(shapes.image[row]), int(shapes.labelling[row])))
        seen.add(key)
    if not places:
        return []
    distinct = sorted(set(places))
    names = [f"{study.images[image]} ({study.name_of(labelling)})" for image, labelling in distinct[:4]]
    where = listed([*names, *[""] * (len(distinct) - len(names))])
    return [f"{counted(len(places), 'exact duplicate')} of another shape counted as drawn, on {where}."]


def _outline_key(outline: object) -> bytes:
    import pickle

    return pickle.dumps(outline) if outline else b""


def _copies(study: Study, content: NDArray[np.uint64], page: Ints) -> list[str]:
    """Pairs of labellings that have the very same shapes on most of the images where both have any."""
    labellings = len(study.labellings)
    index, member = group(page)
    digest = np.zeros(len(member), np.uint64)
    np.add.at(digest, index, content)
    image, labelling = np.divmod(page[member], labellings)
    same = group(_mixed(image, digest.view(np.int64)).view(np.int64) >> 2)[0]
    order = np.argsort(same, kind="stable")
    first, second = (order[side] for side in pairs_within(same[order]))
    pairs, counts = np.unique(labelling[first] * labellings + labelling[second], return_counts=True)
    drawn_on = defaultdict(set)
    for each, own in zip(labelling.tolist(), image.tolist(), strict=True) if len(pairs) else ():
        drawn_on[each].add(own)
    copies = []
    for pair, count in zip(pairs.tolist(), counts.tolist(), strict=True):
        one, other = divmod(pair, labellings)
        common = len(drawn_on[one] & drawn_on[other])
        if count == common or (count >= FEW_IMAGES and count > COPIED_SHARE * common):
            name = "the standard" if study.labellings[other].is_standard else study.name_of(other)
            copies.append(f"{study.name_of(one)} and {name} (on {count:,} of {counted(common, 'image')})")
    if not copies:
        return []
    return [
        "One labelling looks like a copy of another, with identical shapes: "
        f"{listed(copies)}. Copied work flatters agreement."
    ]

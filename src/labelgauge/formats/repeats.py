"""Shapes that were drawn twice, and labellings that are copies of others."""

import pickle

import numpy as np
from numpy.typing import NDArray

from labelgauge.arrays import Ints, group, pairs_within, starts_run
from labelgauge.errors import counted, listed
from labelgauge.study import Study
from labelgauge.table import Table

COPIED_SHARE = 0.5
"""Of the images on which both drew something."""
FEW_IMAGES = 3


def fingerprints(study: Study) -> Table:
    """For each labelling of each image that has shapes: a hash of them all, and how many repeat another."""
    shapes = study.shapes
    content = _mixed(shapes.label, *np.ascontiguousarray(shapes.box).view(np.int64).T)
    page, member = group(shapes.image, shapes.labelling)
    digest, duplicates = np.zeros(len(member), np.uint64), np.zeros(len(member), np.int64)
    np.add.at(digest, page, content)

    hashes, seen = content + page.astype(np.uint64), set()
    ordered = np.sort(hashes)
    for row in np.flatnonzero(np.isin(hashes, ordered[~starts_run(ordered)])).tolist():
        key = hashes[row], pickle.dumps(shapes.outline[row])
        duplicates[page[row]] += key in seen
        seen.add(key)
    where = {"image": shapes.image[member], "labelling": shapes.labelling[member]}
    return Table({**where, "digest": digest.view(np.int64), "duplicates": duplicates})


def repeat_warnings(prints: Table, study: Study) -> list[str]:
    return [*_duplicates(prints, study), *_copies(prints, study)] if prints else []


def _mixed(*columns: Ints) -> NDArray[np.uint64]:
    """A 64-bit hash of each row."""
    mixed = np.ones(len(columns[0]), np.uint64)
    for column in columns:
        mixed ^= column.view(np.uint64)
        mixed ^= mixed >> np.uint64(32)
        mixed *= np.uint64(0x9E3779B97F4A7C15)
    return mixed ^ (mixed >> np.uint64(29))


def _duplicates(prints: Table, study: Study) -> list[str]:
    if not (pages := prints.take(prints["duplicates"] > 0)):
        return []
    names = [
        f"{study.images[row['image']]} ({study.name_of(row['labelling'])})" for row in pages.take(slice(4))
    ]
    where, count = listed([*names, *[""] * (len(pages) - len(names))]), int(pages["duplicates"].sum())
    return [f"{counted(count, 'exact duplicate')} of another shape counted as drawn, on {where}."]


def _copies(prints: Table, study: Study) -> list[str]:
    """Pairs of labellings that have the very same shapes on most of the images where both have any."""
    labellings, image, labelling = len(study.labellings), prints["image"], prints["labelling"]
    same = group(_mixed(image, prints["digest"]).view(np.int64) >> 2)[0]
    order = np.argsort(same, kind="stable")
    first, second = (order[side] for side in pairs_within(same[order]))
    pairs, counts = np.unique(labelling[first] * labellings + labelling[second], return_counts=True)
    drawn_on = {
        n: set(image[labelling == n].tolist()) for n in np.unique(np.divmod(pairs, labellings)).tolist()
    }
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

"""Keep a study's counts current by counting only the images whose labels changed."""

import pickle
from collections.abc import Collection
from dataclasses import fields
from typing import Any

import numpy as np

from labelgauge.api.analyses import choose_analyses, count_together
from labelgauge.api.batches import compared_images
from labelgauge.api.run import Run
from labelgauge.arrays import Array, Bools, Ints, starts_run
from labelgauge.formats.files import File
from labelgauge.result.counts import Counts, join_counts, renumber_counts
from labelgauge.study import Shapes, Study


class Counted:
    """A run with its counts, by analysis."""

    def __init__(self, run: Run, earlier: "Counted | None" = None, *, reread: Collection[str] = ()) -> None:
        """`reread` are the files that were parsed again since the earlier counts."""
        study, analyses = run.study, choose_analyses(run)
        self.run, self.due = run, compared_images(study)
        self.footing = _footing(run, [each.name for each in analyses])
        kept: dict[str, Counts] = {}
        if earlier is not None and earlier.footing == self.footing:
            new_image = _unchanged(earlier.run.study, study, reread)
            kept = {name: renumber_counts(counts, new_image) for name, counts in earlier.counts.items()}
            self.due = np.setdiff1d(self.due, new_image)
        self.counts: dict[str, Counts] = {
            name: _in_order(join_counts([kept.get(name, {}), new]))
            for name, new in count_together(run, analyses, self.due).items()
        }


def _footing(run: Run, analyses: list[str]) -> tuple[object, ...]:
    """What the counts of every image depend on."""
    study = run.study
    return analyses, study.classes, study.labellings, study.raster, run.settings.recorded()


def _in_order(counts: Counts) -> Counts:
    """So that a result does not depend on the order in which its files arrived."""
    return {name: table.take(np.argsort(table["image"], kind="stable")) for name, table in counts.items()}


def _unchanged(old: Study, new: Study, reread: Collection[str]) -> Ints:
    """Each old image's number in the new study, or -1 where it is gone or its labels differ."""
    number = dict(zip(new.images.tolist(), range(len(new.images)), strict=True))
    new_image = np.array([number.get(name, -1) for name in old.images.tolist()], np.int64)
    before = np.flatnonzero(new_image >= 0)
    for rows in "coverage", "shapes", "tags":
        were, are = (
            np.bincount(getattr(each, rows).image, minlength=len(each.images)) for each in (old, new)
        )
        before = before[were[before] == are[new_image[before]]]
    after = new_image[before]
    old, new = old.select(before), new.select(after)  # now they align, row by row
    differs = (old.sizes != new.sizes).any(axis=1) | _unequal(old.rois, new.rois)
    for one, other in (old.coverage, new.coverage), (old.tags, new.tags):
        for column in fields(one):
            differs[one.image[_unequal(getattr(one, column.name), getattr(other, column.name))]] = True
    touched = np.zeros(len(after), bool)
    touched[new.coverage.image[np.array([file in reread for file in new.coverage.file.tolist()], bool)]] = (
        True
    )
    differs[new.shapes.image[_other_shapes(old.shapes, new.shapes, touched[new.shapes.image])]] = True
    new_image[:] = -1
    new_image[before[~differs]] = after[~differs]
    return new_image


def _other_shapes(old: Shapes, new: Shapes, reread: Bools) -> Bools:
    """An outline, which is slow to compare, can only differ if its file was read again."""
    differs: Bools = (old.box != new.box).any(axis=1) | (_layers(old) != _layers(new))
    differs |= (old.label != new.label) | (old.labelling != new.labelling) | (old.id != new.id)
    rows = np.flatnonzero(reread & ~differs)
    differs[rows] = _unequal(old.outline[rows], new.outline[rows])
    return differs


def _layers(shapes: Shapes) -> Array:
    """Counted from each page's first shape: in an export, one more shape renumbers all that follow."""
    starts = starts_run(shapes.image) | starts_run(shapes.labelling)
    layers: Array = shapes.layer - shapes.layer[starts][np.cumsum(starts) - 1]
    return layers


def _unequal(old: Array, new: Array) -> Bools:
    if old.dtype != object:
        differs: Bools = (old != new) & ((old == old) | (new == new))  # NaN stands for the same unknown
        return differs
    return ~np.fromiter(map(_same, old.tolist(), new.tolist()), bool, len(old))


def _same(old: Any, new: Any) -> bool:
    """A mask holds its file's time and the meaning of its values, so a change of either shows here."""
    if old is new or isinstance(old, str) or isinstance(getattr(old, "origin", None), File):
        return old is new or bool(old == new)
    return pickle.dumps(old) == pickle.dumps(new)

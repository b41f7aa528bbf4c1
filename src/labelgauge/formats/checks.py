"""What in a study's data would stop, flatter or distort its result."""

import numpy as np

from labelgauge.arrays import group
from labelgauge.errors import InputError, counted, listed
from labelgauge.formats.repeats import fingerprints, repeat_warnings
from labelgauge.study import Study
from labelgauge.table import Table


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


def data_warnings(study: Study, prints: Table | None = None) -> tuple[str, ...]:
    """Images and classes that did not pair, shapes drawn twice, and labellings whose shapes are copies.

    `prints` are the study's fingerprints, if they have been taken.
    """
    prints = fingerprints(study) if prints is None else prints
    return (*_unpaired_images(study), *_unshared_classes(study), *repeat_warnings(prints, study))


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
    users = group(shapes.label, rater)[1]
    users = users[shapes.label[users] >= 0]
    lone = np.bincount(shapes.label[users], minlength=len(study.classes)) == 1
    if not lone.any():
        return []
    rows = np.flatnonzero(shapes.label >= 0)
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

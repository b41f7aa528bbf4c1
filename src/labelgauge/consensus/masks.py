"""Merge the masks of a batch of images, one image at a time."""

import pickle
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from labelgauge.arrays import Array
from labelgauge.consensus.ballot import TIED_PIXELS, TOO_FEW
from labelgauge.consensus.poll import Poll
from labelgauge.consensus.skills import ANY_CLASS, Masks, Weights
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.components import Regions, regions
from labelgauge.result.counts import Counts
from labelgauge.study import Drawing, Study
from labelgauge.table import Table


@dataclass(frozen=True)
class MergedMask:
    """A mask that waits to be written, in about the room that its file will take."""

    packed: bytes
    origin: object
    """The NIfTI file on whose grid it lies, if any."""

    def load(self) -> Drawing:
        drawing: Drawing = pickle.loads(zlib.decompress(self.packed))
        return drawing


def merge_masks(study: Study, *, quorum: int | None, weights: Weights | None) -> Counts:
    """`masks` has each image's result; `spots`, its tied pixels and each class's outvoted regions."""
    masks, spots = [], []
    for image in range(len(study.images)):
        drawings = study.drawings(image)
        members, raters = list(drawings.values()), study.rater_of[list(drawings)].tolist()
        merged, tied = members[0], None
        if len(members) > 1:
            poll = Poll(dict(zip(raters, members, strict=True)), quorum=quorum, weights=weights)
            merged, tied = poll.decide()
            names = [study.raters[n] for n in raters]
            spots += [
                {"image": image, **each} for each in _spots(poll.by_class, merged, tied, names, study.classes)
            ]
        marked = Bitmap.union(list(merged.classes.values())).area if merged.classes else 0
        stored = (
            getattr(each, "origin", None) for each in study.coverage.mask[study.coverage.rows_of(image)]
        )
        origin = next((each for each in stored if getattr(each, "suffix", "") == ".nii"), None)
        mask = MergedMask(zlib.compress(pickle.dumps(merged), 1), origin)
        masks.append({"image": image, "mask": mask, "pixels": marked, "tied": tied.area if tied else 0})
    counts = {"masks": Table.from_rows(masks, list(masks[0]))}
    if spots:
        counts["spots"] = Table.from_rows(spots, list(spots[0])).assign(
            box=np.array([s["box"] for s in spots])
        )
    return counts


def _spots(
    by_class: dict[int, Masks],
    merged: Drawing,
    tied: Bitmap | None,
    raters: list[str],
    classes: Sequence[str],
) -> Iterator[dict[str, Any]]:
    """What a person should look at, each with the box of its largest region."""
    found: list[tuple[str, str | None, Masks, Regions, Array]] = []
    if tied:
        pieces = regions(tied)
        found.append((TIED_PIXELS, None, by_class[ANY_CLASS], pieces, np.arange(len(pieces))))
    settled = [each for each in (*merged.classes.values(), merged.void) if each]
    accounted = Bitmap.union(settled) if settled else None
    for label, masks in by_class.items():
        if label != ANY_CLASS:
            pieces = regions(Bitmap.union([mask for mask in masks if mask]))
            lost = np.flatnonzero(pieces.shared(accounted) == 0) if accounted else np.arange(len(pieces))
            if len(lost):
                found.append((TOO_FEW, classes[label], masks, pieces, lost))
    for reason, name, masks, pieces, chosen in found:
        drew = [
            rater
            for rater, mask in zip(raters, masks, strict=True)
            if mask and pieces.shared(mask)[chosen].any()
        ]
        yield {
            "reason": reason,
            "class": name,
            "raters": tuple(drew),
            "voters": len(raters),
            "box": pieces.boxes[chosen[pieces.areas[chosen].argmax()]].tolist(),
            "pixels": int(pieces.areas[chosen].sum()),
            "regions": len(chosen),
        }

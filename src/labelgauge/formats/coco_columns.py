"""A COCO file's annotations as columns."""

import math

import numpy as np
from msgspec import DecodeError, Raw, json

from labelgauge.errors import InputError
from labelgauge.formats.coco_shapes import Annotation, Id, read_boxes
from labelgauge.formats.shapes import whole_numbers

BATCH = 2000
"""So few records stay in the processor's cache, and the next batch takes over their memory."""
_ONE = json.Decoder(Annotation, strict=False)
_MANY = json.Decoder(list[Annotation], strict=False)


class Annotations:
    def __init__(self, texts: list[Raw]) -> None:
        self.texts = texts
        self.id = np.empty(len(texts), np.int64)
        self.box = np.empty((len(texts), 4))
        self.score = np.full(len(texts), math.nan)
        self.image_id: list[Id | None] = []
        self.category_id: list[Id | None] = []
        self.raters: list[Id] = []
        """Of those that have one."""
        self.outlined: dict[int, Annotation] = {}
        for start in range(0, len(texts), BATCH):
            self._add(slice(start, min(start + BATCH, len(texts))))

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, row: int) -> Annotation:
        try:
            return _ONE.decode(self.texts[row])
        except DecodeError as error:
            raise InputError(
                f"in annotation number {row + 1:,}, a value is not what the format needs ({error})"
            ) from None

    def _add(self, rows: slice) -> None:
        try:
            batch = _MANY.decode(b"[%b]" % b",".join(self.texts[rows]))
        except DecodeError:
            batch = [self[row] for row in range(rows.start, rows.stop)]  # which names the bad one
        self.id[rows] = whole_numbers([each.id for each in batch])
        self.box[rows] = read_boxes(batch)
        self.image_id += [each.image_id for each in batch]
        self.category_id += [each.category_id for each in batch]
        for row, each in enumerate(batch, rows.start):
            if each.score is not None:
                self.score[row] = each.score
            if (rater := each.rater if each.rater_id is None else each.rater_id) is not None:
                self.raters.append(rater)
            if each.segmentation or each.keypoints or each.attributes or each.segments_info:
                self.outlined[row] = each

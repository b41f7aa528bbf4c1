"""Options that say how files are read."""

from dataclasses import dataclass
from typing import Literal

from labelgauge.options.declare import option


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = option(None, "The format of the sources, where their content does not tell.", "NAME")
    encoding: str = option("utf-8-sig", "The encoding of text files that are not UTF-8.", "NAME")
    raster: Literal["labelme", "coco"] | None = option(
        None, "How shapes become pixels. By default, as in the tool that drew them all, or else as in COCO."
    )
    background: str | None = option(None, "The value or colour of a mask's background.", "VALUE")
    void: str | None = option(
        None, 'The value or colour of mask pixels that are not judged, or "none".', "VALUE"
    )
    mask_values: Literal["binary", "classes", "instances"] | None = option(
        None, "What the values in masks stand for, where their content does not tell."
    )
    classes: dict[str, str] | None = option(
        None, "Rename a class, or name a mask's value or colour. * stands for all others.", "OLD=NEW"
    )
    no_file: Literal["empty", "unlabelled"] | None = option(
        None, "What it means when a rater has no file for an image. By default, empty in YOLO only."
    )
    no_shapes: Literal["empty", "unlabelled"] | None = option(
        None, "What it means when an export that lists every image has no shapes for one. By default, empty."
    )
    min_score: float = option(0.5, "The lowest confidence at which a model's shape counts.", "X")
    ground_truth: bool = option(False, "Take the annotations marked as ground truth as the standard.")
    voc_origin: Literal[0, 1] | None = option(
        None, "Whether Pascal VOC corners count from 0, as most tools write them, or from 1."
    )
    skip_bad: bool = option(False, "Go on without the files that cannot be read, and say which they are.")

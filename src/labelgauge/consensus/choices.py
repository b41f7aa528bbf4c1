"""Whether a study can be merged, what is voted on, and in which format it is written."""

from labelgauge.errors import InputError, counted
from labelgauge.formats import require_comparable
from labelgauge.formats.writers import WRITABLE
from labelgauge.geometry.parts import Keypoints, Line
from labelgauge.options.merging import MergeOptions
from labelgauge.study import Study


def require_voters(study: Study, options: MergeOptions) -> None:
    if len(study.raters) < 2:
        raise InputError(
            "There is only one rater, so there is nothing to merge: "
            "rounds and a standard have no votes. Give a source for each rater (A=a.json B=b.json)."
        )
    require_comparable(study)
    if (options.quorum or 0) > len(study.raters):
        raise InputError(f"--quorum {options.quorum} cannot be met by {counted(len(study.raters), 'rater')}.")


def kind_of_merge(study: Study, options: MergeOptions, only: str | None) -> str:
    """Whether pixels are voted on, or objects, or only answers."""
    if only == "ratings" or (len(study.tags) and not (study.has_masks or len(study.shapes))):
        if not len(study.tags):
            raise InputError(
                "--only ratings leaves nothing to merge: the sources hold no whole-image labels."
            )
        if options.to or options.method == "staple":
            raise InputError(
                "Whole-image labels are merged by vote, into a CSV table. Leave out --to and --method."
            )
        return "ratings"
    if only == "objects" and study.has_masks and not _are_instances(study):
        raise InputError(
            "Masks have no objects to merge. If their values number objects, add --mask-values instances."
        )
    if (
        options.method == "staple"
        and only != "pixels"
        and (only or not (study.has_masks or study.shapes.any_region))
    ):
        raise InputError(
            "STAPLE merges masks and polygons, pixel by pixel. Merge these objects with --method vote."
        )
    as_masks = (study.has_masks or options.to == "masks") and not _are_instances(study)
    by_pixels = as_masks or options.method == "staple"
    return only or ("pixels" if by_pixels else "objects")


def _are_instances(study: Study) -> bool:
    return study.formats == ("masks",) and len(study.shapes) > 0


def default_format(study: Study, kind: str) -> str:
    if kind == "pixels" and study.has_masks:
        return "masks"
    if len(study.formats) == 1 and study.formats[0] in WRITABLE:
        return study.formats[0]
    if kind == "pixels":
        return "masks"
    return "labelme" if conversions(study, "coco") else "coco"


def conversions(study: Study, format: str) -> list[str]:
    """What becomes of the shapes that a format has no place for."""
    outlines = filter(None, study.shapes.outline.tolist()) if format in ("coco", "yolo") else ()
    parts, notes = [part for outline in outlines for part in outline], []
    if any(isinstance(part, Line) for part in parts):
        notes.append("has no lines: each is written as the thin region that it covers")
    if any(isinstance(part, Keypoints) and not all(part.names) for part in parts):
        notes.append("has no points without a name: each is written as a numbered keypoint of a box")
    return [f"{format.upper()} {note}. --to labelme keeps them." for note in notes]

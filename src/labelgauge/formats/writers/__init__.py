"""Write one labelling as the files of a format. Each format's module says what it has to convert."""

import importlib
from collections.abc import Iterator, Mapping

from labelgauge.formats.writers.export import Export, Extras, File
from labelgauge.options.declare import refuse_unknown
from labelgauge.study import Study

__all__ = ["WRITABLE", "write_labelling"]

WRITABLE = ("coco", "labelme", "yolo", "masks")


def write_labelling(
    study: Study,
    labelling: int,
    format: str,
    *,
    extras: Extras | None = None,
    notes: set[str] | None = None,
    colours: Mapping[int, int] | None = None,
) -> Iterator[File]:
    """Each file's relative name and content, one at a time. Only the images that the labelling covers appear.

    Args:
        labelling: An index into the study's labellings.
        extras: Further fields of each object, as columns aligned with all of `study.shapes`.
        notes: Receives a sentence for each thing that the format could not hold, as the files are made.
        colours: The colours of some classes in masks, as 0xRRGGBB by their index.
    """
    refuse_unknown([format], WRITABLE, what="output format")
    export = Export(study, labelling, extras or {}, set() if notes is None else notes, colours or {})
    files: Iterator[File] = importlib.import_module(f"{__name__}.{format}").write(export)
    return files

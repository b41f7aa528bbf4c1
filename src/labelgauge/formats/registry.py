"""The formats of text files, and which of them a file is in."""

import importlib
from functools import cache
from typing import NamedTuple, Protocol, cast

from labelgauge.formats.contract import Labels
from labelgauge.formats.files import Content
from labelgauge.options.reading import ReadOptions


class Format(NamedTuple):
    module: str
    suffixes: tuple[str, ...]


FORMATS = {
    "coco": Format("coco", (".json",)),
    "labelme": Format("labelme", (".json",)),
    "labelstudio": Format("labelstudio", (".json", ".csv", ".tsv")),
    "cvat": Format("cvat", (".xml",)),
    "labelme-xml": Format("labelme_xml", (".xml",)),
    "voc": Format("voc", (".xml",)),
    "yolo": Format("yolo", (".txt",)),
    "csv": Format("csv_table", (".csv", ".tsv")),
}
"""By the name that --format takes. They are asked in this order, and imported only then."""
MASKS = "masks"
"""The format of images, arrays and volumes. Their meaning is settled study-wide, so they have no reader."""

TEXT_SUFFIXES = frozenset(suffix for each in FORMATS.values() for suffix in each.suffixes)
LOSSY_SUFFIXES = frozenset({".jpg", ".jpeg"})
PHOTO_SUFFIXES = LOSSY_SUFFIXES | {
    ".png",
    ".bmp",
    ".gif",
    ".tif",
    ".tiff",
    ".webp",
    ".pbm",
    ".pgm",
    ".ppm",
    ".pnm",
}
MASK_SUFFIXES = PHOTO_SUFFIXES | {".npy", ".nii"}


class Reader(Protocol):
    def recognises(self, content: Content) -> bool: ...

    def read(self, content: Content, options: ReadOptions) -> Labels: ...


@cache
def reader(name: str) -> Reader:
    return cast(Reader, importlib.import_module(f"labelgauge.formats.{FORMATS[name].module}"))


def recognise(content: Content) -> str | None:
    """The format of a file. Its suffix, if it is a known one, only narrows down which readers look."""
    suffix = content.file.suffix
    for name, each in FORMATS.items():
        fits = suffix in each.suffixes or (suffix not in TEXT_SUFFIXES and _opens_like(content, each))
        if fits and reader(name).recognises(content):
            return name
    return None


def _opens_like(content: Content, format: Format) -> bool:
    kinds = {"{": [".json"], "[": [".json"], "<": [".xml"]}.get(content.start, [".txt", ".csv"])
    return any(kind in format.suffixes for kind in kinds)

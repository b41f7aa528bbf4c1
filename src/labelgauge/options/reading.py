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

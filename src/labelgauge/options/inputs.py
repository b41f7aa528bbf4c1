"""Options that name what belongs to a study besides its raters' labels."""

from dataclasses import dataclass
from typing import Any

from labelgauge.options.declare import option


@dataclass(frozen=True)
class Inputs:
    standard: Any = option(None, "A reference labelling to measure each rater against.", "PATH")
    images: Any = option(None, "The photos, for the report and for sizes that the labels lack.", "PATH")
    roi: Any = option(None, "Masks of the part of each image that is judged.", "PATH")
    timing: tuple[str, ...] = option((), "When the labels were made.", "[RATER=]FILE")
    properties: Any = option(None, "A CSV table of what is known about each image.", "FILE")
    resample_by: str | None = option(
        None,
        "What images belong together, such as a patient's: folder, a column of --properties, or '{group}_*'.",
        "PROPERTY",
    )

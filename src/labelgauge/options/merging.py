"""Options that say how several raters' labels become one set."""

from dataclasses import dataclass
from typing import Literal

from labelgauge.errors import InputError
from labelgauge.options.declare import option


@dataclass(frozen=True)
class MergeOptions:
    method: Literal["vote", "staple"] = option(
        "vote", "One vote per rater; or STAPLE, which weighs each rater's masks by their skill."
    )
    to: Literal["coco", "labelme", "yolo", "masks"] | None = option(
        None, "The format to write. By default, the one that came in, or else COCO."
    )
    quorum: int | None = option(
        None, "How many raters must have marked a thing for it to be kept. By default, most.", "N"
    )
    keep_ties: bool = option(False, "Keep tied objects, marked as undecided, instead of leaving them out.")

    def __post_init__(self) -> None:
        if self.quorum is not None and self.quorum < 1:
            raise InputError(f"--quorum counts raters, so it must be 1 or more, but is {self.quorum}.")
        if self.quorum is not None and self.method == "staple":
            raise InputError("--method staple weighs votes and has no --quorum. Leave out one of the two.")

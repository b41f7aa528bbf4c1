"""Options for particular kinds of label."""

import math
from dataclasses import dataclass
from typing import Literal

from labelgauge.errors import InputError
from labelgauge.options.declare import option


@dataclass(frozen=True)
class KindOptions:
    distances: bool = option(False, "Also measure how far apart the outlines lie.")
    tolerance: float = option(
        1.0, "How far outlines may lie apart and still agree in surface Dice, in pixels or millimetres.", "X"
    )
    scale: Literal["nominal", "ordinal", "interval"] | None = option(
        None, "Whether whole-image answers are names, ranks or measurements. By default, names."
    )
    order: tuple[str, ...] = option(
        (), "The order of answers that are ranks but not numbers, lowest first.", "LOW,...,HIGH"
    )

    def __post_init__(self) -> None:
        if not 0 <= self.tolerance < math.inf:
            raise InputError(f"--tolerance must be a distance of 0 or more, but is {self.tolerance:g}.")
        if self.order and self.scale == "nominal":
            raise InputError("Answers on --scale nominal have no --order. Leave out one of the two.")
        if self.scale is None:
            object.__setattr__(self, "scale", "ordinal" if self.order else "nominal")

"""Options for slices, tests of significance, and figures over time."""

from dataclasses import dataclass

from labelgauge.errors import InputError
from labelgauge.options.declare import option


@dataclass(frozen=True)
class InferenceOptions:
    by: tuple[str, ...] = option(
        (), "Also give the figures by folder, by a column of --properties, or by '{group}_*'.", "PROPERTY"
    )
    first_images: int | None = option(
        None, "Test the first K images against the rest. By default 10, or half of a smaller study.", "K"
    )

    def __post_init__(self) -> None:
        if self.first_images is not None and self.first_images < 1:
            raise InputError(f"--first-images must be at least 1, but is {self.first_images}.")

"""Options for slices, tests of significance, and figures over time."""

from dataclasses import dataclass

from labelgauge.options.declare import option


@dataclass(frozen=True)
class InferenceOptions:
    by: tuple[str, ...] = option(
        (), "Also give the figures by folder, by a column of --properties, or by '{group}_*'.", "PROPERTY"
    )

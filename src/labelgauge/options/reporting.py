"""Options that say what is made of the figures."""

from dataclasses import dataclass

from labelgauge.options.declare import option


@dataclass(frozen=True)
class ReportOptions:
    fail_under: tuple[str, ...] = option(
        (), "Exit with status 1 if a metric is lower, or undefined.", "METRIC=X"
    )
    photos: bool = option(True, "Put the photos in the report. Leave them out to share it.")

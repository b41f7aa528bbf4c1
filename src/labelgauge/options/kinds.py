"""Options for particular kinds of label."""

from dataclasses import dataclass

from labelgauge.options.declare import option


@dataclass(frozen=True)
class KindOptions:
    distances: bool = option(False, "Also measure how far apart the outlines lie.")

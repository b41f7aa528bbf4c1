"""All the options of a check."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from labelgauge.options.declare import build, panel, refuse_unknown
from labelgauge.options.inference import InferenceOptions
from labelgauge.options.inputs import Inputs
from labelgauge.options.kinds import KindOptions
from labelgauge.options.measuring import Limits, MeasureOptions, RunOptions
from labelgauge.options.reading import ReadOptions
from labelgauge.options.reporting import ReportOptions


@dataclass(frozen=True)
class Settings:
    inputs: Inputs = panel("The study")
    measuring: MeasureOptions = panel("Measuring")
    kinds: KindOptions = panel("Measuring")
    inference: InferenceOptions = panel("Slices, tests and time")
    limits: Limits = panel("Judging and reporting")
    reporting: ReportOptions = panel("Judging and reporting")
    reading: ReadOptions = panel("Reading files")
    running: RunOptions = panel("Running")

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> "Settings":
        """Sort options into their groups, and check them."""
        groups: dict[str, Any] = {group.name: group.type for group in fields(cls)}
        refuse_unknown(
            values, (each.name for group in groups.values() for each in fields(group)), what="option"
        )
        return cls(**{name: build(group, values) for name, group in groups.items()})

    def recorded(self) -> dict[str, Any]:
        """The options that shape the figures. Paths and cores do not, and would only make results differ."""
        groups = (self.measuring, self.kinds, self.inference, self.limits, self.reporting, self.reading)
        chosen = {name: value for group in groups for name, value in vars(group).items()}
        return {**chosen, "resample_by": self.inputs.resample_by}

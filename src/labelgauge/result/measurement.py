"""What a check measured: its tables, and what they are of."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from labelgauge.errors import InputError, listed
from labelgauge.options.declare import refuse_unknown
from labelgauge.table import Table

PIXEL_COLUMNS = (
    *("image", "class", "metric", "raters", "region", "ring_radius"),
    *("tp", "fn", "fp", "tn", "value", "iou", "qualified", "dice", "note"),
)


class Tables(Mapping[str, Table]):
    """Tables by name. Each is made when it is first asked for."""

    def __init__(self, makers: Mapping[str, Callable[[], Table]]) -> None:
        self._makers, self._made = dict(makers), dict[str, Table]()

    def __getitem__(self, name: str) -> Table:
        if name not in self._made:
            self._made[name] = self._makers[name]()
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._makers

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __len__(self) -> int:
        return len(self._makers)

    def __repr__(self) -> str:
        return f"Tables({', '.join(self)})"

    def __or__(self, makers: Mapping[str, Callable[[], Table]]) -> "Tables":
        return Tables({**{name: partial(self.__getitem__, name) for name in self}, **makers})


@dataclass(frozen=True)
class Overview:
    """What was read."""

    images: int
    """Those that two or more labellings cover."""
    images_left_out: int
    rounds: dict[str, tuple[str, ...]]
    """Each rater's."""
    has_standard: bool
    classes: tuple[str, ...]
    shapes: int
    masks: int
    tags: int
    formats: tuple[str, ...]
    analyses: tuple[str, ...]
    notes: tuple[str, ...] = ()
    """How the files were read, where there was a choice."""
    settled: dict[str, Any] = field(default_factory=dict)
    """What was decided for the whole study: the `raster` rule, and each class's `ring_radius`."""

    @property
    def raters(self) -> tuple[str, ...]:
        return tuple(self.rounds)


@dataclass(frozen=True, eq=False, repr=False)
class Measurement:
    overview: Overview
    options: dict[str, Any]
    tables: Tables
    warnings: tuple[str, ...]

    @property
    def summary(self) -> Table:
        """Every figure, with its 95% interval."""
        return self.tables["summary"]

    @property
    def pixels(self) -> Table:
        """Each kappa on each image, with its confusion table. Empty without a pixel analysis."""
        return self.tables["pixels"] if "pixels" in self.tables else Table(dict.fromkeys(PIXEL_COLUMNS))

    def row(
        self,
        metric: str,
        *raters: str | Sequence[str],
        region: str | None = None,
        class_name: str | None = None,
        round: str | int | None = None,
    ) -> dict[str, Any]:
        """One row of the summary.

        Without raters it is the team's, or the only one that there is. Without a region it is the whole
        image's, where the metric has several.
        """
        refuse_unknown([metric], dict.fromkeys(self.summary["metric"]), what="figure")
        names = tuple(sorted(name for each in raters for name in ([each] if isinstance(each, str) else each)))
        if (class_name,) == self.overview.classes:
            class_name = None
        rows = self.summary.where(metric=metric)
        wanted = {
            "raters": names,
            "class": class_name,
            "round": None if round is None else str(round),
            "region": region,
        }
        for key, value in wanted.items():
            present = list(dict.fromkeys(rows[key]))
            if value in (None, ()) and value not in present:
                value = present[0] if len(present) == 1 else "whole" if key == "region" else value
            if value not in present:
                choices = listed((repr(each) for each in present), most=8)
                raise InputError(f"There is no {metric} with {key} {value!r}. There is one with: {choices}.")
            rows = rows.where({key: value})
        return next(iter(rows))

    def value(
        self,
        metric: str,
        *raters: str | Sequence[str],
        region: str | None = None,
        class_name: str | None = None,
        round: str | int | None = None,
    ) -> float | None:
        """One figure, or None where it is undefined: `value("kappa_between", "A", "B", region="ring")`."""
        value: float | None = self.row(metric, *raters, region=region, class_name=class_name, round=round)[
            "value"
        ]
        return value

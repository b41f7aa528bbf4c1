"""Options that say what is measured, how it is judged, and where the work runs."""

from dataclasses import dataclass
from typing import Any, Literal

from labelgauge.errors import InputError
from labelgauge.options.declare import flag, option

WIDEST_RING = 1000
MOST_STEPS = 1000


@dataclass(frozen=True)
class MeasureOptions:
    only: Literal["pixels", "objects", "ratings"] | None = option(None, "Run just one analysis.")
    threshold: float = option(0.5, "The overlap at which shapes mark the same object.", "X")
    overlap: Literal["iou", "iom"] = option("iou", "Intersection over the union, or over the smaller shape.")
    match: Literal["shape", "box"] = option(
        "shape", "Compare true shapes where there are any, or their boxes."
    )
    groups: str | dict[str, Any] | None = option(None, "A JSON file that sorts classes into groups.", "FILE")
    sweep: str | tuple[float, ...] = option(
        "0.5:0.95:0.05", "Thresholds to try: FROM:TO:STEP, or a list with commas.", "RANGE"
    )
    ring: str | int = option(
        "adaptive",
        "The ring's radius: by each class's usual size, by each image, or in pixels.",
        "adaptive|per-image|RADIUS",
    )
    ring_neighbours: Literal[4, 8] = option(4, "Which neighbours of a pixel decide that it is on the edge.")
    seed: int = option(0, "The seed of all that is random.", "N")

    def __post_init__(self) -> None:
        _require_within("threshold", self.threshold, 0, 1)
        _require_within("seed", self.seed, 0, 2**63)
        if isinstance(self.ring, str) and self.ring not in ("adaptive", "per-image"):
            if not self.ring.strip().isdecimal():
                raise InputError(
                    f"--ring cannot be {self.ring!r}. Give adaptive, per-image, or a radius in pixels."
                )
            object.__setattr__(self, "ring", int(self.ring))
        if isinstance(self.ring, int):
            _require_within("ring", self.ring, 0, WIDEST_RING)
        for threshold in self.thresholds:
            _require_within("sweep", threshold, 0, 1)

    @property
    def thresholds(self) -> tuple[float, ...]:
        """The thresholds of the sweep, ascending."""
        values = list(self.sweep) if isinstance(self.sweep, tuple) else _parse_sweep(self.sweep)
        if not values:
            raise InputError(
                f"--sweep cannot be {self.sweep!r}. Give FROM:TO:STEP, as in 0.5:0.95:0.05, or a list."
            )
        return tuple(sorted(set(values)))


@dataclass(frozen=True)
class Limits:
    kappa_limit: float = option(0.75, "The kappa that masks must reach.", "X")
    f1_limit: float = option(0.75, "The detection F1 that objects must reach.", "X")
    alpha_limit: float = option(0.8, "The alpha that class names must reach.", "X")

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            _require_within(name, limit, 0, 1)


@dataclass(frozen=True)
class RunOptions:
    jobs: int | None = option(None, "How many cores to use. By default, all.", "N")
    scheduler: Any = option(None, "The address of a Dask scheduler whose workers do the counting.", "ADDRESS")

    def __post_init__(self) -> None:
        if self.jobs is not None:
            _require_within("jobs", self.jobs, 1, 4096)


def _parse_sweep(text: str) -> list[float]:
    try:
        if ":" not in text:
            return [float(value) for value in text.split(",")]
        first, last, step = map(float, text.split(":"))
        steps = int((last - first) / step + 1e-9)
        return [round(first + n * step, 9) for n in range(steps + 1)] if steps <= MOST_STEPS else []
    except (ValueError, ArithmeticError):
        return []


def _require_within(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{flag(name)} must lie between {low:g} and {high:g}, but is {value:g}.")

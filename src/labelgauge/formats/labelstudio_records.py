"""Label Studio's tasks and annotations as typed records."""

from typing import Any

from msgspec import Raw, Struct

Id = int | str


class Value(Struct, gc=False):
    """Coordinates are percent of the image's width or height."""

    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None
    rotation: float | None = None
    radiusX: float | None = None
    radiusY: float | None = None
    points: tuple[tuple[float, float], ...] | None = None
    rle: Raw = Raw(b"")
    imageDataURL: str | None = None
    rectanglelabels: tuple[Id, ...] | None = None
    polygonlabels: tuple[Id, ...] | None = None
    ellipselabels: tuple[Id, ...] | None = None
    keypointlabels: tuple[Id, ...] | None = None
    brushlabels: tuple[Id, ...] | None = None
    bitmasklabels: tuple[Id, ...] | None = None
    labels: tuple[Id, ...] | None = None
    choices: tuple[Id | tuple[Id, ...], ...] | None = None
    taxonomy: tuple[tuple[Id, ...], ...] | None = None
    rating: int | float | None = None
    number: int | float | None = None

    @property
    def has_geometry(self) -> bool:
        return self.x is not None or bool(self.points or self.rle or self.imageDataURL)

    @property
    def geometry(self) -> tuple[object, ...]:
        box = self.x, self.y, self.width, self.height, self.rotation or 0
        return *box, self.radiusX, self.radiusY, self.points, bytes(self.rle), self.imageDataURL

    @property
    def classes(self) -> tuple[Id, ...]:
        drawn = self.rectanglelabels or self.polygonlabels or self.ellipselabels or self.keypointlabels
        return drawn or self.brushlabels or self.bitmasklabels or self.labels or ()

    @property
    def answers(self) -> list[str]:
        """What was chosen, with the levels of a nested choice joined."""
        if (score := self.number if self.rating is None else self.rating) is not None:
            return [str(score).removesuffix(".0")]
        chosen = self.choices or self.taxonomy or ()
        return [" / ".join(map(str, each)) if isinstance(each, tuple) else str(each) for each in chosen]


class Result(Struct, gc=False):
    value: Value | None = None
    id: Id | None = None
    type: str = ""
    from_name: str = ""
    to_name: str = ""
    origin: str | None = None
    original_width: float | None = None
    original_height: float | None = None
    item_index: int | None = None
    parentID: Id | None = None


class User(Struct, gc=False):
    id: Id | None = None
    email: str | None = None


class Annotation(Struct, gc=False):
    result: list[Result] | None = None
    id: Id | None = None
    completed_by: Id | User | None = None
    updated_by: Id | User | None = None
    was_cancelled: bool | None = None
    skipped: bool | None = None
    ground_truth: bool | None = None
    created_at: str | float | None = None
    lead_time: float | None = None
    parent_prediction: Id | None = None
    parent_annotation: Id | None = None


class Task(Struct, gc=False):
    id: Id | None = None
    data: dict[str, Any] | None = None
    annotations: list[Annotation] | None = None
    completions: list[Annotation] | None = None
    """What annotations were called before version 1."""


class Stored(Annotation, kw_only=True):
    """One annotation with its task, as a project's target storage keeps it."""

    task: Task

"""What there is to see on one image, gathered for the report and for `show`."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from labelgauge.api.areas import Areas, areas_of, fullest_slice, not_shared
from labelgauge.api.outlines import flattened, step_for, strokes_of
from labelgauge.api.run import Run
from labelgauge.arrays import Bools, Floats, Ints, group
from labelgauge.geometry.bitmap import Bitmap
from labelgauge.geometry.boxes import box_areas, order_by_content
from labelgauge.geometry.parts import Outline, Pixels, Rectangle
from labelgauge.objects.drawn import Drawn
from labelgauge.objects.matching import matchings
from labelgauge.options.measuring import MeasureOptions
from labelgauge.pixels.scenes import Scene, scenes
from labelgauge.report.palette import OUTLINES
from labelgauge.report.plate import Box, Layer, Mark, Plate, Spot, Unit
from labelgauge.study import Shapes, Study
from labelgauge.table import Table

MOST_SPOTS = 100


def plate_maker(
    run: Run, image: int, *, analyses: Sequence[str], radii: Mapping[str, int], disagreements: Table | None
) -> Callable[[], Plate]:
    """`radii` has each class's ring radius, unless it goes by the image. `disagreements` are this image's."""
    study = run.study.select(np.array([image])).with_geometry()
    if not run.settings.reporting.photos:
        study = replace(study, photos=np.array([None]))
    return partial(_plate, study, run.settings.measuring, analyses, radii, disagreements)


def _plate(
    study: Study,
    options: MeasureOptions,
    analyses: Sequence[str],
    radii: Mapping[str, int],
    disagreements: Table | None,
) -> Plate:
    spots = list(_spots(disagreements)) if disagreements else []
    panels = list(scenes(study)) if "pixels" in analyses else []
    shapes, units, unsettled = study.shapes[study.shapes.label >= 0], list[Unit](), None
    if "objects" in analyses and len(shapes):
        shapes, units, unsettled = _match(study, options)
    else:
        shapes = shapes[order_by_content(shapes.image, shapes.box, shapes.label, shapes.labelling)]

    size, areas = study.sizes[0].tolist(), Areas(None, None, _disputed_slice(shapes))
    masks, shape, spacing = _masks(study, panels)
    if panels:
        by_label = {label: radii[name] for label, name in enumerate(study.classes) if name in radii}
        areas = areas_of(panels, by_label, options)
    if shape:
        size = [shape[-1], shape[-2]]
    disputed = _in_a_spot(shapes.box, spots) | (False if unsettled is None else unsettled)
    marks, step = _marks(study, shapes, disputed, masks, areas.depth)

    notes = [f"The masks are intricate, so they are drawn at 1/{step} of their resolution."] * (step > 1)
    volume = len(shape) == 3 or any(_volumes(shapes.outline.tolist()))
    if volume:
        of = f" of {shape[0]}" if len(shape) == 3 else ""
        notes.insert(0, f"Slice {areas.depth + 1}{of}, the most disputed of this volume.")
    groups = options.groups if isinstance(options.groups, dict) else {}
    return Plate(
        image=study.images[0],
        size=(size[0], size[1]) if all(size) else None,
        layers=list(_layers(study)),
        marks=marks,
        units=units,
        spots=spots,
        spot_count=len(disagreements or ()),
        ring=areas.ring,
        disputed=areas.disputed,
        groups={member: name for name, members in groups.items() for member in members},
        photo=study.photos[0],
        stretch=spacing[-2] / spacing[-1],
        mask_pixels=math.prod(shape) * len(study.coverage) * study.has_masks,
        depth=areas.depth if volume else None,
        notes=notes,
    )


def _layers(study: Study) -> Iterator[Layer]:
    """A rater keeps one colour on all images, as long as there are enough colours to go round."""
    labellings = study.coverage.labelling.tolist()
    raters = study.rater_of[labellings].tolist()
    seats = list(dict.fromkeys(raters))
    for n, (labelling, rater) in enumerate(zip(labellings, raters, strict=True)):
        tags = study.tags[study.tags.labelling == labelling]
        yield Layer(
            study.name_of(labelling),
            study.raters[rater] if rater < len(study.raters) else None,
            (rater if len(study.raters) <= len(OUTLINES) else seats.index(rater)) % len(OUTLINES),
            raters[:n].count(rater),
            tuple(zip(tags.question.tolist(), tags.answer.tolist(), strict=True)),
        )


def _spots(disagreements: Table) -> Iterator[Spot]:
    for row in disagreements.take(slice(MOST_SPOTS)):
        x, y, w, h = (row[key] for key in "xywh")
        box = None if x is None else (x, y, x + w, y + h)
        yield Spot(row["rank"], row["kind"], tuple(row["raters"]), row["class"], box, row["detail"] or "")


def _match(study: Study, options: MeasureOptions) -> tuple[Shapes, list[Unit], Bools]:
    """The shapes, the team's units or else each rater's own, and the shapes whose unit is not agreed."""
    drawn = Drawn(study, options)
    shapes, unsettled = drawn.shapes, np.zeros(len(drawn.shapes), bool)
    matching = next((each for each in matchings(study, drawn) if len(each.shape)), None)
    if matching is None:
        return shapes, [], unsettled
    unit, member = group(matching.units(options.threshold))
    boxes = shapes.box[matching.shape]
    around = boxes[member]
    np.minimum.at(around[:, :2], unit, boxes[:, :2])
    np.maximum.at(around[:, 2:], unit, boxes[:, 2:])
    present, possible = np.bincount(unit), matching.scenes["raters"][matching.scene[member]]
    agreed = (present == possible) & (np.bincount(unit, matching.label != matching.label[member][unit]) == 0)
    unsettled[matching.shape] = ~agreed[unit]
    return (
        shapes,
        list(map(Unit, _boxes(around), *(a.tolist() for a in (present, possible, agreed)))),
        unsettled,
    )


def _in_a_spot(boxes: Floats, spots: Sequence[Spot]) -> Bools:
    places = np.array([spot.box for spot in spots if spot.box]).reshape(-1, 1, 4)
    sides = np.minimum(places[..., 2:], boxes[:, 2:]) - np.maximum(places[..., :2], boxes[:, :2])
    inside: Bools = (sides.clip(0).prod(axis=-1) > 0.8 * box_areas(boxes)).any(axis=0)
    return inside


def _masks(
    study: Study, panels: Sequence[Scene]
) -> tuple[dict[tuple[int, int], Bitmap], tuple[int, ...], tuple[float, ...]]:
    """The pixels of each labelling and class that came as a mask; and the grid's shape and spacing."""
    if panels:
        masks = {
            (labelling, label): mask
            for scene in panels
            for label, own in scene.classes.items()
            for labelling, mask in zip(scene.panel.labellings, own, strict=True)
            if mask
        }
        shape, spacing = panels[0].ground.shape, panels[0].ground.spacing
    elif study.has_masks:  # nobody else labelled this image
        drawings = study.drawings(0)
        masks = {(n, label): mask for n, own in drawings.items() for label, mask in own.classes.items()}
        shape, spacing = next((own.shape, own.spacing or (1.0, 1.0)) for own in drawings.values())
    else:
        return {}, (), (1.0, 1.0)
    with_shapes = set(study.shapes.labelling.tolist())
    return {key: masks[key] for key in sorted(masks) if key[0] not in with_shapes}, shape, spacing


def _marks(
    study: Study, shapes: Shapes, disputed: Bools, masks: Mapping[tuple[int, int], Bitmap], depth: int
) -> tuple[list[Mark], int]:
    """The marks, and how coarse a grid their masks are traced on."""
    layer: Ints = np.zeros(len(study.labellings), np.int64)
    layer[study.coverage.labelling] = range(len(study.coverage))
    blank = strokes_of((), 1)
    drafts: list[tuple[Mark, Outline]] = [
        (Mark(int(layer[labelling]), study.classes[label], blank), (Pixels(mask),))
        for (labelling, label), mask in masks.items()
    ]
    for n, label, box, outline, unsettled in zip(
        layer[shapes.labelling].tolist(),
        shapes.label.tolist(),
        _boxes(shapes.box),
        shapes.outline,
        disputed.tolist(),
        strict=True,
    ):
        drafts.append((Mark(n, study.classes[label], blank, box, unsettled), outline or (Rectangle(box),)))
    drafts = [(mark, flat) for mark, outline in drafts if (flat := flattened(outline, depth))]
    step = step_for(outline for _, outline in drafts)
    return [mark._replace(strokes=strokes_of(outline, step)) for mark, outline in drafts], step


def _disputed_slice(shapes: Shapes) -> int:
    """Where the instances of a volume differ most."""
    volumes = [
        list(_volumes(shapes.outline[shapes.labelling == labelling].tolist()))
        for labelling in np.unique(shapes.labelling)
    ]
    unions = [Bitmap.union(own) if own else None for own in volumes]
    differing = not_shared(unions)
    return fullest_slice([differing] if differing else list(filter(None, unions)))


def _volumes(outlines: Sequence[Outline | None]) -> Iterator[Bitmap]:
    parts = (part for outline in outlines for part in outline or ())
    return (part.bitmap for part in parts if isinstance(part, Pixels) and part.bitmap.words.ndim == 3)


def _boxes(boxes: Floats) -> list[Box]:
    return list(map(tuple, boxes.tolist()))

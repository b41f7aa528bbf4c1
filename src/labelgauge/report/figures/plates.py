"""One image with its labels, drawn by Matplotlib."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from labelgauge.arrays import Bools
from labelgauge.report.figures.sheet import Sheet, house_style
from labelgauge.report.glossary import short, term
from labelgauge.report.palette import DISPUTED, GROUND, INK, MUTED, OUTLINES, RING, STANDARD
from labelgauge.report.photos import Backdrop, any_photo, backdrop
from labelgauge.report.plate import Box, Layer, Mark, Plate

MOST_NAMED = 40
"""Beyond so many, the names of shapes would hide them."""
MOST_SPOTS = 10
MOST_IN_LEGEND = 16
_DASHES = ("-", "--", "-.")
Legend = dict[str, Line2D | Patch]


def plate_figure(plate: Plate, view: str) -> Figure:
    apart = view in ("side-by-side", "groups")
    panels = len(plate.layers) if apart else 1
    columns = -(-panels // math.isqrt(panels))
    rows = -(-panels // columns)
    with any_photo():
        ground = backdrop(plate, longest=2400 // columns + 200)
    width = 7.0 if columns == 1 else max(7.0, 2.8 * columns)
    tall = min(max(ground.size[1] * plate.stretch / ground.size[0], 0.2), 1.5)
    notes = [*plate.notes, *ground.notes, *([] if apart else _answers(plate.layers))]
    with house_style():
        figure = Sheet(width, rows * (width / columns * tall + 0.3 * apart) + 0.65 + 0.14 * len(notes))
        figure.suptitle("\n".join([short(plate.image, 80), *notes]), x=0.01, ha="left", fontsize=9)
        legend: Legend = {}
        for n in range(panels):
            axes = _ground(figure.add_subplot(rows, columns, n + 1), plate, ground)
            legend |= (
                _one_layer(axes, plate, n, grouped=view == "groups") if apart else _VIEWS[view](axes, plate)
            )
        if entries := list(legend.items())[:MOST_IN_LEGEND]:
            names, handles = zip(*entries, strict=True)
            more = f"and {len(legend) - len(entries):,} more" if len(legend) > len(entries) else None
            shown = figure.legend(
                handles,
                names,
                loc="outside lower left",
                ncols=5 if max(map(len, names)) > 9 else 8,
                title=more,
            )
            shown.get_title().set_color(MUTED)
    return figure


def _ground(axes: Axes, plate: Plate, ground: Backdrop) -> Axes:
    width, height = ground.size
    if ground.photo:
        axes.imshow(ground.photo, extent=(0, width, height, 0))
    axes.set(xlim=(0, width), ylim=(height, 0), xticks=[], yticks=[], facecolor=GROUND, aspect=plate.stretch)
    axes.spines[:].set_visible(False)
    axes.autoscale(False)
    return axes


def _one_layer(axes: Axes, plate: Plate, n: int, *, grouped: bool) -> Legend:
    """Colours stand for classes here, or for their groups."""
    plate = plate if grouped else replace(plate, groups={})
    layer = plate.layers[n]
    axes.set_title(short(": ".join([layer.name, *([_tags(layer)] if layer.tags else [])]), 44))
    names = sorted({plate.group_of(mark.label) for mark in plate.marks})
    colours = {name: OUTLINES[index % len(OUTLINES)] for index, name in enumerate(names)}
    own = defaultdict(list)
    for mark in plate.marks:
        if mark.layer == n:
            own[plate.group_of(mark.label)].append(mark)
    for name, marks in own.items():
        _stroke(axes, marks, colours[name])
        if len(names) > len(OUTLINES) and sum(map(len, own.values())) <= MOST_NAMED:  # colours repeat
            for box in filter(None, (mark.box for mark in marks)):
                _name(axes, box, name, colours[name])
    return {short(name): Line2D([], [], color=colour, linewidth=2) for name, colour in colours.items()}


def _overlay(axes: Axes, plate: Plate, marks: Sequence[Mark] | None = None) -> Legend:
    by_layer = defaultdict(list)
    for mark in plate.marks if marks is None else marks:
        by_layer[mark.layer].append(mark)
    legend: Legend = {}
    for n, layer in enumerate(plate.layers):
        colour, dashes = (
            (STANDARD, ":") if layer.rater is None else (OUTLINES[layer.colour], _DASHES[layer.repeat % 3])
        )
        _stroke(axes, by_layer[n], colour, dashes)
        if plate.marks:
            legend[short(layer.name)] = Line2D(
                [], [], color=INK if layer.rater is None else colour, ls=dashes, lw=2
            )
    return legend


def _disagreements(axes: Axes, plate: Plate) -> Legend:
    legend = _overlay(axes, plate, [mark for mark in plate.marks if mark.disputed])
    if not any(mark.disputed for mark in plate.marks):
        legend = {}
    for spot in plate.spots[:MOST_SPOTS]:
        if spot.box:
            _frame(axes, spot.box, STANDARD, "--")
            who = f": {', '.join(spot.raters)}" if spot.raters else ""
            _name(axes, spot.box, term(spot.kind).name + who, STANDARD)
    if plate.spot_count > MOST_SPOTS:
        axes.set_xlabel(
            f"The worst {MOST_SPOTS} of {plate.spot_count:,} disagreements are framed.", loc="left"
        )
    return legend | _area(axes, plate, plate.disputed, DISPUTED, "pixels in dispute", 0.5)


def _units(axes: Axes, plate: Plate) -> Legend:
    first = [mark for mark in plate.marks if not plate.layers[mark.layer].repeat]
    legend = _overlay(
        axes, plate, first if len({layer.rater for layer in plate.layers} - {None}) > 1 else None
    )
    for unit in plate.units:
        colour = STANDARD if unit.agreed else DISPUTED
        _frame(axes, unit.box, colour, "-" if unit.agreed else "--")
        if len(plate.units) <= MOST_NAMED:
            misnamed = unit.present == unit.possible and not unit.agreed
            _name(
                axes, unit.box, "classes differ" if misnamed else f"{unit.present} of {unit.possible}", colour
            )
    return legend | {"unit in dispute": Patch(fill=False, edgecolor=DISPUTED, linestyle="--")}


def _ring(axes: Axes, plate: Plate) -> Legend:
    disputed = _area(axes, plate, plate.disputed, DISPUTED, "pixels in dispute", 0.6)
    return _area(axes, plate, plate.ring, RING, "ring", 0.45) | disputed


_VIEWS = {"overlay": _overlay, "disagreements": _disagreements, "units": _units, "ring": _ring}


def _stroke(axes: Axes, marks: Sequence[Mark], colour: str, dashes: str = "-") -> None:
    lines = [np.vstack([ring, ring[:1]]) for mark in marks for ring in mark.strokes.rings]
    lines += [line for mark in marks for line in mark.strokes.lines]
    width = 0.5 if sum(map(len, lines)) > 5000 else 1.1
    axes.add_collection(LineCollection(lines, colors="black", alpha=0.35, linewidths=width + 0.8))
    axes.add_collection(LineCollection(lines, colors=colour, linewidths=width, linestyles=dashes, zorder=2.1))
    if points := [each for mark in marks for each in mark.strokes.points]:
        x, y = np.vstack(points).T
        axes.scatter(x, y, s=22, color=colour, edgecolors="black", linewidths=0.4, zorder=3)


def _area(axes: Axes, plate: Plate, pixels: Bools | None, colour: str, name: str, opacity: float) -> Legend:
    if pixels is None or plate.size is None:
        return {}
    shades = (np.array([to_rgba(colour, 0), to_rgba(colour, opacity)]) * 255).astype(np.uint8)
    axes.imshow(
        shades[pixels.view(np.uint8)], extent=(0, plate.size[0], plate.size[1], 0), aspect=plate.stretch
    )
    return {name: Patch(color=colour, alpha=opacity)}


def _frame(axes: Axes, box: Box, colour: str, dashes: str) -> None:
    margin = axes.get_xlim()[1] / 200
    left, top, right, bottom = np.add(box, (-margin, -margin, margin, margin))
    axes.add_patch(
        Rectangle((left, top), right - left, bottom - top, fill=False, ec=colour, ls=dashes, lw=0.7)
    )


def _name(axes: Axes, box: Box, text: str, colour: str) -> None:
    chip = {"facecolor": "black", "alpha": 0.65, "pad": 1.2, "linewidth": 0}
    low = box[1] < axes.get_ylim()[0] / 25
    axes.text(
        max(box[0], 0),
        max(box[1], 0),
        short(text),
        color=colour,
        fontsize=6,
        va="top" if low else "bottom",
        bbox=chip,
        clip_on=True,
        zorder=4,
    )


def _tags(layer: Layer) -> str:
    return ", ".join(f"{question} {answer}".strip() for question, answer in layer.tags)


def _answers(layers: Sequence[Layer]) -> list[str]:
    return [short(f"{layer.name}: {_tags(layer)}", 100) for layer in layers if layer.tags]

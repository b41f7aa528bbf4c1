"""A chart, drawn by Matplotlib."""

import textwrap
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.transforms import offset_copy

from labelgauge.report.charts.model import Chart, Dots, Grid, Panel, Plot
from labelgauge.report.figures.sheet import Sheet, house_style
from labelgauge.report.glossary import tick
from labelgauge.report.palette import INK, MUTED, SERIES


def chart_figure(chart: Chart) -> Figure:
    columns = min(len(chart.panels), 2)
    rows = -(-len(chart.panels) // columns)
    widths, heights = zip(*map(_inches, chart.panels), strict=True)
    width = max(widths) * columns
    with house_style():
        figure = Sheet(width, max(heights) * rows + 0.4)
        figure.suptitle(chart.title, x=0.01, ha="left", fontsize=10, fontweight="bold")
        if chart.note:
            figure.supxlabel(
                textwrap.fill(chart.note, int(width * 16)), x=0.01, ha="left", fontsize=7, color=MUTED
            )
        for n, panel in enumerate(chart.panels, 1):
            axes = figure.add_subplot(rows, columns, n)
            axes.set_title(panel.title)
            match panel:
                case Dots():
                    _dots(axes, panel)
                case Grid():
                    _grid(axes, panel)
                case Plot():
                    _plot(axes, panel)
    return figure


def _inches(panel: Panel) -> tuple[float, float]:
    match panel:
        case Dots():
            label = max(len(row.label) for row in panel.rows) * 0.07
            return 3 + label, 1.1 + len(panel.rows) * (0.14 + 0.1 * len(panel.series))
        case Grid():
            label = max(map(len, panel.rows)) * 0.07
            return max(0.5 + label + 0.45 * len(panel.columns), 3.2), 0.9 + label + 0.32 * len(panel.rows)
        case Plot():
            return 3.8, 2.9


def _dots(axes: Axes, panel: Dots) -> None:
    places = np.arange(len(panel.rows))
    for n, name in enumerate(panel.series):
        value, low, high = np.array([row.points[n] for row in panel.rows], float).T
        y = places + (n - (len(panel.series) - 1) / 2) * 0.3
        axes.hlines(y, low, high, color=SERIES[n], linewidth=3, alpha=0.35)
        axes.plot(value, y, "osD"[n % 3], color=SERIES[n], markersize=4, label=name, clip_on=False)
    limits = np.array([row.limit for row in panel.rows], float)
    if np.isfinite(limits).any():
        axes.vlines(limits, places - 0.5, places + 0.5, color=INK, linewidth=0.8, label=panel.limit_name)
    axes.set_yticks(places, [row.label for row in panel.rows])
    axes.set_xticks(panel.axis.ticks, list(map(tick, panel.axis.ticks)))
    axes.set(xlim=(panel.axis.low, panel.axis.high), ylim=(len(places) - 0.5, -0.5))
    axes.grid(axis="x")
    axes.set_xlabel(f"{panel.measure}, with its 95% interval" if panel.has_intervals else panel.measure)
    _legend(axes)


def _grid(axes: Axes, panel: Grid) -> None:
    colours = [[to_rgb(cell.colour if cell else "white") for cell in row] for row in panel.cells]
    edges = [np.arange(len(side) + 1) - 0.5 for side in (panel.columns, panel.rows)]
    axes.pcolormesh(edges[0], edges[1], np.array(colours), edgecolors="white", linewidth=1.5)
    for y, row in enumerate(panel.cells):
        for x, cell in enumerate(row):
            if cell:
                axes.text(x, y, cell.text, ha="center", va="center", color="white" if cell.is_dark else INK)
    turned = max(map(len, panel.columns)) > 8
    axes.set_xticks(range(len(panel.columns)), panel.columns, rotation=90 * turned, color=INK)
    axes.set_yticks(range(len(panel.rows)), panel.rows)
    axes.invert_yaxis()
    axes.tick_params(labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)


def _plot(axes: Axes, panel: Plot) -> None:
    for series in panel.series:
        colour = SERIES[series.colour]
        value, low, high = np.array(series.points, float).reshape(-1, 3).T
        if series.band:
            label = series.name if series.style == "band" else None
            axes.fill_between(series.x, low, high, color=colour, alpha=0.15, linewidth=0, label=label)
        if series.style != "band":
            style = {"line": "-", "dashes": "--", "dots": "o"}[series.style]
            alpha = 0.7 if series.style == "dots" else 1
            axes.plot(
                series.x,
                value,
                style,
                color=colour,
                ms=6 if len(series.x) < 10 else 3.5,
                mew=0,
                alpha=alpha,
                label=series.name,
            )
    if panel.x_rule:
        axes.axvline(panel.x_rule[0], color=INK, linewidth=0.7, linestyle=":")
        axes.text(
            panel.x_rule[0], 0.02, f" {panel.x_rule[1]}", transform=axes.get_xaxis_transform(), color=MUTED
        )
    if panel.y_rule:
        axes.axhline(panel.y_rule[0], color=INK, linewidth=0.7, linestyle=":")
        place = axes.get_yaxis_transform()
        axes.text(1, panel.y_rule[0], panel.y_rule[1], transform=place, ha="right", va="bottom", color=MUTED)
    x, y = panel.x_axis, panel.y_axis
    axes.set_xticks(x.ticks, list(map(tick, x.ticks)))
    axes.set_yticks(y.ticks, list(map(tick, y.ticks)), color=MUTED)
    room = (x.high - x.low) * 0.02
    axes.set(
        xlim=(x.low - room, x.high + room), ylim=(y.low, y.high), xlabel=panel.x_title, ylabel=panel.y_title
    )
    axes.grid(axis="y")
    _legend(axes)


def _legend(axes: Axes) -> None:
    if axes.get_legend_handles_labels()[0]:
        below = offset_copy(axes.transAxes, cast(Figure, axes.figure), y=-24, units="points")
        axes.legend(
            loc="upper left",
            bbox_to_anchor=(0, 0),
            bbox_transform=below,
            ncols=3,
            borderpad=0,
            columnspacing=1,
        )

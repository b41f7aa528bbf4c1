"""Pictures of a result: the report, charts, and single images."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from labelgauge.api.analyses import PIXELS, choose_analyses, count_together
from labelgauge.api.batches import compared_images
from labelgauge.api.check import check_study, with_study
from labelgauge.api.measure import measure
from labelgauge.api.plates import plate_maker
from labelgauge.api.queue import disagreements_of, plate_in, queue_of
from labelgauge.api.request import Request
from labelgauge.api.result import Result, load
from labelgauge.api.run import Run
from labelgauge.errors import InputError, listed
from labelgauge.files import write_file
from labelgauge.options.declare import refuse_unknown
from labelgauge.options.views import VIEWS
from labelgauge.report.charts import CHARTS, charts_of
from labelgauge.report.plate import Plate
from labelgauge.result.measurement import Measurement
from labelgauge.result.store import RESULTS_FILE
from labelgauge.study import Study
from labelgauge.workers import Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")
_NO_LABELS = "A saved result holds no labels, so it has charts only. To draw an image, name the sources."


def render_report(result: Result) -> bytes:
    from labelgauge.report.page import render

    return render(result, result.verdict, result.findings, queue_of(result, result.run))


def draw(result: Result, what: str, *, view: str | None = None) -> "Figure":
    """A chart, or an image in one of the views. Where they have the same name, a view makes it the image."""
    if view is None and (what in CHARTS or result.run is None):
        return _chart(result, what)
    if result.run is None:
        raise InputError(_NO_LABELS)
    image = _find(result.run.study, what, hint="" if view else f" The charts are: {', '.join(CHARTS)}.")
    return _picture(plate_in(result, result.run, image, disagreements_of(result))(), view or VIEWS[0])


def show(
    sources: list[str],
    output: Path,
    *,
    image: str | None,
    chart: str | None,
    view: str | None,
    progress: Progress | None = None,
    **options: Any,
) -> None:
    """What the command does: draw one image or one chart, from sources or a saved result, into a file."""
    if (image is None) == (chart is None) or (chart and view):
        raise InputError(
            f"Give either --image NAME, with a --view if you like, or --chart NAME: {', '.join(CHARTS)}."
        )
    if output.suffix.lower() not in SUFFIXES:
        raise InputError(f"-o {output} must end in one of {', '.join(SUFFIXES)}, which decides its format.")
    refuse_unknown(filter(None, [chart]), CHARTS, what="chart")
    refuse_unknown(filter(None, [view]), VIEWS, what="view")
    if _is_saved(sources):
        if chart is None:
            raise InputError(_NO_LABELS)
        return _write(output, _chart(load(sources[0]), chart), sources)
    request = Request.of(sources, options, progress)

    def work(study: Study) -> None:
        if image is None:
            figure = _chart(check_study(request, study), str(chart))
        else:
            run = request.start(study)
            figure = _picture(_plate_alone(run, _find(study, image), view or VIEWS[0]), view or VIEWS[0])
        _write(output, figure, request.files(study))

    return with_study(request, work)


def _is_saved(sources: list[str]) -> bool:
    path = Path(sources[0])
    return len(sources) == 1 and (path.name == RESULTS_FILE or os.path.isfile(path / RESULTS_FILE))  # noqa: PTH113


def _write(output: Path, figure: "Figure", inputs: Iterable[str]) -> None:
    from labelgauge.report.figures.sheet import MARKER, encode

    write_file(output, encode(figure, output.suffix[1:].lower()), marker=MARKER.encode(), inputs=inputs)


def _chart(measurement: Measurement, name: str) -> "Figure":
    from labelgauge.report.figures.charts import chart_figure

    if name not in CHARTS or not (chart := CHARTS[name](measurement)).panels:
        raise InputError(
            f"This result has no chart {name!r}. Choose from: {', '.join(charts_of(measurement))}."
        )
    return chart_figure(chart)


def _picture(plate: Plate, view: str) -> "Figure":
    from labelgauge.report.figures.plates import plate_figure

    refuse_unknown([view], VIEWS, what="view")
    lacking = {
        "ring": plate.ring is None and "a ring needs masks or polygons from two labellings",
        "units": not plate.units and "units need objects, and two labellings",
        "groups": not plate.groups and "name a file of class groups with --groups",
    }
    if reason := lacking.get(view):
        views = ", ".join(each for each in VIEWS if not lacking.get(each))
        raise InputError(f"Image {plate.image!r} has no {view} to show: {reason}. Its views are: {views}.")
    return plate_figure(plate, view)


def _find(study: Study, name: str, *, hint: str = "") -> int:
    """An image by its name or its file's, in any letter case."""
    import difflib

    from labelgauge.formats.photos import find_by_name

    names = study.images.tolist()
    if name in names:
        return int(names.index(name))
    if len(found := np.flatnonzero(find_by_name(names, [name]) == 0)) == 1:
        return int(found[0])
    close = difflib.get_close_matches(name, names[:10_000], 1)
    guess = f" Did you mean {close[0]!r}?" if close else ""
    raise InputError(f"There is no image {name!r}.{guess} The study has {listed(names, most=8)}.{hint}")


def _plate_alone(run: Run, image: int, view: str) -> Plate:
    """Other images are measured only for the ring, whose radius the whole study settles."""
    analyses = choose_analyses(run)
    one = replace(run, study=run.study.select(np.array([image])))
    if view == "disagreements" and len(compared_images(one.study)):
        measurement = measure(one, count_together(one, analyses))
        return plate_in(measurement, one, 0, disagreements_of(measurement))()
    ring = run.settings.measuring.ring
    radii: Mapping[str, int] = dict.fromkeys(run.study.classes, ring) if isinstance(ring, int) else {}
    if view == "ring" and ring == "adaptive" and PIXELS in analyses:
        radii = PIXELS.summarise(run.count(PIXELS.counter(run), PIXELS.cost), run).settled.get(
            "ring_radius", {}
        )
    return plate_maker(one, 0, analyses=[each.name for each in analyses], radii=radii, disagreements=None)()

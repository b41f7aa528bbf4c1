"""The images that the report has room for."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from labelgauge.api.costs import pixel_cost
from labelgauge.api.plates import plate_maker
from labelgauge.api.run import Run
from labelgauge.errors import listed
from labelgauge.report.charts.rows import having
from labelgauge.report.plate import Plate, Queue
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table

MOST_IMAGES = 48
OPEN_FIRST = 5
"""The queue begins with the images that the terminal names. The rest follow their worst disagreement."""
WORST_OF_EACH = 2
"""Images of each kind of disagreement, and of each rater, that get a place whatever their rank."""


def queue_of(measurement: Measurement, run: Run | None) -> Queue:
    table = disagreements_of(measurement)
    if not table:
        return Queue((), 0, None)
    images = len(set(table["image"].tolist()))
    if run is None:
        return Queue((), images, table)
    names = _chosen(table, measurement.tables.get("worst_images"))
    own, number = having(table, "image", set(names).__contains__), run.study.images.tolist().index
    chosen = list(map(number, names))
    seconds = 0.01 * len(chosen)
    if run.study.has_masks:
        seconds += 3 * float(pixel_cost(run.study).seconds[chosen].sum())
    return Queue(
        [plate_in(measurement, run, image, own) for image in chosen], images, table, run.workers.jobs, seconds
    )


def plate_in(
    measurement: Measurement, run: Run, image: int, disagreements: Table | None
) -> Callable[[], Plate]:
    """What draws an image as a measurement saw it."""
    overview = measurement.overview
    own = disagreements.where(image=run.study.images[image]) if disagreements else None
    radii = overview.settled.get("ring_radius") or {}
    return plate_maker(run, image, analyses=overview.analyses, radii=radii, disagreements=own)


def disagreements_of(measurement: Measurement) -> Table | None:
    """Those on shapes and pixels, and after them those on whole images."""
    table, answers = (measurement.tables.get(name) for name in ("disagreements", "rating_disagreements"))
    if not answers or (table and "ratings" in table["analysis"]):
        return table
    first = len(table or ()) + 1
    columns = {
        "rank": np.arange(first, first + len(answers)),
        "image": answers["image"],
        "kind": "wrong_class",
        "raters": (),
        "class": answers["class"],
        **dict.fromkeys("xywh", np.nan),
        "detail": [listed(dict.fromkeys(each), most=8) for each in answers["answers"]],
    }
    return Table.concat([table, Table(columns)] if table else [Table(columns)])


def _chosen(table: Table, worst: Table | None) -> list[str]:
    """The worst images in order, with room kept so that every filter finds something."""
    by_rank = dict.fromkeys(table["image"].tolist())
    first = [name for name in (worst["image"][:OPEN_FIRST] if worst else ()) if name in by_rank]
    ranked = list(dict.fromkeys(first) | by_rank)
    seen, kept = Counter[tuple[str, str]](), dict[str, None]()
    for column in ("kind", "raters"):
        for image, value in dict.fromkeys(zip(table["image"].tolist(), table[column].tolist(), strict=True)):
            for key in [(column, each) for each in (value if column == "raters" else [value])]:
                seen[key] += 1
                if seen[key] <= WORST_OF_EACH and len(kept) < MOST_IMAGES // 2:
                    kept[image] = None
    chosen = set(list({**kept, **dict.fromkeys(ranked[:MOST_IMAGES])})[:MOST_IMAGES])
    return [name for name in ranked if name in chosen]

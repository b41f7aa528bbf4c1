"""The images that the report has room for."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from labelgauge.api.plates import plate_of
from labelgauge.api.run import Run
from labelgauge.report.plate import Plate, Queue
from labelgauge.result.measurement import Measurement
from labelgauge.table import Table

MOST_IMAGES = 48
WORST_OF_EACH = 2
"""Images of each kind of disagreement, and of each rater, that get a place whatever their rank."""
MOST_PIXELS = 1_500_000_000
"""Of the masks that are read again to be drawn."""
FEWEST_IMAGES = 4


def queue_of(measurement: Measurement, run: Run | None) -> Queue:
    table = measurement.tables["disagreements"] if "disagreements" in measurement.tables else None
    if not table:
        return Queue(iter(()), 0, None)
    names = _chosen(table)
    plates = iter(()) if run is None else _plates(measurement, run, table, names)
    return Queue(plates, len(set(table["image"].tolist())), table)


def _chosen(table: Table) -> list[str]:
    """The worst images in order, with room kept so that every filter finds something."""
    ranked = list(dict.fromkeys(table["image"].tolist()))
    seen, kept = Counter[tuple[str, str]](), dict[str, None]()
    for column in ("kind", "raters"):
        for image, value in dict.fromkeys(zip(table["image"].tolist(), table[column].tolist(), strict=True)):
            for key in [(column, each) for each in (value if column == "raters" else [value])]:
                seen[key] += 1
                if seen[key] <= WORST_OF_EACH and len(kept) < MOST_IMAGES // 2:
                    kept[image] = None
    chosen = set(list({**kept, **dict.fromkeys(ranked[:MOST_IMAGES])})[:MOST_IMAGES])
    return [name for name in ranked if name in chosen]


def _plates(measurement: Measurement, run: Run, table: Table, names: list[str]) -> Iterator[Plate]:
    overview, pixels = measurement.overview, 0.0
    number = {name: n for n, name in enumerate(run.study.images.tolist())}
    wanted = set(names)
    table = table.take(np.fromiter((name in wanted for name in table["image"].tolist()), bool, len(table)))
    for n, name in enumerate(names):
        if pixels > MOST_PIXELS and n >= FEWEST_IMAGES:
            return
        plate = plate_of(
            run,
            number[name],
            analyses=overview.analyses,
            radii=overview.settled.get("ring_radius") or {},
            disagreements=table.where(image=name),
        )
        if plate.size and run.study.has_masks:
            pixels += plate.size[0] * plate.size[1] * plate.slices * len(plate.layers)
        yield plate

"""The images to open first, from the counts that a check has anyway."""

from collections.abc import Mapping

import numpy as np

from labelgauge.arrays import Array, ratio, sums
from labelgauge.result.counts import Counts
from labelgauge.table import Table

MOST_IMAGES = 100


def worst_images(objects: Counts, tables: Mapping[str, Table], images: Array) -> Table:
    """The images with most objects in dispute, per labelling; then where masks or answers agree least."""
    disputed, judged = np.zeros((2, len(images)))
    if (scenes := objects.get("scenes")) is not None:
        pairs = scenes["raters"] * (scenes["raters"] - 1)
        disputed += sums(scenes["image"], (scenes["either"] - scenes["same_class"]) / pairs, len(images))
        judged += sums(scenes["image"], scenes["either"] / pairs, len(images))
    if (scores := objects.get("scores")) is not None:
        scores = scores.take(np.flatnonzero(scores["standard"]))
        raters = np.bincount(scores["image"])[scores["image"]]
        disputed += sums(scores["image"], (scores["judged"] - scores["agreed"]) / raters, len(images))
        judged += sums(scores["image"], scores["judged"] / raters, len(images))
    share = ratio(disputed, judged)
    urgency = np.nan_to_num(disputed * share).round(9)  # many objects, and a large share of them
    order = np.argsort(-urgency, kind="stable")[: min(np.count_nonzero(urgency), MOST_IMAGES)]
    found = {name: (1 - share[n], "objects") for n, name in zip(order.tolist(), images[order], strict=True)}
    for row in tables["difficulty"].take(slice(MOST_IMAGES)) if "difficulty" in tables else ():
        if row["difficulty"] > 1e-9:
            found.setdefault(row["image"], (1 - row["difficulty"], "pixels"))
    if not found and (answers := tables.get("rating_disagreements")):
        for row in answers.take(slice(MOST_IMAGES)):
            found.setdefault(row["image"], (row["agreement"], "ratings"))
    rows = [{"image": name, "agreement": own[0], "analysis": own[1]} for name, own in found.items()]
    return Table.from_rows(rows[:MOST_IMAGES], ("image", "agreement", "analysis"))

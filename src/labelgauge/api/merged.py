"""What `merge` returns."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import msgspec
import numpy as np

from labelgauge.api.printable import Printable
from labelgauge.consensus.words import doubts, skill_lines
from labelgauge.errors import counted, listed
from labelgauge.files import write_folder
from labelgauge.formats.writers import write_labelling
from labelgauge.formats.writers.export import Extras, File
from labelgauge.options.merging import MergeOptions
from labelgauge.report.csv_file import to_csv
from labelgauge.result.measurement import Tables
from labelgauge.result.store import SCHEMA
from labelgauge.study import Study
from labelgauge.table import Table
from labelgauge.version import __version__
from labelgauge.workers import Workers

REVIEW_FILE = "merge_review.csv"
RATINGS_FILE = "ratings.csv"
MASKS_AT_ONCE = 8


@dataclass(frozen=True, eq=False, repr=False)
class Merged(Printable):
    """One agreed set of labels, and what a person must still decide. It prints as the command's screen."""

    raters: tuple[str, ...]
    options: MergeOptions
    format: str
    """What `save` writes."""
    tables: Tables
    """`review` and `images`; and `objects`, `answers` or STAPLE's `raters`, where there are any."""
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    labels: Study
    extras: Extras
    colours: dict[int, int]
    workers: Workers
    inputs: Callable[[], Iterable[str]]
    losses: set[str] = field(default_factory=set)
    """What the format could not hold, once it has been written."""

    @property
    def review(self) -> Table:
        """Every tie, and all that was left out."""
        return self.tables["review"]

    @property
    def totals(self) -> dict[str, int]:
        """The number of images, and of the objects, answers or pixels in them."""
        images = self.tables["images"]
        sums = {name: int(images[name].sum()) for name in images.columns if name not in ("image", "voters")}
        alone = int(np.count_nonzero(images["voters"] == 1))
        return {"images": len(images), "images_with_one_rater": alone, **sums, "to_review": len(self.review)}

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the labels, and beside them a merge_*.csv file per table: all of them, or none."""
        write_folder(folder, self.files(), inputs=self.inputs(), command="merge")

    def files(self) -> Iterator[File]:
        """The name and content of each file that `save` writes."""
        if self.format == "csv":
            answers = self.tables["answers"]
            names = ("image", "question", "label") if any(answers["question"]) else ("image", "label")
            yield RATINGS_FILE, to_csv(Table({name: answers[name] for name in names}))
        elif self.format == "masks":
            yield from self._masks()
        else:
            yield from write_labelling(self.labels, 0, self.format, extras=self.extras, notes=self.losses)
        for name in self.tables:
            yield f"merge_{name}.csv", to_csv(self.tables[name])

    def to_json(self) -> str:
        """What `--json` prints."""
        fields = {
            "schema": SCHEMA,
            "version": __version__,
            "raters": self.raters,
            "options": self.options,
            "format": self.format,
            "totals": self.totals,
            "review": Counter(self.review["reason"].tolist()),
            "skills": list(self.tables.get("raters", ())),
            "notes": [*self.notes, *sorted(self.losses)],
            "warnings": self.warnings,
        }
        return msgspec.json.encode(fields).decode()

    def _masks(self) -> Iterator[File]:
        """Compressing takes longer than merging, so the workers do that too."""
        images, written = self.labels.coverage.image, set[str]()
        starts = range(0, len(images), MASKS_AT_ONCE)
        batches = (self.labels.select(images[start : start + MASKS_AT_ONCE]) for start in starts)
        for files, losses in self.workers.map(
            partial(_write_masks, colours=self.colours),
            batches,
            count=len(starts),
            doing="Writing masks",
            seconds=len(images) * 3e-3,
            portable=True,
        ):
            self.losses.update(losses)
            yield from (file for file in files if file[0] not in written)  # each batch lists the classes
            written.update(name for name, _ in files)

    def _lines(self) -> Iterator[tuple[str, str]]:
        totals, how = self.totals, "STAPLE" if self.options.method == "staple" else "vote"
        raters, images = listed(self.raters, most=5), counted(totals["images"], "image")
        yield f"Merged the labels of {raters} on {images}, by {how}.", "bold"
        kept = [
            counted(totals[f"{noun}s"], noun)
            for noun in ("object", "pixel", "answer")
            if f"{noun}s" in totals
        ]
        yield f"Agreed: {listed(kept)}.", "green"
        yield ("For a person to decide:", "yellow") if len(self.review) else ("Nothing is undecided.", "")
        yield from ((f"  {line}", "") for line in doubts(self.review))
        if "raters" in self.tables:
            yield from skill_lines(self.tables["raters"].where({"class": None}))
        yield from ((note, "dim") for note in (*self.notes, *sorted(self.losses)))
        yield from ((f"Warning: {warning}", "yellow") for warning in self.warnings)

    def __rich__(self) -> Any:
        from rich.console import Group
        from rich.text import Text

        from labelgauge.report.console import harmless

        return Group(*(Text(harmless(line), style) for line, style in self._lines()))


def _write_masks(labels: Study, colours: dict[int, int]) -> tuple[list[File], set[str]]:
    losses: set[str] = set()
    return list(write_labelling(labels, 0, "masks", notes=losses, colours=colours)), losses

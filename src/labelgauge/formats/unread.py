"""Shapes whose geometry stays in their files, as a mask's pixels do.

On a cluster, a first reading sends back what settles the study: the names of images and raters, and each
shape's class. The worker that counts a batch then reads the batch's files itself.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from labelgauge.arrays import Array, Ints, numbered, objects
from labelgauge.errors import InputError
from labelgauge.formats.contract import Labels, Table
from labelgauge.formats.files import File
from labelgauge.formats.frames import Frames, framed
from labelgauge.formats.shapes import Form, gather_shapes, join_tables
from labelgauge.study import Shapes


class Rereading(Struct, eq=False):
    """Reads a file's shapes again, wherever it is called."""

    read: Callable[[File], Labels]
    file: File
    token: bytes
    """Tells one reading of a study from another."""

    def __call__(self) -> Table:
        if (table := _exports(self.token).get(self.file)) is not None:
            return table
        if self.file.has_changed():
            raise InputError(f"{self.file} changed during the check. Run it again.")
        return self.keep(self.read(self.file))

    def keep(self, labels: Labels) -> Table:
        table = gather_shapes([labels])
        if len(labels.pages) > 1:
            _exports(self.token)[self.file] = table
        return table


@lru_cache(maxsize=2)
def _exports(token: bytes) -> dict[File, Table]:
    """A file of many images is in many batches, so each process parses it once and keeps it."""
    return {}


def without_geometry(labels: Labels, reread: Rereading) -> Labels:
    table = reread.keep(labels)
    nothing = _nothing(len(table.id))
    return replace(
        labels,
        pages=[replace(page, shapes=()) for page in labels.pages],
        table=replace(table, box=nothing, outline=nothing, layer=nothing),
        reread=reread,
    )


def all_alike(files: list[Labels]) -> list[Labels]:
    """Beside shapes that are in no file, those of the files are fetched."""
    if not any(each.reread for each in files) or all(each.reread or not each.has_shapes for each in files):
        return files
    return [
        replace(each, table=replace(each.reread(), names=each.table.names), reread=None)
        if each.reread and each.table
        else each
        for each in files
    ]


@dataclass(frozen=True, eq=False)
class UnreadShapes(Shapes):
    """`box`, `outline` and `layer` have rows without content, so that any use before `read` fails."""

    form: Array
    page: Array
    """The file's Rereading, and the page's row of Frames."""
    row: Ints
    """In the file's table."""

    @classmethod
    def of(
        cls, files: Sequence[Labels], table: Table, rows: Ints, frames: Frames, *keys: Ints
    ) -> "UnreadShapes":
        """Some rows of the files' table. `keys` are their image, labelling and label."""
        assert table.form is not None
        rereads = [each.reread for each in files for _ in each.pages]
        pages = objects(list(zip(rereads, frames.rows(), strict=True)))
        row = np.concatenate([np.arange(len(each.table.id)) for each in files if each.table])
        (image, labelling, label), nothing = keys, _nothing(len(rows))
        more = table.id[rows], table.form[rows], pages[table.page[rows]], row[rows]
        return cls(image, labelling, label, nothing, nothing, nothing, *more)

    @property
    def any_outline(self) -> bool:
        return bool(Form.OUTLINED.of(self.form).any())

    @property
    def any_region(self) -> bool:
        return bool(Form.REGION.of(self.form).any())

    def read(self) -> Shapes:
        if not len(self):
            return Shapes.empty()
        _, page = numbered(map(id, self.page))
        rereads, rows = zip(*self.page[np.unique(page, return_index=True)[1]], strict=True)
        frames = Frames.of_rows(rows)
        files, file = numbered(rereads)
        order = np.argsort(file[page], kind="stable")
        parts = np.split(order, np.cumsum(np.bincount(file[page]))[:-1])
        table = join_tables(
            [_some(reread(), self.row[own], page[own]) for reread, own in zip(files, parts, strict=True)]
        )
        return Shapes(
            self.image, self.labelling, self.label, *framed(table, np.argsort(order), frames), self.id
        )


def _some(table: Table, rows: Ints, page: Ints) -> Table:
    columns = ("label", "box", "outline", "layer", "id", "form")
    return replace(table, page=page, **{name: getattr(table, name)[rows] for name in columns})


def _nothing(rows: int) -> Array:
    return np.zeros((rows, 0))

"""Put the NIfTI volumes of each image on one grid."""

from collections import defaultdict
from typing import Any

from labelgauge.arrays import Array
from labelgauge.errors import InputError
from labelgauge.formats.context import Context
from labelgauge.formats.files import File
from labelgauge.formats.masks.nifti import STRAIGHT, Turn, read_grid
from labelgauge.formats.pages import Pages


def align_volumes(origins: Array, pages: Pages, context: Context) -> dict[int, Turn]:
    """How to turn each NIfTI page onto the grid of its image's first labelling."""
    rows = [row for row, origin in enumerate(origins) if isinstance(origin, File) and origin.suffix == ".nii"]
    by_image = defaultdict(list)
    for row in sorted(rows, key=pages.labelling.__getitem__):
        by_image[pages.image[row]].append(row)
    pairs = [(row, own[0]) for own in by_image.values() for row in own[1:]]
    turns = find_turns([(origins[row], origins[first]) for row, first in pairs], context)
    return {row: turn for (row, _), turn in zip(pairs, turns, strict=True) if turn}


def find_turns(pairs: list[tuple[File, File]], context: Context) -> list[Turn | None]:
    files = list(dict.fromkeys(file for pair in pairs for file in pair))
    grids: dict[File, Any] = dict(
        zip(files, context.map(read_grid, files, doing="Reading grids"), strict=True)
    )
    context.bad |= {str(file): str(grid) for file, grid in grids.items() if isinstance(grid, InputError)}
    context.refuse_bad_files()
    turns = []
    for file, reference in pairs:
        if (turn := grids[file].turn_onto(grids[reference])) is None:
            raise InputError(
                f"{file} has {grids[file]}, but {reference} has {grids[reference]}. "
                "Flips and swapped axes are "
                "undone, but nothing is resampled: save both on the grid of the scan."
            )
        turns.append(None if turn == STRAIGHT else turn)
    if any(turns):
        context.notes.append("Volumes with flipped or swapped axes were turned onto one grid.")
    return turns

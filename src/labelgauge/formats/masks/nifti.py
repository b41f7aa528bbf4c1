"""NIfTI volumes, and whether two lie on the same grid."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from labelgauge.arrays import Floats
from labelgauge.errors import InputError, import_extra
from labelgauge.formats.files import File
from labelgauge.formats.limits import check_pixels
from labelgauge.formats.masks.values import Raster, raster_of

Turn = tuple[tuple[int, bool], ...]
"""For each axis x, y, z of another grid: which of a volume's own runs along it, and whether backwards."""

STRAIGHT: Turn = ((0, False), (1, False), (2, False))
TOLERANCE_VOXELS = 0.05
_MILLIMETRES = {"meter": 1000.0, "micron": 0.001}


@dataclass(frozen=True, eq=False)
class Grid:
    shape: tuple[int, ...]
    """Along x, y and z."""
    affine: Floats
    """From voxels to millimetres."""

    @property
    def spacing(self) -> Floats:
        spacing: Floats = np.linalg.norm(self.affine[:3, :3], axis=0)
        return spacing

    def __str__(self) -> str:
        spacing = " × ".join(f"{each:.4g}" for each in self.spacing)
        origin = ", ".join(f"{each:.5g}" for each in self.affine[:3, 3])
        return f"{' × '.join(map(str, self.shape))} voxels of {spacing} mm from ({origin})"

    def turn_onto(self, other: "Grid") -> Turn | None:
        """The flips and swaps of axes that put these voxels on another grid's; None if none do."""
        own = np.linalg.solve(self.affine, other.affine)[:3]
        axes = np.abs(own[:, :3]).argmax(axis=0).tolist()
        if sorted(axes) != [0, 1, 2] or tuple(self.shape[axis] for axis in axes) != other.shape:
            return None
        turn = tuple((axis, bool(own[axis, n] < 0)) for n, axis in enumerate(axes))
        exact = np.zeros((3, 4))
        for n, (axis, backwards) in enumerate(turn):
            exact[axis, [n, 3]] = (-1, self.shape[axis] - 1) if backwards else (1, 0)
        return turn if (np.abs(own - exact) @ (*other.shape, 1)).max() <= TOLERANCE_VOXELS else None


@contextmanager
def _opened(file: File) -> Iterator[tuple[Any, Grid]]:
    nibabel = import_extra("nibabel", extra="volumes", needed_for="Reading NIfTI")
    try:
        if file.member:
            data = file.read()
            image = (nibabel.Nifti2Image if data[4:7] == b"n+2" else nibabel.Nifti1Image).from_bytes(data)
        else:
            image = nibabel.load(file.location, mmap=False)
        shape = (*map(int, image.shape), 1, 1)
        if max(shape[3:]) > 1:
            raise InputError(
                f"it has {len(image.shape)} dimensions, {image.shape}. Save one volume of labels per file"
            )
        check_pixels(shape[2::-1])
        affine = np.array(image.affine, np.float64)
        affine[:3] *= _MILLIMETRES.get(image.header.get_xyzt_units()[0], 1)
        if not (np.isfinite(affine).all() and np.linalg.det(affine)):
            raise InputError("its header does not say where its voxels lie")
        yield image, Grid(shape[:3], affine)
    except InputError:
        raise
    except Exception as error:  # nibabel raises many kinds
        raise InputError(f"it is not a whole NIfTI file ({' '.join(str(error).split())})") from None


def read_grid(file: File) -> Grid:
    with _opened(file) as (_, grid):
        return grid


def read_volume(file: File, turn: Turn | None) -> Raster:
    """The voxels along z, y and x. A single slice is an image."""
    with _opened(file) as (image, grid):
        stored = image.dataobj
        if (stored.slope, stored.inter) == (1, 0):  # nibabel would copy the unpacked bytes twice more
            stored = np.ndarray(stored.shape, stored.dtype, file.read(), stored.offset, order="F")
        voxels = np.asarray(stored).reshape(grid.shape, order="F")
    axes = [axis for axis, _ in turn or STRAIGHT]
    flips = tuple(slice(None, None, -1 if backwards else 1) for _, backwards in turn or STRAIGHT)
    raster = raster_of(voxels.transpose(axes)[flips].T, channels_last=False)
    spacing = tuple(grid.spacing[axes[::-1]].tolist())[-raster.pixels.ndim :]
    return replace(raster, pixels=np.ascontiguousarray(raster.pixels), spacing=spacing)

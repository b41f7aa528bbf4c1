from dataclasses import dataclass, replace

import nibabel
import numpy as np
from scipy import ndimage

from labelgauge.arrays import objects
from labelgauge.geometry.bitmap import split_values
from labelgauge.study import Drawing, Tags
from tests.ratings.builders import rated


def blobs(shape, image, hand, *, noise=0.25):
    """A simulated mask. Those of one `image` are alike, and each `hand` errs in its own way."""
    truth, error = (
        ndimage.gaussian_filter(np.random.default_rng(seed).standard_normal(shape), 4)
        for seed in ([image], [image, hand, 1])
    )
    return (truth + noise * error > truth.std() / 2).astype(np.uint8)


@dataclass
class Values:
    values: np.ndarray
    spacing: tuple | None

    def load(self):
        bitmaps = split_values(self.values)
        void = bitmaps.pop(-1, None)
        return Drawing(self.values.shape, {n - 1: each for n, each in bitmaps.items()}, void, self.spacing)


def mask_study(masks, *, spacing=None):
    """A study from {"A" or "A@2" or "standard": [an array or None for each image]}. -1 is void."""
    study = rated({name: [None if mask is None else 1 for mask in own] for name, own in masks.items()})
    arrays = [mask for image in zip(*masks.values(), strict=True) for mask in image if mask is not None]
    return replace(
        study,
        classes=tuple(str(n + 1) for n in range(max(int(mask.max()) for mask in arrays))),
        coverage=replace(study.coverage, mask=objects([Values(mask, spacing) for mask in arrays])),
        tags=Tags.empty(),
    )


AFFINE = np.array([[-0.5, 0, 0, 90], [0, 0.5, 0, -120], [0, 0, 1.5, 33], [0, 0, 0, 1]])


def save_nifti(path, volume, turn=None):
    """Save voxels along z, y and x on the AFFINE grid, stored in another orientation if `turn` is given."""
    image = nibabel.Nifti1Image(volume.T, AFFINE)
    nibabel.save(image if turn is None else image.as_reoriented(np.array(turn)), path)


def numbered_cubes(corners):
    volume = np.zeros((14, 40, 70), np.uint8)
    for number, corner in enumerate(corners, 1):
        volume[tuple(slice(start, start + 6) for start in corner)] = number
    return volume

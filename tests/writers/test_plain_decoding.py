"""The written files, opened by other libraries than our own readers."""

import base64
import gzip
import io
import json

import nibabel
import numpy as np
import pytest
from PIL import Image, ImageSequence

from labelgauge.formats.writers import write_labelling
from labelgauge.study import BACKGROUND, VOID
from tests.writers.test_round_trips import CLASSES, SHAPE, study_of_mask


def random_labels(shape, classes=2):
    return np.random.default_rng(0).integers(VOID, classes, shape)


@pytest.mark.parametrize(("classes", "void"), [(2, 255), (254, 255), (255, 65535)])
def test_a_png_holds_class_numbers(classes, void):
    labels, names = random_labels(SHAPE, classes), tuple(f"c{n:03}" for n in range(classes))
    files = dict(write_labelling(study_of_mask(labels, classes=names), 0, "masks"))
    assert files["class_names.txt"].decode().split() == ["_background_", *names]
    assert np.array_equal(
        Image.open(io.BytesIO(files["plant_1.png"])), np.where(labels == VOID, void, labels + 1)
    )
    assert not np.any(Image.open(io.BytesIO(files["plant_2.png"])))


def test_a_volume_is_a_tiff_or_with_spacing_a_nifti():
    labels = random_labels((4, *SHAPE))
    expected = np.where(labels == VOID, 255, labels + 1)
    tiff = dict(write_labelling(study_of_mask(labels), 0, "masks"))["plant_1.tif"]
    assert np.array_equal(
        [np.array(page) for page in ImageSequence.Iterator(Image.open(io.BytesIO(tiff)))], expected
    )
    nifti = dict(write_labelling(study_of_mask(labels, spacing=(2.5, 0.5, 0.75)), 0, "masks"))[
        "plant_1.nii.gz"
    ]
    volume = nibabel.Nifti1Image.from_bytes(gzip.decompress(nifti))
    assert np.array_equal(volume.get_fdata().T, expected)
    assert volume.header.get_zooms() == (0.75, 0.5, 2.5)


def test_labelme_masks_paste_back_between_inclusive_corners():
    labels = np.pad(random_labels((20, 70)), ((7, 33), (67, 13)), constant_values=BACKGROUND)
    document = json.loads(dict(write_labelling(study_of_mask(labels), 0, "labelme"))["plant_1.json"])
    pasted = np.full((document["imageHeight"], document["imageWidth"]), BACKGROUND)
    for shape in document["shapes"]:
        (left, top), (right, bottom) = shape["points"]
        patch = np.array(Image.open(io.BytesIO(base64.b64decode(shape["mask"])))) == 1
        label = VOID if shape["label"] == "__ignore__" else CLASSES.index(shape["label"])
        pasted[top : bottom + 1, left : right + 1][patch] = label
    assert np.array_equal(pasted, labels)

import numpy as np
import pytest
from PIL import Image

from labelgauge.report.photos import backdrop
from labelgauge.report.plate import Plate
from tests.report.studies import encoded


def ground(data, size=None, longest=100):
    return backdrop(Plate("x", size, (), photo=lambda: data), longest=longest)


def sideways():
    """Stored 40 × 20 with its left half white, which belongs on top."""
    pixels = np.zeros((20, 40), np.uint8)
    pixels[:, :20] = 255
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(pixels, "jpeg", exif=exif)


@pytest.mark.parametrize("size", [None, (20, 40)])
def test_a_photo_is_turned_upright_and_loses_its_metadata(size):
    photo, found, _ = ground(sideways(), size)
    assert found == photo.size == (20, 40)
    assert photo.getpixel((15, 5))[0] > 200 > 50 > photo.getpixel((5, 35))[0]
    assert not photo.info


def test_a_photo_stays_as_stored_if_the_labels_were_drawn_on_it_so():
    assert ground(sideways(), (40, 20)).photo.size == (40, 20)


@pytest.mark.parametrize(("dtype", "kind"), [(np.uint16, "png"), (np.uint16, "tiff"), (np.float32, "tiff")])
def test_deep_greys_are_spread_from_black_to_white(dtype, kind):
    ramp = np.tile(np.linspace(1000, 4000, 50), (10, 1)).astype(dtype)
    row = np.asarray(ground(encoded(ramp, kind)).photo)[0, :, 0]
    assert row.tolist() == pytest.approx(np.linspace(0, 255, 50), abs=1.5)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "CMYK"])
def test_every_mode_becomes_colour(mode):
    photo = ground(encoded(Image.new("RGB", (8, 6), "white").convert(mode), "tiff")).photo
    assert photo.getpixel((0, 0)) == (255, 255, 255)


def test_a_volume_gets_the_page_of_its_slice():
    first, *rest = (Image.new("L", (8, 6), grey) for grey in (10, 20, 30))
    stack = encoded(first, "tiff", save_all=True, append_images=rest)
    photos = [backdrop(Plate("x", (8, 6), (), photo=lambda: stack, depth=n), longest=9).photo for n in (2, 3)]
    assert photos[0].getpixel((0, 0)) == (30, 30, 30)
    assert photos[1] is None


def test_a_large_photo_shrinks_but_keeps_its_coordinates():
    photo, size, _ = ground(encoded(np.zeros((600, 900), np.uint8), "jpeg"), longest=90)
    assert (photo.size, size) == ((90, 60), (900, 600))


@pytest.mark.parametrize("data", [b"", b"no photo", encoded(np.eye(80, dtype=np.uint8))[:60]])
def test_a_photo_that_cannot_be_read_gives_the_plain_ground(data):
    assert ground(data, (8, 6)) == (None, (8, 6), ("The photo could not be read, so the ground is plain.",))


def test_a_photo_of_other_proportions_is_not_stretched_to_fit():
    photo, _, (note,) = ground(encoded(np.zeros((10, 10), np.uint8)), (80, 60))
    assert photo is None
    assert "10 × 10 but the labels are for 80 × 60" in note

"""PNG files give the pixels that Pillow alone gives."""

import io

import numpy as np
import pytest
from PIL import Image

from labelgauge.errors import InputError
from labelgauge.formats.masks.decode import decode_patch
from labelgauge.formats.masks.png import Png
from tests.formats.pngs import NOISE, png_of, unfiltered


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "I;16"])
@pytest.mark.parametrize("level", [0, 9])
def test_every_mode(mode, level):
    Image.fromarray(NOISE).convert(mode).save(file := io.BytesIO(), "PNG", compress_level=level)
    assert Png(io.BytesIO(file.getvalue())).tobytes() == Image.open(file).tobytes()


@pytest.mark.parametrize("step", [1, 7, 100_000])
def test_however_the_data_is_cut_into_chunks(step):
    stream = unfiltered(NOISE)
    chunks = [b"", *(stream[start : start + step] for start in range(0, len(stream), step)), b""]
    assert np.array_equal(decode_patch(png_of(chunks)).pixels, NOISE)


def test_interlaced():
    passes = [
        (0, 8, 0, 8),
        (0, 8, 4, 8),
        (4, 8, 0, 4),
        (0, 4, 2, 4),
        (2, 4, 0, 2),
        (0, 2, 1, 2),
        (1, 2, 0, 1),
    ]
    stream = unfiltered(*(NOISE[top::down, left::across] for top, down, left, across in passes))
    assert np.array_equal(decode_patch(png_of([stream], interlaced=True)).pixels, NOISE)


@pytest.mark.parametrize(
    "damage",
    [lambda data: data[:-900], lambda data: data[:900] + b"wrong" + data[905:]],
    ids=["cut", "changed"],
)
def test_damage_is_refused(damage):
    with pytest.raises(InputError, match="damaged or cut short"):
        decode_patch(png_of([damage(unfiltered(NOISE))]))


def test_a_sound_stream_with_too_few_rows_is_refused():
    with pytest.raises(InputError, match="damaged or cut short"):
        decode_patch(png_of([unfiltered(NOISE[:100])]))


def test_the_checksum_is_read_though_it_lies_beyond_the_last_row():
    stream = unfiltered(NOISE)
    assert np.array_equal(decode_patch(png_of([stream[:-4], stream[-4:]])).pixels, NOISE)
    with pytest.raises(InputError, match="damaged or cut short"):
        decode_patch(png_of([stream[:-4], b"nope"]))

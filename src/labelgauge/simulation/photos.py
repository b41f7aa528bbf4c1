"""A simulated photo of the true scene: cuttings and fruit that lie on soil."""

import io
from functools import lru_cache

import numpy as np

from labelgauge.arrays import Array, Floats, Ints
from labelgauge.simulation.scene import FRUIT, LEAF, STEM, Things

_COLOURS = np.array(
    [
        [(122, 158, 66), (150, 172, 84)],  # each look lies between two colours
        [(44, 112, 52), (84, 146, 58)],
        [(204, 34, 28), (232, 92, 30)],
        [(236, 134, 40), (196, 190, 72)],
        [(104, 48, 120), (70, 52, 128)],
        [(240, 204, 60), (232, 216, 130)],
    ],
    np.float32,
)
_SOIL = np.array([74, 58, 47], np.float32)
_VEIN = np.array([44, 48, 26], np.float32)
_FINE = 2  # outlines are painted this much finer, for smooth edges
_MARGIN = 16


def render(size: tuple[int, int], seed: int, look: Ints, box: Floats, traits: Floats) -> bytes:
    """The JPEG file of one image's objects."""
    from PIL import Image, ImageDraw, ImageFilter

    x, y = np.random.default_rng(seed).integers(128, size=2).tolist()
    photo = Image.fromarray(_soil(size[0] + 128, size[1] + 128)[y : y + size[1], x : x + size[0]])
    spine, rim = Things(look, look, look, box, traits).outlines()
    for n in np.argsort(np.minimum(look, FRUIT), kind="stable"):
        left, top = (box[n, :2].astype(int) - _MARGIN).tolist()
        width, height = (box[n, 2:].astype(int) + _MARGIN - (left, top)).tolist()
        points = spine[n] + rim[n] - (left, top)
        stencil = Image.new("L", (width * _FINE, height * _FINE))
        ImageDraw.Draw(stencil).polygon((points * _FINE).ravel().tolist(), fill=255)
        stencil = stencil.reduce(_FINE)
        soft = stencil.filter(ImageFilter.GaussianBlur(2 if look[n] == STEM else 4))
        photo.paste((22, 16, 13), (left + 3, top + 5), soft.point(lambda value: value * 3 // 4))
        skin = _skin(int(look[n]), points, traits[n], np.asarray(soft, np.float32) / 255)
        photo.paste(Image.fromarray(skin.clip(0, 255).astype(np.uint8)), (left, top), stencil)
    photo.save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()


@lru_cache(maxsize=1)
def _soil(width: int, height: int) -> Array:
    from PIL import Image

    rng = np.random.default_rng(0)
    light = np.ones((height, width), np.float32)
    for grain, strength in ((120, 0.06), (24, 0.04), (7, 0.06), (2, 0.08)):
        noise = rng.standard_normal((height // grain + 2, width // grain + 2), np.float32)
        light += strength * np.asarray(
            Image.fromarray(noise).resize((width, height), Image.Resampling.BICUBIC)
        )
    return (light[..., None] * _SOIL).clip(0, 255).astype(np.uint8)


def _skin(look: int, points: Floats, traits: Floats, depth: Array) -> Array:
    """The colour of every pixel around an object. `depth` falls from 1 inside it to 0 outside."""
    one, other = _COLOURS[look if look < FRUIT else FRUIT + (look - FRUIT) % (len(_COLOURS) - FRUIT)]
    colour = one + (other - one) * np.float32(traits[3])
    rows, columns = np.indices(depth.shape, np.float32)
    pixel: Array = np.asarray(columns + 1j * rows)
    if look == STEM:
        slope = np.roll(depth, (-1, -1), (0, 1)) - depth  # the light comes from the top left
        return np.asarray(colour * (0.45 + 0.6 * depth + 1.2 * slope)[..., None])
    if look == LEAF:
        foot, tip = complex(*points[2]), complex(*points[18])
        place: Array = (pixel - foot) / (tip - foot)
        along = place.real
        across = place.imag + 0.8 * (traits[1] - 0.5) * along * (1 - along)
        veins = np.exp(-((across / 0.012) ** 2)) + 0.45 * np.cos(20 * (along - 1.1 * abs(across))) ** 16
        light = 0.62 + 0.3 * depth + 0.08 * np.tanh(60 * across) + 0.2 * along
        return np.asarray(colour * light[..., None] + veins[..., None] * _VEIN)
    low, high = points.min(axis=0), points.max(axis=0)
    place = (pixel - complex(*(low + high) / 2)) / float((high - low).mean() / 2)
    light = 1.1 - 0.36 * abs(place + 0.3 + 0.35j) ** 2
    shine = 0.6 * np.exp(-(abs(place + 0.4 + 0.45j) ** 2) / 0.03)[..., None]
    skin = colour * light[..., None] * (1 - shine) + 255 * shine
    hub = place - 0.3 * np.exp(2j * np.pi * traits[2] / 3).item()
    star = 0.1 + 0.3 * (1 - abs(np.sin(2.5 * np.angle(hub) + 6 * traits[0].item()))) ** 2
    calyx = np.clip((star - abs(hub)) * 30, 0, 1)[..., None]
    return np.asarray(skin * (1 - calyx) + _COLOURS[LEAF, 0] * (0.75 + abs(hub))[..., None] * calyx)

"""Choose the images that everyone labels twice."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from labelgauge.arrays import Floats
from labelgauge.errors import InputError, listed
from labelgauge.formats.files import split_suffix
from labelgauge.formats.names import clean_path
from labelgauge.protocol.originals import Originals
from labelgauge.workers import Workers

CANDIDATES = 500
CANDIDATE_BYTES = 600_000_000
FEWEST_CANDIDATES_EACH = 10
"""Only so many photos are opened, so that choosing among thousands takes no longer than among hundreds."""
_THUMBNAIL = 32


def listed_sample(originals: Originals, names: Sequence[str]) -> list[str]:
    """The photos that some names mean. A name may lack its folders or its extension, or be a whole path."""
    meanings = defaultdict(list)
    for image in originals.sizes:
        parts = clean_path(image).casefold().split("/")
        for tail in ("/".join(parts[start:]) for start in range(len(parts))):
            meanings[tail].append(image)
            meanings[split_suffix(tail)[0]].append(image)
    chosen, unknown = [], []
    for name in names:
        parts = clean_path(name).casefold().split("/")
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        found = [name] if name in originals.sizes else next(filter(None, map(meanings.get, tails)), [])
        if len(found) > 1:
            raise InputError(
                f"The sample's {name!r} could be {listed(found)}. Give its folder and extension."
            )
        chosen += found
        unknown += [repr(name)] * (not found)
    if unknown or not chosen:
        raise InputError(
            f"The sample lists {listed(unknown) or 'nothing'}, but {originals.folder} has names such as "
            f"{next(iter(originals.sizes))!r}. Give --sample a number, names with commas, or a file of names."
        )
    return list(dict.fromkeys(chosen))


def random_sample(originals: Originals, count: int, rng: np.random.Generator) -> list[str]:
    images = list(originals.sizes)
    return [images[n] for n in rng.permutation(len(images))[:count]]


def varied_sample(
    originals: Originals, count: int, rng: np.random.Generator, workers: Workers
) -> tuple[list[str], list[str]]:
    """Sort photos into `count` kinds by their looks, and take the most typical of each; with warnings."""
    fewest = FEWEST_CANDIDATES_EACH * count
    candidates = random_sample(originals, max(CANDIDATES, fewest), rng)
    affordable = np.cumsum([originals.sizes[image] for image in candidates]) <= CANDIDATE_BYTES
    candidates = candidates[: max(fewest, int(affordable.sum()))]
    paths = [originals.folder / image for image in candidates]
    looks = workers.map(_looks, paths, count=len(paths), doing="Looking at photos")
    seen = {image: own for image, own in zip(candidates, looks, strict=True) if own is not None}
    unseen = [image for image in candidates if image not in seen]
    warnings = [f"Not opened as photos, so their looks were not compared: {listed(sorted(unseen))}."]
    if len(seen) <= count:
        return [*seen, *unseen][:count], warnings * bool(unseen)
    names = list(seen)
    return [names[n] for n in _typical(np.array(list(seen.values())), count)], warnings * bool(unseen)


def _looks(path: Path) -> Floats | None:
    """Colour, contrast, layout, texture and proportions, scaled to matter about equally."""
    from PIL import Image

    try:
        with Image.open(path) as photo:
            aspect = np.log(photo.width / photo.height)
            photo.draft("RGB", (_THUMBNAIL, _THUMBNAIL))  # a JPEG then decodes at an eighth of its size
            deep = photo.mode.startswith(("I", "F"))
            small = photo.convert("F" if deep else "RGB").resize((_THUMBNAIL,) * 2, Image.Resampling.BOX)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    pixels = np.nan_to_num(np.asarray(small, np.float64)).reshape(_THUMBNAIL, _THUMBNAIL, -1)
    pixels = np.broadcast_to(pixels / (np.abs(pixels).max() or 1 if deep else 255), (*pixels.shape[:2], 3))
    colour = pixels.mean(axis=(0, 1))
    layout = pixels.reshape(4, _THUMBNAIL // 4, 4, _THUMBNAIL // 4, 3).mean(axis=(1, 3)) - colour
    texture = [np.abs(np.diff(pixels, axis=axis)).mean() for axis in (0, 1)]
    return np.concatenate(
        [colour, pixels.std(axis=(0, 1)), layout.ravel() / 4, np.multiply(texture, 3), [aspect / 4]]
    )


def _typical(points: Floats, count: int) -> list[int]:
    """The point nearest each centre of k-means, which starts from points that lie far apart."""

    def distances(centres: Floats) -> Floats:
        squares: Floats = (points**2).sum(axis=1)[:, None] - 2 * points @ centres.T + (centres**2).sum(axis=1)
        return squares

    starts, nearest = [0], distances(points[:1])[:, 0]
    while len(starts) < count:
        starts.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, distances(points[starts[-1:]])[:, 0])
    centres = points[starts]
    for _ in range(10):
        kind = distances(centres).argmin(axis=1)
        for each in np.unique(kind):
            centres[each] = points[kind == each].mean(axis=0)
    apart, chosen = distances(centres), []
    for each in range(count):
        chosen.append(int(apart[:, each].argmin()))
        apart[chosen[-1]] = np.inf
    return chosen

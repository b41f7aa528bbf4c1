"""The photos of a study's images, and the images' sizes."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from labelgauge.arrays import Array, Ints, group
from labelgauge.errors import InputError
from labelgauge.formats.context import Context
from labelgauge.formats.files import File, split_suffix
from labelgauge.formats.names import clean_path, image_key, plain_stem
from labelgauge.formats.pages import Pages
from labelgauge.formats.registry import MASKS, PHOTO_SUFFIXES
from labelgauge.formats.sources import Source
from labelgauge.formats.walk import Walker
from labelgauge.study import grid_error

_PHOTO_FOLDERS = ("images", "JPEGImages", "photos")
_LABEL_FOLDERS = ("labels", "annotations", "masks", "segmentationclass", "segmentationobject")


def find_by_name(images: Sequence[str], names: Iterable[str], *, loosely: bool = False) -> Ints:
    """For each image, which of some names is its own; -1 if none is.

    `loosely` lets all names on a side have a prefix or suffix, as in seg_01 and 01, if none pairs otherwise.
    """
    paths = list(map(clean_path, names))
    wanted, offered = ([image_key(plain_stem(path)) for path in side] for side in (images, paths))
    if loosely and set(wanted).isdisjoint(offered):
        wanted, offered = _without_affixes(wanted), _without_affixes(offered)
    candidates = defaultdict(list)
    for n, key in enumerate(offered):
        candidates[key].append(n)
    found = np.full(len(images), -1)
    by_path: dict[str, int] = {}
    if any("/" in image for image in images):
        for n, path in enumerate(paths):
            parts = [*path.casefold().split("/")[:-1], plain_stem(path).casefold()]
            by_path.update({"/".join(parts[start:]): n for start in range(len(parts))})
    for n, (image, key) in enumerate(zip(images, wanted, strict=True)):
        if "/" in image:
            found[n] = by_path.get(image.casefold(), -1)
        elif key in candidates:
            found[n] = next((c for c in candidates[key] if image in paths[c]), candidates[key][0])
    return found


def _without_affixes(keys: list[str]) -> list[str]:
    prefix, suffix = map(os.path.commonprefix, (keys, [key[::-1] for key in keys]))
    start, end = (max(map(affix.rfind, "_-.")) + 1 for affix in (prefix, suffix))
    return [key[start : len(key) - end] or key for key in keys]


def find_photos(images: Array, given: list[File] | None, sources: list[Source], walker: Walker) -> Array:
    """Each image's photo, as a File or None: among those given, or else beside the labels."""
    files = _beside(sources, walker) if given is None else [f for f in given if f.suffix in PHOTO_SUFFIXES]
    if not files and given is None:
        return np.full(len(images), None)
    found = find_by_name(images.tolist(), (file.image for file in files), loosely=given is not None)
    if given is not None and (found < 0).all():
        example = f"has names such as {files[0].name!r}" if files else "holds no photo"
        raise InputError(
            f"No photo fits an image: --images {example}, and the labels have {images[0]!r}. "
            "Give a pattern, as in --images 'photos/{image}_raw.jpg'."
        )
    return np.fromiter([*files, None], object)[found]


def _beside(sources: list[Source], walker: Walker) -> list[File]:
    photos = [file for source in sources for file in source.photos]
    folders = set()
    for source in sources:
        near = {os.path.dirname(file.path) for file in source.files[:1] + source.files[-1:]}  # noqa: PTH120
        if source.is_one_file or source.names_images:
            folders |= {os.path.join(folder, name) for folder in near for name in ("", *_PHOTO_FOLDERS)}  # noqa: PTH118
        for folder in near | set(map(os.path.dirname, near)):  # labels/ or labels/A/ lies beside photos/
            parent, name = os.path.split(folder)
            if name.lower() in _LABEL_FOLDERS:
                folders |= {os.path.join(parent, name) for name in _PHOTO_FOLDERS}  # noqa: PTH118
    masks = {file.path for source in sources if source.format == MASKS for file in source.files}
    for folder in sorted({os.path.dirname(os.path.join(each, "")) for each in folders}):  # noqa: PTH118, PTH120
        prefix = os.path.join(folder, "")  # noqa: PTH118
        for name in walker.entries(folder):
            if prefix + name not in masks and (split := split_suffix(name))[1] in PHOTO_SUFFIXES:
                photos.append(walker.file(prefix + name, split[1], split[0]))
    return photos


def stated_sizes(pages: Pages) -> Ints:
    """Each image's width and height as the label files give them, which must agree."""
    size = np.column_stack([pages.column("width", np.int64), pages.column("height", np.int64)])
    rows = np.flatnonzero((size > 0).all(axis=1))
    sizes = np.zeros((len(pages.images), 2), np.int64)
    sizes[pages.image[rows]] = size[rows]
    if (differs := (sizes[pages.image[rows]] != size[rows]).any(axis=1)).any():
        image = pages.image[rows[differs]].min()
        rows = rows[pages.image[rows] == image]
        grids = {tuple(size[row, ::-1].tolist()): pages.file[row] for row in rows[group(*size[rows].T)[1]]}
        raise grid_error(pages.images[image], grids)
    return sizes


def measure_sizes(sizes: Ints, needed: Ints, pages: Pages, photos: Array, context: Context) -> None:
    """Fill in the sizes that shapes need and no label file gives, from a mask or else the photo."""
    needed = needed[~sizes[needed].all(axis=1)]
    if not len(needed):
        return
    origins, embedded, pixels = photos.copy(), pages.column("photo"), pages.column("pixels")
    for column in embedded, pixels:
        rows = [row for row, each in enumerate(column) if each is not None]
        origins[pages.image[rows]] = column[rows]
    images = [image for image in needed.tolist() if origins[image] is not None]
    if images:
        from labelgauge.formats.masks.decode import size_of

        found = context.map(size_of, origins[images].tolist(), doing="Measuring photos")
        for image, size in zip(images, found, strict=True):
            if isinstance(size, InputError):
                context.warn("Photos that cannot be read gave no size", str(origins[image]))
            else:
                sizes[image] = size

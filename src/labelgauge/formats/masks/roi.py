"""Regions of interest."""

from typing import Any

import numpy as np

from labelgauge.arrays import Array, objects
from labelgauge.errors import InputError, counted, listed
from labelgauge.formats.context import Context
from labelgauge.formats.contract import BACKGROUND_NAME, FOREGROUND_NAME, VOID_NAME
from labelgauge.formats.masks.grids import find_turns
from labelgauge.formats.masks.loading import StoredMask
from labelgauge.formats.masks.meaning import Meaning
from labelgauge.formats.masks.reading import origins_of, read_masks
from labelgauge.formats.photos import find_by_name
from labelgauge.formats.registry import MASKS
from labelgauge.formats.sources import Source
from labelgauge.options.reading import ReadOptions
from labelgauge.study import BACKGROUND, Study


def read_rois(source: Source, study: Study, context: Context, *, survey_all: bool) -> Array:
    """Each image's region of interest. One file alone serves all images."""
    if source.format != MASKS:
        raise InputError(
            f"--roi takes masks, and {source.path or 'the mapping'} holds {source.format} labels."
        )
    plain = Context(
        ReadOptions(encoding=context.options.encoding, mask_values="binary"),
        context.workers,
        context.cache,
    )
    masks = read_masks([source], plain, survey_all=survey_all)
    plain.refuse_bad_files()
    meaning = masks.meanings[source]
    if meaning.white:  # a region may well reach the border
        flipped = {BACKGROUND_NAME: FOREGROUND_NAME, FOREGROUND_NAME: BACKGROUND_NAME}
        masks.meanings[source] = Meaning(
            {v: flipped.get(name, name) for v, name in meaning.names.items()}, meaning.cut
        )
    key = masks.key(source, {BACKGROUND_NAME: BACKGROUND, VOID_NAME: BACKGROUND, FOREGROUND_NAME: 0})
    origins, images = origins_of(source), study.images.tolist()
    names = [labels.pages[0].image for _, labels in source.read]
    found = np.zeros(len(images), int) if source.is_one_file else find_by_name(images, names, loosely=True)
    if (found < 0).all():
        raise InputError(
            f"No --roi mask fits an image: it has {names[0]!r}, and the labels have {images[0]!r}. "
            "Give a pattern, as in --roi 'fov/{image}_mask.png'."
        )
    if missing := study.images[found < 0].tolist():
        context.warn(
            f"Without a --roi mask, {counted(len(missing), 'image')} counted whole: {listed(missing)}"
        )
    firsts = {
        image: mask.origin
        for image, mask in zip(study.coverage.image[::-1].tolist(), study.coverage.mask[::-1], strict=True)
        if mask is not None and getattr(mask.origin, "suffix", "") == ".nii"
    }
    volumes = [n for n in firsts if found[n] >= 0 and getattr(origins[found[n]], "suffix", "") == ".nii"]
    pairs: list[Any] = [(origins[found[n]], firsts[n]) for n in volumes]
    turns = dict(zip(volumes, find_turns(pairs, context), strict=True))
    return objects(
        [
            StoredMask(origins[own], key, turns.get(n)) if own >= 0 else None
            for n, own in enumerate(found.tolist())
        ]
    )

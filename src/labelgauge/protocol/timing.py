"""Timing files that a tool wrote, and that therefore name the batches' files."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from labelgauge.arrays import objects
from labelgauge.formats.sources import find_sources
from labelgauge.formats.timing import with_timing
from labelgauge.formats.walk import Walker
from labelgauge.protocol.returns import Slots
from labelgauge.study import Study


def has_blind_names(sources: Sequence[str], slots: Slots, *, encoding: str) -> bool:
    files = [file for source in find_sources(sources, Walker()) for file in source.files]
    return any(slots.named_in(file.read().decode(encoding, "replace")) for file in files)


def with_blind_timing(study: Study, sources: Sequence[str], slots: Slots, *, encoding: str) -> Study:
    """Read the times into a study in which each copy is an image of its own, as it was for the rater."""
    coverage, shapes, count = study.coverage, study.shapes, len(study.labellings)
    blind = {(slot.copy.image, slot.rater, str(slot.copy.round)): name for name, slot in slots.items()}
    owners = (study.labellings[n] for n in coverage.labelling.tolist())
    pages = enumerate(zip(study.paths[coverage.image].tolist(), owners, strict=True))
    names = objects([blind.get((path, each.rater, each.round), f"row {n}") for n, (path, each) in pages])
    row = (coverage.image * count + coverage.labelling).searchsorted(shapes.image * count + shapes.labelling)
    mixed = replace(
        study,
        images=names,
        paths=names,
        coverage=replace(coverage, image=np.arange(len(coverage))),
        shapes=replace(shapes, image=row),
    )
    timed = with_timing(mixed, sources, encoding=encoding)
    return replace(
        study,
        coverage=replace(timed.coverage, image=coverage.image),
        stamps=replace(timed.stamps, image=coverage.image[timed.stamps.image]),
        warnings=timed.warnings,
    )

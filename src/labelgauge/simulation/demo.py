"""The demo: a small simulated study with faults that are easy to recognise."""

from collections.abc import Iterator
from dataclasses import replace

from labelgauge.simulation.habits import Habits
from labelgauge.simulation.studies import simulate
from labelgauge.study import Study

_RIPENESS = {("ripe fruit", "unripe fruit"): 0.22, ("unripe fruit", "ripe fruit"): 0.22}
_RATERS = {
    "A": Habits(jitter=0.7, confusions={pair: share / 2 for pair, share in _RIPENESS.items()}),
    "B": Habits(jitter=0.9, missed=0.33, confusions=_RIPENESS),
    "C": Habits(jitter=0.9, size=1.18, confusions=_RIPENESS),
}
_STUDY_FILE = """\
# A simulated study. Run it with: labelgauge check study.toml
sources = [
{sources}]
standard = "labels/standard"
images = "photos"
"""


def demo_study(seed: int = 0) -> Study:
    """A is careful, B misses a third of the objects, and C draws too wide. All confuse the two fruits."""
    return simulate(
        images=16,
        raters=_RATERS,
        rounds=2,
        standard=True,
        seed=seed,
        objects_per_image=(8, 12),
        difficulty_spread=0.3,
    )


def demo_files(seed: int = 0) -> Iterator[tuple[str, bytes]]:
    """The demo as a team would have it: photos, a LabelMe folder per labelling, and study.toml."""
    from labelgauge.formats.writers import write_labelling

    study = demo_study(seed)
    for path, photo in zip(study.paths, study.photos, strict=True):
        yield f"photos/{path}", photo()
    study, sources = replace(study, paths="../../photos/" + study.paths), ""
    for n, each in enumerate(study.labellings):
        folder = "labels/standard" if each.is_standard else f"labels/{each.rater}_{each.round}"
        if not each.is_standard:
            sources += f'    "{each.rater}@{each.round}={folder}",\n'
        for name, data in write_labelling(study, n, "labelme"):
            yield f"{folder}/{name}", data
    yield "study.toml", _STUDY_FILE.format(sources=sources).encode()

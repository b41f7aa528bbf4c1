"""The demo: a small simulated study with faults that are easy to recognise."""

from labelgauge.simulation.habits import Habits
from labelgauge.simulation.studies import simulate
from labelgauge.study import Study

_RIPENESS = {("ripe fruit", "unripe fruit"): 0.22, ("unripe fruit", "ripe fruit"): 0.22}
_RATERS = {
    "A": Habits(jitter=0.7, confusions={pair: share / 2 for pair, share in _RIPENESS.items()}),
    "B": Habits(jitter=0.9, missed=0.33, confusions=_RIPENESS),
    "C": Habits(jitter=0.9, size=1.18, confusions=_RIPENESS),
}


def demo_study(seed: int = 0) -> Study:
    """A is careful, B misses a third of the objects, C draws too wide, and all mix up ripe and unripe fruit."""
    return simulate(
        images=16,
        raters=_RATERS,
        rounds=2,
        standard=True,
        seed=seed,
        objects_per_image=(8, 12),
        difficulty_spread=0.3,
    )

"""STAPLE: how far each rater can be trusted, learnt from how often each pattern of votes occurs.

Warfield, Zou and Wells, Simultaneous truth and performance level estimation, doi:10.1109/TMI.2004.828354.
"""

from typing import NamedTuple

import numpy as np

from labelgauge.arrays import Array, Bools, Floats, Ints, ratio, sums

MOST_STEPS = 5000
SETTLED = 1e-7
_NEVER_SURE = 1e-12


class Skills(NamedTuple):
    sensitivity: Floats
    specificity: Floats
    """Of each rater at each task; NaN where the votes cannot tell."""
    prior: Floats
    """Of each task: the share of its votes that are a yes."""

    def weights(self) -> Floats:
        """For each rater, what a no and what a yes adds to the log odds."""
        found, spared = np.clip(np.nan_to_num(self[:2], nan=0.5), _NEVER_SURE, 1 - _NEVER_SURE)
        return np.asarray(np.log(np.column_stack([(1 - found) / spared, found / (1 - spared)])))

    def log_odds(self) -> Floats:
        """Of each task, before any vote."""
        prior = np.clip(np.nan_to_num(self.prior, nan=0.5), _NEVER_SURE, 1 - _NEVER_SURE)
        return np.log(prior / (1 - prior))


def staple(pattern: Ints, rater: Ints, vote: Bools, *, task: Ints, count: Array) -> Skills:
    """Solve many tasks at once, from a row for each vote of each pattern. No two tasks share a `rater`.

    Args:
        task: Each pattern's.
        count: How often each pattern occurs.
    """
    raters, answer = int(rater.max(initial=-1)) + 1, 2 * rater + vote
    truth = sums(pattern, vote, len(count)) / np.bincount(pattern)
    prior = ratio(np.bincount(task, truth * count), np.bincount(task, count))
    skills = Skills(np.full(raters, -1.0), np.full(raters, -1.0), prior)
    start = skills.log_odds()[task]
    for _ in range(MOST_STEPS):
        missed, found = sums(answer, (truth * count)[pattern], 2 * raters).reshape(-1, 2).T
        spared, wrong = sums(answer, ((1 - truth) * count)[pattern], 2 * raters).reshape(-1, 2).T
        before, skills = skills, Skills(ratio(found, found + missed), ratio(spared, spared + wrong), prior)
        if not (np.abs(np.subtract(skills[:2], before[:2])) > SETTLED).any():
            break
        log_odds = start + sums(pattern, skills.weights().ravel()[answer], len(count))
        truth = (1 + np.tanh(log_odds / 2)) / 2
    return skills

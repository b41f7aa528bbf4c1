"""The chart's arithmetic, and its error rates on simulated scores."""

import numpy as np
import pytest

from labelgauge.statistics.control_chart import control_chart
from labelgauge.statistics.shifts import judge_shifts

SPREAD = 0.02
NOISES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "heavy-tailed": lambda rng, shape: rng.standard_t(3, shape) / 3**0.5,
    "skewed": lambda rng, shape: (np.exp(0.5) - rng.lognormal(size=shape)) / 2.161,
    "one bad image in ten": lambda rng, shape: (0.1 - (rng.random(shape) < 0.1)) / 0.3,
}


def scores(noise, raters, images):
    """Own and peers' scores, which share each image's difficulty, and differ with an SD of SPREAD."""
    rng, shape = np.random.default_rng(1), (raters, images)
    shared = rng.normal(0.85, 0.03, shape)
    return (shared + SPREAD * share**0.5 * NOISES[noise](rng, shape) for share in (0.75, 0.25))


def chart_of(own, peers):
    return control_chart(np.arange(len(own)).repeat(own.shape[1]), own.ravel(), peers.ravel())


def images_per_false_alarm(noise, images=600):
    own, peers = scores(noise, 300, images)
    return own.size / len(list(chart_of(own, peers).alarms()))


def images_per_alarm_when_hard(noise, *, multiplied):
    """Images 100 to 200 are hard for all, and the rater is always a little worse than their peers."""
    own, peers = scores(noise, 600, 200)
    own -= SPREAD
    for each in (own, peers):
        each[:, 100:] = 1 - 3 * (1 - each[:, 100:]) if multiplied else each[:, 100:] - 0.3
    return own.size / 2 / max(sum(each.at - each.first >= 100 for each in chart_of(own, peers).alarms()), 1)


def median_delay(noise, start):
    own, peers = scores(noise, 1000, start + 40)
    own[:, start:] -= SPREAD
    delays = np.full(own.shape, np.inf)
    for alarm in chart_of(own, peers).alarms():
        if alarm.direction < 0 and alarm.at - alarm.first >= start:
            delays.flat[alarm.at] = alarm.at - alarm.first - start + 1
    return np.median(delays.min(axis=1))


def share_with_a_shift(noise, images, *, drop=0.0, studies=150):
    """Of teams of three, in which the first rater drops halfway."""
    own, peers = (each.reshape(studies, 3, images) for each in scores(noise, 3 * studies, images))
    own[:, 0, images // 2 :] -= drop * SPREAD

    def has_shift(own, peers):
        first, onset, _, stop, side = np.array(list(chart_of(own, peers).alarms()), int).reshape(-1, 5).T
        return (judge_shifts((own - peers).ravel(), peers.ravel(), first, onset, stop, side).p < 0.05).any()

    return np.mean(list(map(has_shift, own, peers)))


def test_the_chart_is_that_of_a_plain_loop():
    own, peers = scores("skewed", 2, 400)
    chart = chart_of(own, peers)
    gap, counted, averages, centres = (own - peers)[1], [], [], []
    sizes = [min(max(n - 15, 15), 200) for n in range(400)]
    for value, size in zip(gap, sizes, strict=True):
        mean, spread = gap[:size].mean(), gap[:size].std(ddof=1)
        counted.append(min(max(value, mean - 2 * spread), mean + 2 * spread))
    average = np.mean(counted[:15])
    for value, size in zip(counted, sizes, strict=True):
        averages.append(average := 0.9 * average + 0.1 * value)
        centres.append(np.mean(counted[:size]))
    np.testing.assert_allclose([chart.average[400:], chart.centre[400:]], [averages, centres], atol=1e-10)


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("images", [60, 600])
def test_a_steady_rater_raises_at_most_one_alarm_in_300_images(noise, images):
    assert images_per_false_alarm(noise, images) >= 300


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("multiplied", [True, False])
def test_hard_images_raise_no_more(noise, multiplied):
    assert images_per_alarm_when_hard(noise, multiplied=multiplied) >= 300


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("start", [20, 30, 100])
def test_a_drop_of_one_standard_deviation_is_flagged_within_15_images(noise, start):
    assert median_delay(noise, start) <= 15


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("images", [100, 2000])
def test_a_steady_team_seldom_has_a_lasting_shift_however_long_it_works(noise, images):
    assert share_with_a_shift(noise, images, studies=100) <= 0.05


def test_a_lasting_drop_is_confirmed():
    assert share_with_a_shift("normal", 200, drop=1) >= 0.9

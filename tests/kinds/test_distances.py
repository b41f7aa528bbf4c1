from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import labelgauge as lg
from labelgauge.simulation import Habits, simulate
from tests.kinds.builders import blobs, mask_study
from tests.ratings.builders import rated


def both_ways(a, b, spacing=None):
    one, other = (mask & ~ndimage.binary_erosion(mask) for mask in (a, b))
    return [ndimage.distance_transform_edt(~to, spacing)[of] for of, to in ((one, other), (other, one))]


@pytest.mark.parametrize(("shape", "spacing"), [((60, 90), None), ((12, 30, 70), (2.5, 0.7, 0.7))])
def test_distances_equal_a_distance_transform(shape, spacing):
    masks = {
        name: [blobs(shape, n, seed) for n in range(4)]
        for seed, name in enumerate(["A@1", "A@2", "B", "standard"])
    }
    result = lg.check(mask_study(masks, spacing=spacing), distances=True, tolerance=1.5)
    for suffix, raters, one, other in [
        ("", "A", "A@1", "A@2"),
        ("", "AB", "A@1", "B"),
        ("_standard", "B", "B", "standard"),
    ]:
        ways = [both_ways(a > 0, b > 0, spacing) for a, b in zip(masks[one], masks[other], strict=True)]
        pooled = np.concatenate([way for each in ways for way in each])
        worst = np.mean([max(np.percentile(way, 95) for way in each) for each in ways])
        row = result.row("mean_distance" + suffix, *raters)
        assert row["low"] < row["value"] == pytest.approx(pooled.mean())
        assert row["unit"] == ("mm" if spacing else "px")
        assert result.value("hausdorff_95" + suffix, *raters) == pytest.approx(worst)
        assert result.value("surface_dice" + suffix, *raters) == pytest.approx((pooled <= 1.5).mean())
    assert len(result.tables["distances"]) == 4 * 4


def test_a_class_that_only_one_drew_has_no_distance_and_no_surface_dice():
    a = np.zeros((20, 20), int)
    a[2:8, 2:8] = 1
    b = a.copy()
    b[12:16, 12:16] = 2
    result = lg.check(mask_study({"A": [a], "B": [b]}), distances=True)
    lone = result.row("mean_distance", class_name="2")
    assert (lone["value"], lone["n_undefined"], lone["note"]) == (
        None,
        1,
        "no image has an outline from both",
    )
    assert result.value("surface_dice", class_name="2") == 0
    assert (result.value("mean_distance"), result.value("surface_dice")) == (0, 0.5)


def test_void_is_cut_out_of_both_masks():
    a = np.zeros((20, 40), int)
    a[2:8, 2:30] = 1
    b = a.copy()
    b[:, 20:] = -1
    assert lg.check(mask_study({"A": [a], "B": [b]}), distances=True).value("hausdorff_95") == 0


def test_distances_need_outlines():
    with pytest.raises(lg.InputError, match="needs outlines"):
        lg.check(rated({"A": [1, 2], "B": [1, 2]}), distances=True)


def test_shapes_and_answers_keep_their_alphas_apart():
    study = simulate(images=4, raters={"A": Habits(), "B": Habits()})
    result = lg.check(replace(study, tags=rated({"A": [0, 1, 1, 0], "B": [0, 1, 0, 0]}).tags), distances=True)
    keys = [tuple(row.values())[:5] for row in result.summary]
    assert len(set(keys)) == len(keys)
    assert (result.value("alpha"), result.value("rating_alpha")) == (1, pytest.approx(8 / 15))

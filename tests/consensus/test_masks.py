import numpy as np
import pytest
import SimpleITK

import labelgauge as lg
from tests.kinds.builders import blobs, mask_study


def merged_values(merged, image=0):
    """The merged mask as numbers, with -1 for void."""
    drawing = merged.labels.coverage.mask[image].load()
    values = np.zeros(drawing.shape, int)
    for label, bitmap in drawing.classes.items():
        assert not values[bitmap.to_array(drawing.shape)].any()
        values[bitmap.to_array(drawing.shape)] = label + 1
    if drawing.void:
        assert not values[drawing.void.to_array(drawing.shape)].any()
        values[drawing.void.to_array(drawing.shape)] = -1
    return values


def merge(masks, **options):
    return lg.merge(mask_study({"ABCDEFG"[n]: [np.asarray(mask)] for n, mask in enumerate(masks)}), **options)


@pytest.mark.parametrize("shape", [(70, 150), (9, 20, 70)])
@pytest.mark.parametrize("raters", [2, 3, 4, 5])
def test_the_vote_equals_simpleitks_label_voting(shape, raters):
    masks = [
        np.maximum(blobs(shape, 0, n, noise=0.8), 2 * blobs(shape, 1, n, noise=0.8)) for n in range(raters)
    ]
    expected = SimpleITK.GetArrayFromImage(
        SimpleITK.LabelVoting(list(map(SimpleITK.GetImageFromArray, masks)), 9)
    )
    merged = merge(masks)
    assert (merged_values(merged) == np.where(expected == 9, -1, expected.astype(int))).all()
    assert merged.totals["tied_pixels"] == (expected == 9).sum()
    assert sum(merged.review.where(reason="tie: pixels")["pixels"]) == (expected == 9).sum()


@pytest.mark.parametrize("shape", [(120, 200), (16, 30, 70)])
def test_staple_equals_simpleitk_inside_the_box_and_ignores_padding(shape):
    masks = [blobs(shape, 0, n, noise=0.15 * (n + 1)) for n in range(5)]
    box = tuple(slice(axis.min(), axis.max() + 1) for axis in np.nonzero(np.any(masks, axis=0)))
    peer = SimpleITK.STAPLEImageFilter()
    chance = SimpleITK.GetArrayFromImage(
        peer.Execute([SimpleITK.GetImageFromArray(mask[box]) for mask in masks])
    )
    merged = merge(masks, method="staple")
    assert merged.tables["raters"]["sensitivity"] == pytest.approx(peer.GetSensitivity(), abs=1e-5)
    assert merged.tables["raters"]["specificity"] == pytest.approx(peer.GetSpecificity(), abs=1e-5)
    assert (merged_values(merged)[box] == (chance > 0.5)).all()

    padded = merge([np.pad(mask, 37) for mask in masks], method="staple")
    assert padded.tables["raters"].to_lists() == merged.tables["raters"].to_lists()
    assert (merged_values(padded) == np.pad(merged_values(merged), 37)).all()


def test_staple_trusts_the_careful_raters_and_keeps_classes_apart():
    def drawn(hand, noise):
        return np.maximum(
            blobs((150, 150), 0, hand, noise=noise), 2 * blobs((150, 150), 1, hand, noise=noise)
        )

    masks, truth = [drawn(n, noise) for n, noise in enumerate([0.1, 0.1, 1, 1, 1])], drawn(0, 0)
    wrong = {
        method: (merged_values(merge(masks, method=method)) != truth).sum() for method in ("vote", "staple")
    }
    assert wrong["staple"] < 0.7 * wrong["vote"]


def test_a_tie_between_classes_is_undecided():
    for options in ({}, {"quorum": 1}):
        merged = merge([[[1, 1, 0]], [[2, 1, 0]]], **options)
        assert merged_values(merged).tolist() == [[-1, 1, 0]]
        assert [(row["reason"], row["x"], row["pixels"]) for row in merged.review] == [("tie: pixels", 0, 1)]


def test_void_abstains_until_most_say_it():
    masks = [[[-1, -1, -1, -1, -1]], [[1, 1, -1, 0, -1]], [[1, 0, 1, 0, -1]]]
    merged = merge(masks)
    assert merged_values(merged).tolist() == [[1, -1, -1, 0, -1]]
    assert merged.totals["tied_pixels"] == 1


@pytest.mark.parametrize(("quorum", "expected"), [(1, [1, 1, 1, 0]), (2, [1, 1, 0, 0]), (3, [1, 0, 0, 0])])
def test_a_quorum_runs_from_union_to_intersection(quorum, expected):
    masks = [[[1, 1, 1, 0]], [[1, 1, 0, 0]], [[1, 0, 0, 0]]]
    assert merged_values(merge(masks, quorum=quorum)).tolist() == [expected]


def test_an_outvoted_region_is_listed():
    (row,) = merge([[[1, 0, 0, 1, 1]], [[1, 0, 0, 0, 0]], [[1, 1, 0, 0, 0]]]).review
    assert (row["reason"], row["raters"], row["x"], row["pixels"]) == ("too few raters", ("A",), 3, 2)


@pytest.mark.parametrize("method", ["vote", "staple"])
def test_rounds_and_the_standard_have_no_vote_and_lone_or_empty_images_stay(method):
    yes, no, nothing = np.array([[1, 1, 0, 0]]), np.array([[1, 0, 0, 0]]), np.zeros((1, 4), int)
    rounds = {f"A@{n}": [yes, yes, nothing] for n in (1, 2, 3)}
    others = {"B": [no, None, nothing], "C": [no, None, nothing], "standard": [yes, no, yes]}
    merged = lg.merge(mask_study(rounds | others), method=method)
    assert [merged_values(merged, n).tolist() for n in range(3)] == [
        no.tolist(),
        yes.tolist(),
        nothing.tolist(),
    ]
    assert merged.totals["images_with_one_rater"] == 1
    assert "only one rater had 1 image" in repr(merged)

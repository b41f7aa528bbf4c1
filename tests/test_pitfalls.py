"""Small studies on which a careless measure misleads. Those about files are with the readers' tests."""

import numpy as np
import pytest

import labelgauge as lg
from tests.helpers import boxes

BOX = (10, 10, 20, 20)


def check_boxes(*labellings, **options):
    return lg.check(dict(zip("ABC", map(boxes, labellings), strict=False)), **options)


def disc(radius, size=200, shift=0):
    y, x = np.ogrid[:size, :size]
    return (x - size // 2 - shift) ** 2 + (y - size // 2) ** 2 <= radius**2


@pytest.mark.parametrize("images", [1, 10, 100])
def test_perfect_names_do_not_excuse_missing_almost_everything(images):
    a, b = ({f"i{n}": [] for n in range(images)} for _ in "ab")
    for n in range(100):
        box = (30 * n, 0, 20, 20, ["cat", "dog"][n % 2])
        for labelling in (a, b) if n < 2 else (a,):
            labelling[f"i{n % images}"].append(box)
    result = check_boxes(a, b)
    assert result.value("alpha") == 1
    assert result.value("detection_f1") == pytest.approx(4 / 102)
    assert result.verdict.status == "fail"


def test_one_class_with_one_miss_passes():
    a = {f"i{n}": [(*BOX, "cat")] for n in range(100)}
    result = check_boxes(a, {**a, "i0": []})
    assert result.verdict.status == "pass"
    assert result.value("alpha") is None
    assert "class" in result.row("alpha")["note"]
    assert result.value("alpha_with_misses") == pytest.approx(0)


def test_ninety_nine_cats_and_a_dog_are_too_little_to_judge_names():
    a = {f"i{n}": [(*BOX, "cat" if n else "dog")] for n in range(100)}
    result = check_boxes(a, a)
    assert result.value("alpha") == 1
    assert {answer.name: answer.status for answer in result.verdict.answers} == {
        "finding": "pass",
        "naming": "undecided",
    }


def test_empty_images_lift_no_mean_or_rate():
    empty = {f"i{n}": [] for n in range(99)}
    result = check_boxes({**empty, "x": [(*BOX, "cat")]}, {**empty, "x": [(50, 50, 9, 9, "dog")]})
    for metric in ("detection_f1", "l_score", "c_score", "label_set_agreement"):
        row = result.row(metric)
        assert (row["value"], row["image_mean"], row["n"], row["n_undefined"]) == (0, 0, 1, 99)

    blank = dict.fromkeys(empty, np.zeros((200, 200), bool))
    result = lg.check({"A": {**blank, "x": disc(20, shift=-40)}, "B": {**blank, "x": disc(20, shift=40)}})
    for region in ("whole", "ring"):
        row = result.row("kappa_between", region=region)
        assert max(row["value"], row["image_mean"]) < 0
        assert (row["qualified_rate"], row["n"], row["n_undefined"]) == (0, 1, 99)


@pytest.mark.parametrize("overlap", ["iou", "iom"])
def test_copies_with_nested_boxes_are_perfect_and_suspect(overlap):
    a = {
        f"i{n}": [
            (0, 0, 100, 100, "car"),
            (10, 10, 30, 30, "wheel"),
            (15, 15, 5, 5, "nut"),
            (0, 0, 9, 9, "nut"),
        ]
        for n in range(3)
    }
    result = check_boxes(a, a, overlap=overlap)
    for row in result.summary:
        if row["metric"] in (
            "alpha",
            "alpha_with_misses",
            "detection_f1",
            "c_score",
            "l_score",
            "l_score_matched",
            "class_agreement",
            "label_set_agreement",
            "count_granularity",
            "size_granularity",
        ):
            assert row["value"] == pytest.approx(1), row
    assert any("copy" in warning for warning in result.warnings)


def test_copied_masks_are_suspect():
    a = {f"i{n}": disc(20 + n) for n in range(3)}
    result = lg.check({"A": a, "B": {image: np.roll(mask, 2) for image, mask in a.items()}}, standard=a)
    assert [warning.split(":")[0] for warning in result.warnings] == ["A looks like a copy of the standard"]


def test_coordinates_are_not_cut_to_integers():
    a, b = {"i": [(0, 0, 1.9, 1, "cat")]}, {"i": [(0, 0, 3, 1, "cat")]}
    assert check_boxes(a, b, threshold=0.633).value("units") == 1
    assert check_boxes(a, b, threshold=0.634).value("units") == 2


def test_an_overlap_of_exactly_the_threshold_matches_at_any_offset():
    offsets = np.random.default_rng(0).uniform(0, 20_000, 200).round(2).tolist()
    a, b = (
        {f"i{n}": [(x, x / 3, width, 7.7, "cat")] for n, x in enumerate(offsets)} for width in (10.1, 20.2)
    )
    assert check_boxes(a, b).value("units") == 200


def test_an_image_that_one_rater_lacks_is_still_compared_between_the_others():
    both = {"x": [(*BOX, "cat")], "y": [(*BOX, "dog")]}
    result = check_boxes({"x": both["x"]}, both, both)
    assert (result.value("units"), result.value("detection_f1"), result.value("alpha_with_misses")) == (
        2,
        1,
        1,
    )


def test_swapped_classes_have_no_c_score():
    a, b = ({"i": [(*BOX, one), (50, 50, 9, 9, other)]} for one, other in (("cat", "dog"), ("dog", "cat")))
    assert check_boxes(a, b).value("c_score") == 0


def test_two_empty_masks_have_no_kappa():
    blank = {"i": np.zeros((20, 20), np.uint8)}
    result = lg.check({"A": blank, "B": blank})
    for row in (result.row("kappa_between"), *result.pixels):
        assert row["value"] is None
        assert "empty" in row["note"]
    assert result.verdict.status == "undecided"


def test_a_hole_that_the_ring_cannot_see_fails_the_image():
    result = lg.check({"A": {"i": disc(80)}, "B": {"i": disc(80) & ~disc(60)}})
    assert result.value("kappa_between", region="ring") == 1
    assert result.value("kappa_between", region="whole") < 0.5
    assert result.value("outside_ring", "A", "B") == 1
    assert result.tables["difficulty"]["passes"].tolist() == [False]


def test_a_small_class_that_is_always_misnamed_fails_by_name():
    a, b = {}, {}
    for n in range(10):
        for labelling, small in ((a, 2), (b, 3)):
            labelling[f"i{n}"] = disc(70 + n).astype(np.uint8)
            labelling[f"i{n}"][2:10, 2 : 10 + n] = small
    result = lg.check({"A": a, "B": b}, classes={"1": "field", "2": "weed", "3": "crop"})
    assert result.value("kappa_between", class_name="field") == 1
    assert result.verdict.status == "fail"
    assert result.verdict.answers[0].worst["class"] in ("weed", "crop")
    assert "weed" in repr(result) or "crop" in repr(result)


def test_images_either_side_of_the_density_limit_share_a_radius():
    def squares(grow):
        return {
            f"i{side}": np.pad(np.ones((side + grow,) * 2, bool), (50, 450 - side - grow))
            for side in (155, 158)
        }

    sources = {"A": squares(0), "B": squares(2)}
    sparse, dense = lg.check(sources).pixels.where(metric="kappa_between", region="ring")
    assert sparse["ring_radius"] == dense["ring_radius"]
    assert sparse["value"] == pytest.approx(dense["value"], abs=0.005)
    each = lg.check(sources, ring="per-image").pixels.where(metric="kappa_between", region="ring")
    assert each["ring_radius"].tolist() == [10, 3]


def test_twenty_million_pixels_are_counted_exactly():
    a, b = np.zeros((2, 8000, 5000), bool)
    a[:4000], b[1:4001] = True, True
    (row,) = lg.check({"A": {"i": a}, "B": {"i": b}}).pixels.where(metric="kappa_between", region="whole")
    assert (row["tp"], row["fn"], row["fp"], row["tn"]) == (19_995_000, 5000, 5000, 19_995_000)
    assert row["value"] == pytest.approx(0.9995, abs=1e-12)


def test_a_sweep_in_quarters_has_five_thresholds():
    a = {"i": [(*BOX, "cat")]}
    assert check_boxes(a, a, sweep="0:1:0.25").tables["sweep"].where(metric="units")[
        "threshold"
    ].tolist() == [0, 0.25, 0.5, 0.75, 1]
    assert len(check_boxes(a, a).tables["sweep"].where(metric="units")) == 10


def test_a_rare_class_of_boxes_that_is_always_misnamed_fails_by_name():
    common = [(10 * n, y, 8, 8, name) for n in range(9) for name, y in (("cat", 5), ("dog", 60))]
    a, b = ({f"i{n}": [*common, (0, 80, 9 + n, 9, rare)] for n in range(40)} for rare in ("bike", "dog"))
    result = check_boxes(a, b)
    assert result.row("alpha")["low"] > 0.8
    assert result.verdict.status == "fail"
    assert "bike" in result.verdict.sentence

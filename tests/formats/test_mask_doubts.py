"""Masks whose values could be read in two ways, where one of them gives a wrong result."""

import numpy as np
import pytest

import labelgauge as lg
from tests.formats.builders import coco, save


def disc(radius=15, x=32, value=255):
    rows, columns = np.ogrid[:64, :64]
    return ((rows - 32) ** 2 + (columns - x) ** 2 <= radius**2).astype(np.uint8) * np.uint8(value)


def marked(mask, where, value):
    mask = mask.copy()
    mask[where] = value
    return mask


def check(folder, first, second, suffix="png", **options):
    for n in range(10):
        save(folder / "A" / f"{n}.{suffix}", first(n))
        save(folder / "B" / f"{n}.{suffix}", second(n))
    return lg.check([folder / "A", folder / "B"], **options)


@pytest.mark.parametrize("speck", [np.s_[1, 1], np.s_[1:3, 1:3]])
@pytest.mark.parametrize("value", [2, 24, 100])  # a mask of only 0 and 1 is rightly read as binary
@pytest.mark.parametrize("on_empty", [False, True])
def test_a_speck_in_one_mask_changes_nothing(tmp_path, speck, value, on_empty):
    def clean(n):
        return disc(value=0 if on_empty and not n else 255)

    expected = check(tmp_path / "clean", clean, lambda n: disc(x=33))
    found = check(
        tmp_path / "specked", lambda n: marked(clean(n), speck, value * (not n)), lambda n: disc(x=33)
    )
    assert list(found.pixels) == list(expected.pixels)


def test_a_thin_grey_class_away_from_edges_is_a_class(tmp_path):
    result = check(tmp_path, *(lambda n, row=row: marked(disc(), np.s_[row, 2:60], 128) for row in (3, 58)))
    assert result.overview.classes == ("128", "255")


def test_one_grey_along_the_edge_is_no_class(tmp_path):
    result = check(tmp_path, lambda n: np.maximum(disc(), disc(16, value=100)), lambda n: disc())
    assert result.value("kappa_between") == 1


def test_a_jpeg_of_two_colours_is_refused(tmp_path):
    mask = marked(
        marked(np.zeros((512, 512, 3), np.uint8), np.s_[5:20, 3:18], (255, 0, 0)),
        np.s_[5:20, 23:38],
        (0, 255, 0),
    )
    with pytest.raises(lg.InputError, match="JPEG of several colours"):
        check(tmp_path, lambda n: mask, lambda n: mask, "jpg")


def test_masks_that_are_both_mostly_white_are_read_alike(tmp_path):
    full = 255 - disc(10)
    result = check(tmp_path, lambda n: marked(full, np.s_[:, :4], 0), lambda n: full)
    assert result.value("kappa_between") > 0.6


def numbered(order):
    mask = np.zeros((64, 64), np.uint8)
    for place, number in enumerate(order):
        mask[5 + 20 * (place // 3) :, 3 + 20 * (place % 3) :][:15, :15] = number
    return mask


def test_objects_numbered_anew_are_instances_but_swapped_classes_are_not(tmp_path):
    rng = np.random.default_rng(0)
    shuffled = check(tmp_path / "shuffled", *[lambda n: numbered(rng.permutation(6) + 1)] * 2)
    assert (shuffled.value("units"), shuffled.value("detection_f1")) == (60, 1)
    swapped = check(
        tmp_path / "swapped", lambda n: numbered(range(1, 7)), lambda n: numbered(range(6, 0, -1))
    )
    assert swapped.verdict.status == "fail"


def test_sources_without_a_value_in_common_are_named(tmp_path):
    result = check(tmp_path, lambda n: disc(value=1), lambda n: disc(value=2))
    assert any("--mask-values binary" in warning for warning in result.warnings)


def test_png_photos_beside_the_masks_are_no_rater(tmp_path):
    for n in range(3):
        save(tmp_path / f"img_{n}.png", np.random.default_rng(n).integers(0, 255, (64, 64, 3), np.uint8))
        for rater, x in (("A", 32), ("B", 33)):
            save(tmp_path / f"img_{n}_{rater}.png", disc(x=x))
    assert lg.check(f"{tmp_path}/{{image}}_{{rater}}.png").overview.raters == ("A", "B")


def test_a_standard_made_for_some_images_does_not_fail_the_rest(tmp_path):
    names = [f"{n}.png" for n in range(30)]
    a, b, gold = (
        save(
            tmp_path / f"{name}.json",
            coco(*({"image_id": n, "bbox": [1, 2, 9, 9 + n % 3 * shift]} for n in range(count)), names=names),
        )
        for name, count, shift in (("A", 30, 1), ("B", 30, 2), ("gold", 8, 0))
    )
    assert lg.check([a, b], standard=gold).value("precision", "A") == 1
    assert lg.check([a, b], standard=gold, no_shapes="empty").value("precision", "A") == 8 / 30


def test_merged_labels_inside_a_raters_folder_are_not_theirs(tmp_path):
    before = check(tmp_path, lambda n: disc(), lambda n: disc(x=34))
    lg.merge([tmp_path / "A", tmp_path / "B"]).save(tmp_path / "A" / "merged")
    after = lg.check([tmp_path / "A", tmp_path / "B"])
    assert (after.overview, after.warnings) == (before.overview, before.warnings)

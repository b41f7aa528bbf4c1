import numpy as np
import pytest

import labelgauge as lg
from tests.findings.teams import boxes, mask, team

LEAF, FRUIT = (10, 10, 40, 40, "leaf"), (100, 100, 40, 40, "fruit")
HALVES = (100, 100, 20, 40, "fruit"), (120, 100, 20, 40, "fruit")
BOX_CASES = {
    "missed": ([LEAF], "B left out this fruit, which A and C marked"),
    "extra": ([LEAF, FRUIT, (200, 0, 9, 9, "leaf")], "B added this leaf, which A and C did not mark"),
    "wrong_class": ([LEAF, (*FRUIT[:4], "leaf")], "A and C say fruit, B says leaf"),
    "loose": ([LEAF, (120, 100, 40, 40, "fruit")], "B outlined this fruit unlike A and C (33% overlap)"),
    "split_or_merged": ([LEAF, *HALVES], "A and C drew one fruit, B drew 2 pieces"),
}
ONE, TWO = (10, 10, 60, 60, 1), (150, 100, 60, 60, 2)
MASK_CASES = {
    "missed": [ONE],
    "extra": [ONE, TWO, (250, 10, 30, 30, 1)],
    "wrong_class": [ONE, (*TWO[:4], 1)],
    "loose": [ONE, (156, 100, 60, 60, 2)],
    "split_or_merged": [ONE, (150, 100, 29, 60, 2), (181, 100, 29, 60, 2)],
}


def queue(sources, **options):
    return list(lg.check(sources, **options).tables["disagreements"])


def stories(rows):
    return [(row["kind"], row["raters"]) for row in rows]


@pytest.mark.parametrize("kind", BOX_CASES)
def test_each_kind_among_boxes_is_listed_once_and_blames_the_odd_one(kind):
    right, (shapes, detail) = boxes(LEAF, FRUIT), BOX_CASES[kind]
    (row,) = queue({"A": right, "B": boxes(*shapes), "C": right})
    assert (row["rank"], row["kind"], row["raters"], row["detail"]) == (1, kind, ("B",), detail)
    assert (row["x"], row["y"], row["w"], row["h"]) == (shapes[-1] if kind == "extra" else FRUIT)[:4]
    assert stories(queue({"A": right, "B": boxes(*shapes)}, standard=right)) == [(kind, ("B",))]


@pytest.mark.parametrize("kind", MASK_CASES)
def test_each_kind_among_masks_is_listed_once_and_blames_the_odd_one(kind):
    right, wrong = mask(ONE, TWO), mask(*MASK_CASES[kind])
    assert stories(queue({"A": right, "B": wrong, "C": right})) == [(kind, ("B",))]
    assert stories(queue({"A": right, "B": wrong}, standard=right)) == [(kind, ("B",))]


@pytest.mark.parametrize("kind", BOX_CASES)
def test_two_raters_are_both_named(kind):
    expected = [("missed" if kind == "extra" else kind, ("A", "B"))]
    assert stories(queue({"A": boxes(LEAF, FRUIT), "B": boxes(*BOX_CASES[kind][0])})) == expected
    assert stories(queue({"A": mask(ONE, TWO), "B": mask(*MASK_CASES[kind])})) == expected


def test_a_merge_is_shown_by_the_shape_around_the_pieces():
    parts = boxes(*HALVES)
    for rows in (
        queue({"A": parts, "B": boxes(FRUIT), "C": parts}),
        queue({"A": parts, "B": boxes(FRUIT)}, standard=parts),
    ):
        assert [(row["kind"], row["raters"], row["w"]) for row in rows] == [("split_or_merged", ("B",), 40)]


def test_objects_within_a_matched_one_are_not_its_pieces():
    inner = (102, 102, 15, 30, "leaf"), (122, 102, 15, 30, "leaf")
    assert {row["kind"] for row in queue({"A": boxes(FRUIT), "B": boxes(FRUIT, *inner)})} == {"missed"}


def test_the_standard_outweighs_a_whole_team():
    both = boxes(LEAF, FRUIT)
    assert stories(queue({"A": both, "B": both}, standard=boxes(LEAF))) == [("extra", ("A", "B"))]
    assert stories(queue({"A": boxes(LEAF), "B": boxes(LEAF)}, standard=both)) == [("missed", ("A", "B"))]


def test_rounds_of_one_rater():
    (row,) = queue({"A": [boxes(LEAF, FRUIT), boxes(LEAF)]})
    assert (row["raters"], row["detail"]) == (("A",), "A@1 marked this fruit, A@2 did not")


@pytest.mark.parametrize("other", [(70, 38, 120, 4, 1), (0, 0, 1, 1, 0)], ids=["branch", "hole"])
def test_a_part_of_a_region_can_be_missed(other):
    blob = (0, 0, 70, 80, 1) if other[4] else (0, 0, 200, 200, 1)
    whole, part = mask(blob, other), mask(blob) if other[4] else mask(blob, (30, 30, 140, 140, 0))
    assert ("missed", ("B",)) in stories(queue({"A": whole, "B": part, "C": whole}))


def test_noise_is_bounded_and_counted():
    specks = np.zeros((200, 300), np.uint8)
    specks[::4, ::4] = 1
    rows = queue({"A": {"photo": specks}, "B": mask()})
    assert len(rows) == 20
    assert f"not listed: {50 * 75 - 20:,} smaller ones" in rows[-1]["detail"]


def test_polygons_are_not_listed_again_as_pixels():
    study = {"kind": "polygons", "images": 8}
    both, matched = (
        list(
            team(missed=0.3, study=study, options={"only": only}).tables["disagreements"].where(kind="missed")
        )
        for only in (None, "objects")
    )
    assert len(both) > 5
    assert [row["detail"] for row in both] == [row["detail"] for row in matched]


def test_the_order_is_by_weight_and_not_by_file():
    shapes = [LEAF, FRUIT, (200, 0, 9, 9, "leaf")]
    rows = queue({"A": boxes(*shapes), "B": boxes(FRUIT), "C": boxes(*shapes)})
    assert [row["w"] for row in rows] == [40, 9]
    assert rows == queue({"C": boxes(*shapes[::-1]), "B": boxes(FRUIT), "A": boxes(*shapes[::-1])})


def test_agreement_leaves_the_queue_empty():
    assert queue({"A": boxes(LEAF), "B": boxes(LEAF)}) == queue({"A": mask(ONE), "B": mask(ONE)}) == []


def test_outlines_of_a_large_region_that_lie_apart():
    right = mask((10, 10, 250, 180, 1))
    assert stories(queue({"A": right, "B": mask((14, 14, 250, 180, 1))}, standard=right)) == [
        ("loose", ("B",))
    ]


def test_a_class_that_lies_wholly_outside_the_region_of_interest():
    sources = {"A": mask(ONE, TWO), "B": mask(ONE)}
    assert queue(sources, roi=mask((0, 0, 100, 100, 1))) == []

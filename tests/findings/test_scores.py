import numpy as np
import pytest

import labelgauge as lg
from tests.findings.teams import boxes, kinds, mask, team


def test_scores_of_objects_by_hand():
    things = [(50 * n, 0, 20, 20, "leaf") for n in range(5)]
    own = [things[0], things[1], (*things[2][:4], "fruit"), (0, 100, 20, 20, "leaf")]
    among_peers = lg.check({"A": boxes(*things), "B": boxes(*own), "C": boxes(*things)})
    for result in (among_peers, lg.check({"B": boxes(*own)}, standard=boxes(*things))):
        expected = {
            "missed_share": 2 / 5,
            "extra_share": 1 / 4,
            "misnamed_share": 1 / 3,
            "rater_score": 4 / 9,
        }
        assert {metric: result.value(metric, "B") for metric in expected} == pytest.approx(expected)
    assert among_peers.value("rater_score", "A") == 1  # what the others dispute is not held against A
    assert among_peers.value("unmatched_absent") == 1


@pytest.mark.parametrize("raters", [3, 4, 7])
def test_the_score_of_masks_is_dice_where_most_others_agree(raters):
    masks = np.random.default_rng(raters).random((raters, 2, 37, 101)) < 0.4
    result = lg.check({str(n): {"a": own[0], "b": own[1]} for n, own in enumerate(masks)})
    for n, own in enumerate(masks):
        votes = 2 * (masks.sum(axis=0) - own)
        sure, surely_not = votes > raters - 1, votes < raters - 1
        both, wrong = (own & sure).sum(), (~own & sure).sum() + (own & surely_not).sum()
        assert result.value("rater_score", str(n)) == pytest.approx(2 * both / (2 * both + wrong))


def test_a_region_left_out_is_told_from_an_outline_that_wanders():
    one, two = (10, 10, 60, 60, 1), (150, 100, 60, 60, 1)
    result = lg.check({"A": mask(one), "B": mask(one, (155, 105, 50, 50, 1))}, standard=mask(one, two))
    assert (result.value("missed_share", "A"), result.value("missed_share", "B")) == (0.5, 0)
    assert result.value("relative_size", "A") == 1
    assert result.value("relative_size", "B") == pytest.approx(6100 / 7200, abs=1e-4)


def test_size_is_not_overstated_by_its_effect_on_the_others():
    result = team(size=1.1)
    assert result.value("relative_size", "B") == pytest.approx(1.21, abs=0.015)
    assert result.value("relative_size", "A") == pytest.approx(1, abs=0.015)


def test_levels_sort_the_raters():
    table = team(missed=0.4, study={"images": 100}).tables["raters"]
    assert table["level"].tolist() == ["precise", "precise", "needs review"]
    assert table["rater"][-1] == "B"


def test_hard_images_are_opened_first():
    result = team(everyone={"jitter": 5}, study={"hard_images": [4, 11], "difficulty_spread": 0})
    assert set(result.tables["worst_images"]["image"][:2]) == {"plant_05", "plant_12"}


def pair_of_masks(first, second):
    return lg.check(
        {
            name: {str(n): mask(*shapes(n))["photo"] for n in range(10)}
            for name, shapes in (("A", first), ("B", second))
        }
    )


def test_only_the_ring_fails():
    result = pair_of_masks(lambda n: [(20, 20, 150 + n, 150, 1)], lambda n: [(24, 24, 150 + n, 150, 1)])
    assert kinds(result) == {"only_the_ring"}
    assert "along the outlines" in result.verdict.sentence


def test_disagreement_outside_the_ring():
    blob = (20, 20, 160, 160, 1)
    assert "outside_ring" in kinds(pair_of_masks(lambda n: [blob], lambda n: [blob, (50, 50, 90 + n, 90, 0)]))


def test_a_class_that_fails_is_named():
    good = [(10, 10, 60, 60, 1), (100, 10, 60, 60, 2)]
    result = pair_of_masks(
        lambda n: [*good, (10, 120, 30, 30, 3)], lambda n: [*good, (25 + n, 120, 30, 30, 3)]
    )
    assert [(finding.kind, finding.classes) for finding in result.findings] == [("failing_class", ("3",))]
    assert "'3'" in result.verdict.sentence


def test_two_raters_masks_that_differ_in_size():
    result = pair_of_masks(lambda n: [(20, 20, 50 + n, 50, 1)], lambda n: [(20, 20, 50 + n, 60, 1)])
    (finding,) = (each for each in result.findings if each.kind == "sizes_differ")
    assert (finding.sentence, finding.raters) == ("B marks 20% more area than A.", ())

import json

import pytest

from labelgauge.findings.groups import groups_file
from tests.findings.teams import kinds, team


def confusing(*pairs, share=0.25):
    both_ways = [(f"class {a}", f"class {b}") for pair in pairs for a, b in (pair, pair[::-1])]
    return {"misnamed": 0.05, "confusions": dict.fromkeys(both_ways, share)}


def suggested(result):
    return sorted(json.loads(groups_file(result) or "{}").values())


def test_planted_confusions_are_recovered():
    study = {"classes": 8, "images": 60}
    found = [suggested(team(seed, everyone=confusing((1, 2), (5, 7)), study=study)) for seed in range(10)]
    assert found.count([["class 1", "class 2"], ["class 5", "class 7"]]) >= 9


def test_three_classes_become_one_group_and_the_file_gives_the_promised_gain(tmp_path):
    planted = {
        "everyone": confusing((1, 2), (2, 3), (1, 3), share=0.15),
        "study": {"classes": 8, "images": 150},
    }
    result = team(**planted)
    assert suggested(result) == [["class 1", "class 2", "class 3"]]
    (tmp_path / "groups.json").write_bytes(groups_file(result))
    grouped = team(**planted, options={"groups": tmp_path / "groups.json"})
    assert grouped.value("scale_complexity") == pytest.approx(result.tables["suggested_groups"]["gain"].sum())


@pytest.mark.parametrize("classes", [2, 3, 10])
def test_random_slips_suggest_nothing(classes):
    for seed in range(5):
        result = team(seed, everyone={"misnamed": 0.2}, study={"classes": classes, "images": 10 + 40 * seed})
        assert groups_file(result) is None
        assert "confused_classes" not in kinds(result)


def test_one_pair_among_a_thousand_classes():
    study = {"classes": 1000, "images": 1000, "objects_per_image": 30}
    assert suggested(team(everyone=confusing((17, 900)), study=study)) == [["class 17", "class 900"]]


def test_confused_classes_in_masks():
    study = {"classes": 4, "kind": "polygons"}
    result = team(everyone=confusing((1, 2)), study=study, options={"only": "pixels"})
    assert [each.classes for each in result.findings if each.kind == "confused_classes"] == [
        ("class 1", "class 2")
    ]

import random
from collections import Counter

import krippendorff
import pytest

import labelgauge as lg
from tests.ratings.builders import rated


def team(slips, *, images=80, seed=0, answers="xyz"):
    """Raters who each give a random answer on some share of the images."""
    rng = random.Random(seed)
    truth = rng.choices(answers, k=images)
    return {
        name: [rng.choice(answers) if rng.random() < share else answer for answer in truth]
        for name, share in slips.items()
    }


@pytest.mark.parametrize("third", ["C", "standard"])
def test_the_weakest_rater_is_named(third):
    result = lg.check(rated(team({"A": 0.05, "B": 0.6, third: 0.02})))
    assert [(each.kind, each.raters) for each in result.findings] == [("answers_differ", ("B",))]
    levels = {row["rater"]: row["level"] for row in result.tables["raters"]}
    assert levels["B"] == "needs review" != levels["A"]
    assert "needs review: B" in repr(result)
    assert "Open first" in repr(result)


def test_equals_are_seldom_accused():
    studies = (rated(team(dict.fromkeys("ABCD", 0.2), images=40, seed=seed)) for seed in range(100))
    assert sum(any(each.raters for each in lg.check(study).findings) for study in studies) <= 4


def test_of_two_raters_neither_is_blamed():
    result = lg.check(rated(team({"A": 0, "B": 0.8})))
    assert set(result.tables["raters"]["level"]) == {"not ranked"}
    assert not any(each.raters for each in result.findings)


def test_always_giving_the_commonest_answer_scores_nothing():
    careful = ["good"] * 190 + ["bad"] * 10
    result = lg.check(rated({"A": careful, "B": ["good"] * 200, "C": careful, "D": careful}))
    assert result.value("rating_score", "B") < 0
    assert result.findings[0].raters == ("B",)


@pytest.mark.parametrize("raters", ["ABC", "ABCD", "ABCDE"])
@pytest.mark.parametrize("scale", ["nominal", "ordinal", "interval"])
def test_the_score_is_alpha_with_the_middle_answer_of_the_others(raters, scale):
    answers = team(dict.fromkeys(raters, 0.4), answers=(1, 2, 3, 7))
    answers["B"][:20] = [None] * 20
    pairs = []
    for own, *others in zip(*answers.values(), strict=True):
        others = sorted(filter(None, others))
        ((commonest, votes),) = Counter(others).most_common(1)
        if scale != "nominal":
            pairs.append((own, sorted([others[(len(others) - 1) // 2], own, others[len(others) // 2]])[1]))
        elif 2 * votes > len(others):
            pairs.append((own, commonest))
    expected = krippendorff.alpha(list(zip(*pairs, strict=True)), level_of_measurement=scale)
    assert lg.check(rated(answers), scale=scale).value("rating_score", "A") == pytest.approx(expected)


def test_a_rater_who_contradicts_themselves_is_named():
    answers = team({"A@1": 0, "A@2": 0, "B@1": 0, "B@2": 0.7, "C@1": 0, "C@2": 0.02})
    assert [(each.kind, each.raters) for each in lg.check(rated(answers)).findings] == [
        ("inconsistent", ("B",))
    ]

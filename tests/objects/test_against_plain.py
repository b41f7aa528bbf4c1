"""The vectorised object analysis gives what the plain one does."""

import random
from itertools import combinations

import pytest

import labelgauge as lg
from tests.helpers import boxes
from tests.objects import plain

CLASSES = ["ant", "bee", "cat", "dog"]


def random_study(seed, raters, *, images=4, objects=4):
    """Whole-number boxes on a small grid, so that many overlaps tie. Some images are empty, or not had."""
    rng = random.Random(seed)
    study = {f"R{n:02}": {} for n in range(raters)}
    for image in range(images):
        truth = [
            [rng.randint(0, 8), rng.randint(0, 8), rng.randint(2, 6), rng.randint(2, 6), rng.choice(CLASSES)]
            for _ in range(rng.randint(0, objects))
        ]
        for own in study.values():
            if image == 0 or rng.random() < 0.85:
                own[f"i{image}"] = [
                    (
                        *(value + rng.choice([0, 0, 0, 1, -1]) for value in box[:4]),
                        rng.choice([box[4], box[4], *CLASSES]),
                    )
                    for box in truth * rng.choice([1, 1, 1, 2])
                    + [[3, 3, 4, 4, "ant"], [1, 1, 9, 9, "bee"]] * (image == 0)
                    if rng.random() < 0.8
                ]
    return study


def check(study, **options):
    return lg.check({rater: boxes(images) for rater, images in study.items()}, **options)


def assert_figures(result, expected, *raters, class_name=None):
    for metric, value in expected.items():
        found = result.value(metric, *raters, class_name=class_name)
        assert found == (None if value is None else pytest.approx(value, abs=1e-9)), (
            metric,
            raters,
            class_name,
        )


def some(figures, *names):
    return {name: figures[name] for name in names}


@pytest.fixture(params=["held", "in blocks"])
def pairs(request, monkeypatch):
    """A crowded image has too many pairs to hold. Here a handful is too many."""
    if request.param == "in blocks":
        monkeypatch.setattr("labelgauge.objects.overlaps.MOST_PAIRS_HELD", 3)
        monkeypatch.setattr("labelgauge.objects.overlaps.PAIRS_HELD_PER_SHAPE", 0)
        monkeypatch.setattr("labelgauge.geometry.boxes.CANDIDATES_AT_ONCE", 60)


@pytest.mark.usefixtures("pairs")
@pytest.mark.parametrize("seed", range(40))
def test_team_pairs_classes_and_raters(seed):
    study = random_study(seed, 2 + seed % 4)
    kind, threshold = ["iou", "iom"][seed % 3 == 0], [0.5, 0.25, 0.0, 0.75, 1.0][seed % 5]
    groups = {"insect": ["ant", "bee"], "EXCLUDED": ["dog"]}
    result = check(study, overlap=kind, threshold=threshold, groups=groups)
    found = plain.scenes(study, threshold, kind)
    team = plain.team_figures(found)
    assert_figures(result, team)

    for pair in combinations(study, 2):
        figures = plain.team_figures(
            plain.restricted(found, lambda shape, pair=pair: shape.rater in pair, list(pair))
        )
        assert_figures(
            result,
            some(
                figures,
                "detection_f1",
                "alpha",
                "class_agreement",
                "l_score",
                "l_score_matched",
                "label_set_agreement",
            ),
            *pair,
        )

    for label in {shape.label for _, shapes, _ in found for shape in shapes}:
        figures = plain.team_figures(plain.restricted(found, lambda shape, label=label: shape.label == label))
        expected = some(figures, "units", "detection_f1", "l_score", "l_score_matched")
        expected["alpha"] = plain.alpha([[each == label for each in unit] for unit in plain.labels(found)])
        scores = [
            plain.class_scores(plain.neighbourhood(unit, shapes))
            for _, shapes, units in found
            for unit in units
        ]
        expected["c_score"] = plain.average(each.get(label) for each in scores)
        assert_figures(result, expected, class_name=label)

    kept = [[label for label in unit if label != "dog"] for unit in plain.labels(found)]
    grouped = [["cat" if label == "cat" else "insect" for label in unit] for unit in kept]
    assert_figures(result, {"scale_complexity": plain.difference(plain.alpha(grouped), plain.alpha(kept))})

    for metric, amount in (
        ("count_granularity", lambda shape: 1),
        ("size_granularity", lambda shape: shape.area),
    ):
        for rater, value in plain.granularity(found, amount).items():
            assert_figures(result, {metric: value}, rater)
    for rater in study if len(study) > 2 else ():
        others = plain.scenes({name: own for name, own in study.items() if name != rater}, threshold, kind)
        assert_figures(
            result, {"vitality": plain.difference(team["alpha"], plain.alpha(plain.labels(others)))}, rater
        )


@pytest.mark.parametrize("raters", [20, 70])
def test_many_raters(raters):
    study = random_study(raters, raters, images=1, objects=0)
    assert_figures(check(study), plain.team_figures(plain.scenes(study)))


def test_a_crowded_image_is_cut_into_bands_without_losing_a_pair():
    rng = random.Random(0)
    truth = [
        (rng.uniform(0, 40), rng.uniform(0, 900), rng.uniform(5, 30), rng.choice([8, 20, 60]))
        for _ in range(60)
    ]
    study = {
        rater: {
            "i": [(x + rng.gauss(0, 2), y + rng.gauss(0, 2), w, h, rng.choice("ab")) for x, y, w, h in truth]
        }
        for rater in "AB"
    }
    assert_figures(check(study), plain.team_figures(plain.scenes(study)))


@pytest.mark.parametrize("seed", range(8))
def test_the_sweep_equals_a_check_at_each_threshold(seed):
    study = random_study(seed, 3)
    for row in check(study, sweep="0:1:0.25").tables["sweep"]:
        value = plain.team_figures(plain.scenes(study, row["threshold"]))[row["metric"]]
        assert row["value"] == (None if value is None else pytest.approx(value, abs=1e-9))


@pytest.mark.parametrize("seed", range(8))
def test_rounds_and_the_standard(seed):
    a1, a2, b, gold = random_study(seed, 4).values()
    a2 = {image: own for image, own in a2.items() if image in a1}
    result = lg.check({"A": [boxes(a1), boxes(a2)], "B": boxes(b)}, standard=boxes(gold))
    assert_figures(result, plain.team_figures(plain.scenes({"A": a1, "B": b})))
    assert_figures(result, plain.team_figures(plain.scenes({"1": a1, "2": a2})), "A")
    for rater, own, round in (("A", a1, None), ("B", b, None), ("A", a2, 2)):
        units = [unit for _, _, units in plain.scenes({rater: own, "standard": gold}) for unit in units]
        matched = [unit for unit in units if len(unit) == 2]
        drawn = sum(shape.rater == rater for unit in units for shape in unit)
        expected = {
            "precision": plain.share(len(matched), drawn),
            "recall": plain.share(len(matched), sum(map(len, units)) - drawn),
            "class_accuracy": plain.share(sum(a.label == b.label for a, b in matched), len(matched)),
        }
        assert {metric: result.value(metric, rater, round=round) for metric in expected} == pytest.approx(
            expected
        )


@pytest.mark.parametrize("seed", range(8))
def test_order_never_matters(seed):
    study, rng = random_study(seed, 4), random.Random(seed)

    def shuffled(items):
        return rng.sample(list(items), len(items))

    mixed = {
        rater: {image: shuffled(own) for image, own in shuffled(images.items())}
        for rater, images in shuffled(study.items())
    }
    one, other = check(study, overlap="iom"), check(mixed, overlap="iom")
    for name in one.tables:
        assert list(one.tables[name]) == list(other.tables[name]), name

import io

import pytest
from rich.cells import cell_len
from rich.console import Console

import labelgauge as lg
from labelgauge.simulation import Habits, demo_study, simulate
from tests.findings.teams import boxes, mask, team


def shown(result, width=100):
    Console(file=(text := io.StringIO()), width=width, force_terminal=False).print(result)
    return text.getvalue()


@pytest.fixture(scope="module")
def demo():
    return lg.check(demo_study())


@pytest.mark.parametrize(("width", "height"), [(100, 33), (80, 40), (60, 50)])
def test_the_screen_fits_and_keeps_what_matters(demo, width, height):
    lines = shown(demo, width).splitlines()
    assert len(lines) <= height
    assert max(map(cell_len, lines)) <= width
    text = " ".join(" ".join(lines).split())
    assert text.isascii()
    for part in ("16 images", "FAIL", "'unripe fruit'", "B leaves out", "needs review", "Open first"):
        assert part in text
    assert all(answer.question in text for answer in demo.verdict.answers)


def test_many_raters_and_classes_fit_too():
    study = {"images": 1500, "raters_per_image": 3, "classes": 1000}
    result = team(raters=["B", *map(str, range(499))], missed=0.9, study=study)
    assert len(shown(result).splitlines()) <= 33
    assert "needs review: B" in shown(result)


def test_names_stay_text():
    result = team(raters=["B", "[red]x", "\x1b[2Jy\nz"], missed=0.4, study={"classes": ["[b]", "</x>"]})
    for text in (shown(result), repr(result), repr(lg.compare(result, result))):
        assert "\x1b" not in text
    assert "[red]x" in shown(result)
    assert "\\x1b[2Jy\\nz" in shown(result)


def test_an_undefined_figure_says_why():
    apart = {"A": boxes((0, 0, 9, 9, "cat")), "B": boxes((50, 0, 9, 9, "dog"))}
    assert "alpha is undefined: it needs objects that two found" in shown(lg.check(apart))
    assert "undefined" in shown(lg.check({"A": mask(), "B": mask(), "C": mask()}))


def test_ratings_have_their_questions(shared):
    result = lg.check(shared / "data/ratings/four_observers.csv")
    (answer,) = result.verdict.answers
    assert (answer.name, round(answer.worst["value"], 3)) == ("rating", 0.743)
    assert "tentative alpha" in shown(result)


def test_distances_and_slices_are_shown():
    text = shown(
        team(study={"kind": "polygons", "images": 12}, options={"distances": True, "by": "{group}_*"})
    )
    assert "hausdorff_95" in text
    assert "plant 0." in text


def test_an_alpha_just_short_of_its_limit_is_called_tentative():
    result = lg.check(simulate(images=40, raters=dict.fromkeys("AB", Habits(misnamed=0.1)), kind="boxes"))
    assert 0.667 < result.value("alpha") < 0.8
    assert "tentative alpha" in shown(result)

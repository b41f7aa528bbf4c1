import base64
import io
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import labelgauge as lg
from labelgauge.api import queue
from labelgauge.api.show import render_report
from labelgauge.report.charts.model import Axis
from labelgauge.report.glossary import term, without_paths
from labelgauge.report.page import review
from labelgauge.simulation import Habits, simulate
from tests.helpers import write_study
from tests.report.studies import KINDS, disc, page_of, plates_in, result_of, simulated, without_photos


def pixels_of(uri):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(uri.partition(",")[2])))) > 0


def test_the_same_study_gives_the_same_bytes_on_any_number_of_cores():
    assert render_report(lg.check(simulated(), jobs=1)) == render_report(lg.check(simulated(), jobs=3))


def test_writing_the_report_does_not_import_matplotlib():
    code = (
        "import sys, labelgauge as lg; from labelgauge.api.show import render_report;"
        "a, b = ({'x': lg.Boxes([[left, 0, 5, 5]])} for left in (0, 9));"
        "render_report(lg.check({'A': a, 'B': b}));"
        "sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_photos_can_be_left_out():
    assert all(plate["photo"] for plate in plates_in(page_of(result_of("boxes"))))
    page = page_of(lg.check(simulated(), photos=False))
    assert plates_in(page)
    assert "image/jpeg" not in page
    assert "The photos were left out." in page


def test_a_saved_result_has_its_charts_but_no_pictures(tmp_path):
    result_of("polygons").save(tmp_path / "saved")
    page = page_of(lg.load(tmp_path / "saved"))
    assert plates_in(page) == []
    assert "A saved result holds no labels" in page
    assert page.count('id="chart-') == page_of(result_of("polygons")).count('id="chart-') > 5


def test_no_absolute_path_gets_in(tmp_path):
    folder = tmp_path / "Jo Private"
    sources = write_study(folder, simulated(), "labelme")
    (folder / "A_1" / "broken.json").write_text("{")
    result = lg.check([each.replace("=", f"={folder}/") for each in sources], skip_bad=True)
    assert any(str(folder) in warning for warning in result.warnings)
    page = page_of(result)
    assert "broken.json" in page
    assert "Private" not in page
    assert tmp_path.name not in page


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        ("/home/jo/a.json and /data/my labels/b.json differ", "…/a.json and …/b.json differ"),
        (r"Skipped 'C:\Users\Jo Private\a.xml' (\\server\share\b.xml)", "Skipped '…/a.xml' (…/b.xml)"),
        ("labels/A/1.json has 1/2 and/or 3 / 4", "labels/A/1.json has 1/2 and/or 3 / 4"),
    ],
)
def test_paths_are_cut_to_their_last_name(text, cut):
    assert without_paths(text) == cut


def test_the_ring_and_the_disputed_pixels_are_those_of_the_method():
    masks = KINDS["masks"]()
    plate = plates_in(page_of(lg.check(masks, ring=2)))[0]
    a, b = (masks[rater][plate["image"]] for rater in "AB")
    edge = (a | b) & ~ndimage.binary_erosion(a | b)
    assert np.array_equal(pixels_of(plate["ring"]), ndimage.binary_dilation(edge, np.ones((5, 5))))
    assert np.array_equal(pixels_of(plate["disputed"]), a ^ b)


def test_a_mask_is_outlined_along_its_pixels():
    a, b = np.zeros((2, 40, 100), bool)
    a[10:20, 70:90] = True
    (mark,) = plates_in(page_of(lg.check({"A": {"x": a}, "B": {"x": b}})))[0]["marks"]
    assert mark[4] == "M70 10h20v10h-20z"


def test_a_volume_is_shown_by_its_most_disputed_slice():
    (plate,) = plates_in(page_of(result_of("volumes")))
    assert plate["notes"] == ["Slice 9 of 12, the most disputed of this volume."]
    assert pixels_of(plate["disputed"]).sum() == 144


def test_noisy_masks_are_drawn_coarser_and_that_is_said():
    a, b = np.random.default_rng(0).random((2, 900, 900)) < 0.4
    page = page_of(lg.check({"A": {"x": a}, "B": {"x": b}}, background="0"))
    assert "drawn at 1/3 of their resolution" in plates_in(page)[0]["notes"][0]
    assert len(page) < 1_500_000


def test_it_holds_the_worst_images_and_says_so(monkeypatch):
    monkeypatch.setattr(queue, "MOST_IMAGES", 10)
    result = lg.check(without_photos(simulated(images=40)))
    ranked = list(dict.fromkeys(result.tables["disagreements"]["image"]))
    page = page_of(result)
    plates = plates_in(page)
    images = [plate["image"] for plate in plates]
    assert images[:5] == result.tables["worst_images"]["image"][:5].tolist()
    assert ranked[0] in images
    assert f"only 10 of the {len(ranked)} images" in page
    kinds = {spot["kind"] for plate in plates for spot in plate["spots"]}
    assert kinds == set(result.tables["disagreements"]["kind"])


def test_pictures_stop_at_the_limit_of_size(monkeypatch):
    monkeypatch.setattr(review, "MOST_BYTES", 1)
    assert "pictures of only 1 of the" in render_report(result_of("boxes")).decode()


def test_many_raters_and_classes_are_cut_to_the_worst():
    raters = {f"R{n:02}": Habits(missed=0.6 * (n == 57)) for n in range(60)}
    study = simulate(images=300, raters=raters, kind="boxes", raters_per_image=3, classes=100, standard=True)
    page = page_of(lg.check(without_photos(study)))
    assert page.count('class="panel card"') == 12
    assert '<h3 title="R57">' in page
    assert "only 12 of 60 raters" in page
    assert "only 20 of 100 classes" in page


def test_perfect_agreement_has_nothing_to_review():
    masks = {str(n): disc((20, 20), 5 + n) for n in range(12)}
    page = page_of(lg.check({"A": masks, "B": masks}))
    assert "Nothing needs fixing" in page
    assert "There is no disagreement to review." in page


def test_slices_tests_and_time_have_their_sections():
    study = without_photos(simulated(images=40))
    names = np.array([f"{'shed' if n % 2 else 'field'}_{n}" for n in range(40)], object)
    page = page_of(lg.check(replace(study, images=names, paths=names), by="{group}_*"))
    for part in ("chart-slices", "tests-table", "chart-drift", "chart-fatigue", "work-periods-table"):
        assert f'id="{part}"' in page
    assert "shed (20)" in page


@pytest.mark.parametrize("kind", ["polygons", "whole-image labels"])
def test_every_measure_is_explained(kind):
    assert [metric for metric in set(result_of(kind).summary["metric"]) if not term(metric).meaning] == []


@pytest.mark.parametrize("values", [(0, 1), (-0.03, 1), (0.8, 1.2), (5, 5), (0, 16_400), (-0.31, 0.0002), ()])
def test_an_axis_holds_its_values_between_a_few_ticks(values):
    axis = Axis.around([*values, None, float("nan")])
    assert axis.low <= min(values, default=0) <= max(values, default=0) <= axis.high
    assert 2 <= len(axis.ticks) <= 8

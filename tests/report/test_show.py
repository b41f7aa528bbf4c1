import numpy as np
import pytest
from PIL import Image

import labelgauge as lg
from labelgauge.api.show import show
from labelgauge.options.views import VIEWS
from labelgauge.report.charts import CHARTS, charts_of
from labelgauge.report.figures.sheet import encode
from tests.helpers import labelgauge, write_study
from tests.report.studies import KINDS, disc, encoded, hostile_study, result_of, simulated, without_photos


def texts(figure):
    return {each.get_text() for each in figure.findobj(lambda artist: hasattr(artist, "get_text"))}


def segments(axes):
    return [
        line for each in axes.collections if hasattr(each, "get_segments") for line in each.get_segments()
    ]


def test_every_chart_is_drawn():
    options = {"by": "plant_{group}", "distances": True}
    result = lg.check(without_photos(simulated("polygons", images=18, objects_per_image=3)), **options)
    charts = charts_of(result)
    assert list(charts) == list(CHARTS)
    for name, chart in charts.items():
        figure = result.show(name)
        assert len(figure.axes) == len(chart.panels)
        assert chart.title in texts(figure)


def test_a_chart_shows_the_figures_of_the_summary():
    result = result_of("boxes")
    line = result.show("sweep").axes[0].lines[0]
    rows = result.tables["sweep"].where(metric="detection_f1", raters=())
    assert np.array_equal(line.get_xydata(), np.column_stack([rows["threshold"], rows["value"]]))
    assert f"{result.value('detection_f1', 'A', 'B'):.2f}" in texts(result.show("matrix").axes[0])


@pytest.mark.parametrize("view", VIEWS)
def test_every_view_is_drawn(view):
    figure = result_of("polygons").show("plant_1", view=view)
    assert len(figure.axes) == (7 if view in ("side-by-side", "groups") else 1)
    expected = {
        "groups": "fruit",
        "ring": "ring",
        "units": "unit in dispute",
        "disagreements": "pixels in dispute",
    }
    assert expected.get(view, "B@2") in texts(figure)
    assert encode(figure, "png", dpi=30).startswith(b"\x89PNG")


def test_the_units_drawn_are_those_that_were_counted():
    result = result_of("boxes")
    counted = result.tables["images"].where(image="plant_2", raters=())
    names = [each.get_text() for each in result.show("plant_2", view="units").axes[0].texts]
    assert len(names) == counted.where(metric="units")["value"][0]
    assert names.count("1 of 3") == counted.where(metric="lone_units")["value"][0]


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_label_is_drawn(kind):
    result = result_of(kind)
    first = result.show(result.run.study.images[0], view="side-by-side").axes[0]
    if kind == "whole-image labels":
        assert first.get_title("left") == "A: focus sharp"
    elif kind == "keypoints":
        assert any(len(each.get_offsets()) >= 3 for each in first.collections)
    else:
        assert segments(first)


def test_a_box_is_drawn_where_it_is():
    result = lg.check({"A": {"x": lg.Boxes([[10, 20, 30, 40]])}, "B": {"x": lg.Boxes([[12, 20, 30, 40]])}})
    axes = result.show("x", view="side-by-side").axes[0]
    assert segments(axes)[0].tolist() == [[10, 20], [40, 20], [40, 60], [10, 60], [10, 20]]
    assert axes.yaxis_inverted()


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_the_same_figure_gives_the_same_bytes(kind):
    first, second = (encode(result_of("masks").show("x", view="ring"), kind, dpi=40) for _ in range(2))
    assert first == second
    assert b"CreationDate" not in first
    assert b"<dc:date>" not in first


def test_names_are_not_taken_for_formulas_and_missing_glyphs_are_no_warning():
    result = lg.check(hostile_study((r"$\nonsense{$", "$x$", "猫", "_hidden")))
    for figure in (result.show("classes"), result.show("$x$")):
        assert {r"$\nonsense{$", "_hidden"} <= texts(figure)
        assert b"$x$" in encode(figure, "svg")


@pytest.mark.parametrize(
    ("what", "view", "message"),
    [
        ("plant_9", None, "no image 'plant_9'.*The study has plant_1, plant_2.*The charts are: verdict"),
        ("plant_1", "rings", "Did you mean 'ring'"),
        ("plant_1", "ring", "a ring needs masks or polygons.*Its views are: overlay, side-by-side"),
        ("plant_1", "groups", "--groups"),
        ("whole-vs-ring", None, "no chart 'whole-vs-ring'. Choose from: verdict, raters, matrix"),
    ],
)
def test_what_cannot_be_drawn_lists_the_choices(what, view, message):
    with pytest.raises(lg.InputError, match=message):
        result_of("boxes").show(what, view=view)


@pytest.mark.parametrize("view", ["overlay", "disagreements"])
def test_one_image_is_drawn_without_measuring_the_others(tmp_path, monkeypatch, view):
    for rater in "AB":
        for image in "xy":
            shape = (48, 64) if image == "x" or rater == "A" else (30, 30)  # measuring y would fail
            mask = disc((20, 20), 6 if rater == "A" else 12, shape)
            (tmp_path / f"{image}_{rater}.png").write_bytes(encoded(mask))
    monkeypatch.chdir(tmp_path)
    show(["{image}_{rater}.png"], tmp_path / "out.svg", image="X.jpg", chart=None, view=view)
    assert (tmp_path / "out.svg").read_bytes().startswith(b"<?xml")


def test_the_command_draws_from_sources_and_from_a_saved_result(tmp_path):
    sources = write_study(tmp_path, simulated(), "coco")
    drawn = labelgauge("show", *sources, "--image", "plant_2", "--view", "units", "-o", "a.png", cwd=tmp_path)
    assert (drawn.returncode, drawn.stderr) == (0, "")
    with Image.open(tmp_path / "a.png") as image:
        assert image.width == 1400
    result_of("boxes").save(tmp_path / "saved")
    for _ in range(2):  # its own earlier output may be replaced
        show([str(tmp_path / "saved")], tmp_path / "b.pdf", image=None, chart="matrix", view=None)
    assert (tmp_path / "b.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    ("output", "image", "chart", "message"),
    [
        ("mine.png", None, "matrix", "exists, and is not overwritten"),
        ("a.jpg", None, "matrix", "must end in one of .png, .svg, .pdf"),
        ("a.png", None, None, "either --image NAME.*verdict, raters"),
        ("a.png", None, "sweeps", "Did you mean 'sweep'"),
        ("a.png", "x", None, "holds no labels"),
    ],
)
def test_bad_usage_is_explained(tmp_path, output, image, chart, message):
    result_of("masks").save(tmp_path / "saved")
    (tmp_path / "mine.png").write_bytes(b"mine")
    with pytest.raises(lg.InputError, match=message):
        show([str(tmp_path / "saved")], tmp_path / output, image=image, chart=chart, view=None)
    assert (tmp_path / "mine.png").read_bytes() == b"mine"

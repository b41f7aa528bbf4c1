import io
import pickle

import numpy as np
import pytest
from PIL import Image

from labelgauge.simulation import Habits, demo_files, demo_study, simulate


def drawn_and_true(habits, *, kind="boxes", images=2000, **options):
    study = simulate(images=images, raters={"A": habits}, standard=True, kind=kind, **options)
    return study, study.shapes[study.shapes.labelling == 0], study.shapes[study.shapes.labelling == 1]


def sides(shapes):
    return shapes.box[:, 2:] - shapes.box[:, :2]


@pytest.fixture(params=["boxes", "polygons"])
def kind(request):
    return request.param


def test_a_faultless_rater_draws_the_standard(kind):
    _, drawn, true = drawn_and_true(Habits(jitter=0), kind=kind, images=20)
    assert np.array_equal(drawn.box, true.box)
    assert np.array_equal(drawn.label, true.label)


@pytest.mark.parametrize(
    ("habits", "share"),
    [(Habits(missed=0.3), 0.7), (Habits(extra=0.2), 1.2), (Habits(split=0.1), 1.1), (Habits(missed=1), 0)],
)
def test_faults_change_the_number_of_shapes_as_asked(kind, habits, share):
    _, drawn, true = drawn_and_true(habits, kind=kind, images=1000)
    assert len(drawn) / len(true) == pytest.approx(share, abs=0.025)


def test_jitter_is_in_pixels_and_size_is_a_factor(kind):
    _, drawn, true = drawn_and_true(Habits(jitter=2), difficulty_spread=0)
    assert np.std(drawn.box - true.box) == pytest.approx(2, rel=0.02)
    _, drawn, true = drawn_and_true(Habits(jitter=0, size=1.1), kind=kind, images=50, classes=1)
    assert np.median(sides(drawn) / sides(true)) == pytest.approx(1.1, abs=0.001)


def test_only_the_named_classes_are_confused():
    study, drawn, true = drawn_and_true(Habits(confusions={("leaf", "stem"): 0.3}), difficulty_spread=0)
    leaf, wrong = true.label == study.classes.index("leaf"), drawn.label != true.label
    assert wrong[leaf].mean() == pytest.approx(0.3, abs=0.025)
    assert not wrong[~leaf].any()
    assert set(drawn.label[wrong]) == {study.classes.index("stem")}


def test_a_habit_changes_from_an_image_on():
    _, drawn, true = drawn_and_true(Habits(later=(30, Habits(misnamed=1))), images=50)
    assert np.array_equal(drawn.label != true.label, true.image >= 30)


def test_hard_images_have_three_times_the_error():
    _, drawn, true = drawn_and_true(Habits(), hard_images=range(1000))
    errors = np.abs(drawn.box - true.box)
    assert errors[true.image < 1000].mean() / errors[true.image >= 1000].mean() == pytest.approx(3, rel=0.06)


def test_raters_share_out_the_images_and_work_in_order():
    study = simulate(
        images=500, raters=dict.fromkeys("EDCBA", Habits()), rounds=2, raters_per_image=3, kind="boxes"
    )
    coverage = study.coverage
    assert study.raters == tuple("ABCDE")
    assert (np.diff(coverage.image * 10 + coverage.labelling) > 0).all()
    assert set(np.bincount(coverage.image)) == {6}
    assert np.bincount(coverage.labelling) == pytest.approx(300, abs=40)
    assert set(study.shapes.image * 10 + study.shapes.labelling) == set(
        coverage.image * 10 + coverage.labelling
    )
    assert (
        np.diff([*coverage.time[coverage.labelling == 0], *coverage.time[coverage.labelling == 1]]) > 0
    ).all()


def test_adding_a_rater_changes_nobody_elses_work_but_a_seed_does():
    def boxes_of_b(raters, seed):
        shapes = simulate(images=5, raters=dict.fromkeys(raters, Habits()), seed=seed).shapes
        return shapes.box[shapes.labelling == raters.index("B")]

    assert np.array_equal(boxes_of_b("B", 0), boxes_of_b("ABC", 0))
    assert not np.array_equal(boxes_of_b("B", 0), boxes_of_b("B", 1))


def test_images_may_be_empty(kind):
    study = simulate(images=2, raters={"A": Habits()}, objects_per_image=0, kind=kind)
    assert (len(study.shapes), len(study.coverage), study.classes) == (0, 2, ())
    assert Image.open(io.BytesIO(study.photos[0]())).size == (640, 480)


def test_a_photo_shows_the_true_objects():
    study = pickle.loads(pickle.dumps(demo_study()))
    photo = np.asarray(Image.open(io.BytesIO(study.photos[0]())), float)
    truth = study.drawings(0)[len(study.labellings) - 1]
    for name, channel in ("leaf", 1), ("ripe fruit", 0):
        colours = photo[truth.classes[study.classes.index(name)].to_array(truth.shape)]
        assert np.mean(colours.argmax(axis=1) == channel) > 0.9


def test_the_demo_is_the_same_each_time():
    files = dict(demo_files())
    assert len(files) == 16 * 8 + 1
    assert files == dict(demo_files())

"""The tracker and the alerts, in process."""

import json
import os
import threading
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import labelgauge as lg
from labelgauge.api.live import tracker as tracking
from labelgauge.api.live.alerts import Alerts
from labelgauge.api.live.tracker import Tracker
from labelgauge.formats.writers import write_labelling
from labelgauge.simulation import Habits, simulate
from labelgauge.table import Table
from tests.protocol.builders import figures, write


def labelled(folder, format, kind="polygons", images=6, raters="ABC"):
    habits = dict.fromkeys(raters, Habits(missed=0.1))
    study = simulate(images=images, raters=habits, kind=kind, size=(96, 72), classes=2, objects_per_image=3)
    return {rater: write(folder / rater, write_labelling(study, n, format)) for n, rater in enumerate(raters)}


def edit(file, change):
    change(document := json.loads(file.read_bytes()))
    before = file.stat().st_mtime_ns
    file.write_text(json.dumps(document))
    os.utime(file, ns=(before + 1000, before + 1000))  # two writes may fall within one tick of the clock


def recounted(tracker, sources, **options):
    """How many images a refresh counts, whose figures must be those of a fresh check."""
    assert tracker.refresh(patient=False)
    assert figures(tracker.state.result) == pytest.approx(figures(lg.check(sources, **options)))
    return tracker.state.recounted


def test_only_the_affected_images_are_counted_again(tmp_path):
    sources = labelled(tmp_path, "labelme")
    tracker = Tracker(sources, {}, None)
    assert recounted(tracker, sources) == 6
    assert not tracker.refresh()
    edit(tmp_path / "A/plant_3.json", lambda labels: labels["shapes"].pop())
    assert recounted(tracker, sources) == 1
    for rater in "AB":  # a new first image renumbers all the others
        (tmp_path / rater / "first.json").write_bytes((tmp_path / rater / "plant_2.json").read_bytes())
    assert recounted(tracker, sources) == 1
    (tmp_path / "B/plant_1.json").unlink()
    assert recounted(tracker, sources) == 1
    (tmp_path / "C/plant_1.json").unlink()
    assert recounted(tracker, sources) == 0
    edit(tmp_path / "A/plant_4.json", lambda labels: labels["shapes"][0].update(label="a new class"))
    assert recounted(tracker, sources) == 6


def test_an_outline_that_changes_within_its_box_is_seen(tmp_path):
    sources = labelled(tmp_path, "labelme")
    tracker, file = Tracker(sources, {}, None), tmp_path / "A/plant_1.json"
    edit(file, lambda labels: labels["shapes"][0].update(points=[[0, 0], [60, 0], [60, 60]]))
    tracker.refresh()
    edit(file, lambda labels: labels["shapes"][0].update(points=[[0, 0], [0, 60], [60, 60]]))
    assert recounted(tracker, sources) == 1


def test_a_new_export_is_counted_only_where_it_differs(tmp_path):
    sources = labelled(tmp_path, "coco")
    tracker = Tracker(sources, {}, None)
    tracker.refresh()
    edit(next(sources["B"].iterdir()), lambda coco: coco["annotations"].pop(0))
    assert recounted(tracker, sources) == 1


def test_a_changed_list_of_classes_is_followed(tmp_path):
    sources = labelled(tmp_path, "yolo", "boxes")
    tracker = Tracker(sources, {}, None)
    tracker.refresh()
    (sources["A"] / "classes.txt").write_text("class 2\nclass 1")
    assert recounted(tracker, sources) == 6


def save_mask(path, left, value=255, other=0):
    mask = np.zeros((40, 60), np.uint8)
    mask[10:30, left : left + 20], mask[32:38, 5:15] = value, other
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(mask).save(path)


def test_masks_are_all_counted_again_when_their_meaning_changes(tmp_path):
    for n in range(5):
        save_mask(tmp_path / f"{n}_A.png", 10, 1)
        save_mask(tmp_path / f"{n}_B.png", 11 + n, 1)
    tracker = Tracker(sources := str(tmp_path / "{image}_{rater}.png"), {}, None)
    tracker.refresh()
    save_mask(tmp_path / "2_A.png", 25, 1)
    assert recounted(tracker, sources) == 1
    save_mask(tmp_path / "3_A.png", 10, 1, other=2)
    assert recounted(tracker, sources) == 5


@pytest.mark.parametrize("format", ["labelme", "masks"])
def test_a_half_written_file_is_waited_for_and_named_if_it_stays_so(tmp_path, monkeypatch, format):
    sources = labelled(tmp_path, format, images=30)
    tracker, file = Tracker(sources, {}, None), next(sources["A"].rglob("plant_17.*"))
    tracker.refresh()
    whole, before = file.read_bytes(), tracker.state
    monkeypatch.setattr(tracking, "PATIENCE_SECONDS", 1000)
    for length in 0, len(whole) // 2:
        file.write_bytes(whole[:length])
        assert not tracker.refresh()
        assert tracker.state is before
    monkeypatch.setattr(tracking, "PATIENCE_SECONDS", 0)
    assert tracker.refresh()
    assert [str(file) in line for line in tracker.state.waiting] == [True]
    assert len(tracker.state.result.run.study.coverage) == 89
    file.write_bytes(whole)
    assert recounted(tracker, sources) == 1
    assert not tracker.state.waiting


def test_it_starts_before_there_is_anything_to_compare(tmp_path):
    sources = {rater: tmp_path / "live" / rater for rater in "ABC"}
    labelled(tmp_path, "labelme")
    sources["A"].mkdir(parents=True)
    tracker = Tracker(sources, {}, None)
    assert tracker.refresh()
    assert (tracker.state.result, len(tracker.state.waiting)) == (None, 3)
    sources["A"].rmdir()
    (tmp_path / "A").rename(sources["A"])
    assert tracker.refresh(patient=False)
    assert "only one labelling" in " ".join(tracker.state.waiting)
    (tmp_path / "B").rename(sources["B"])
    assert recounted(tracker, [sources["A"], sources["B"]]) == 6
    assert [str(sources["C"]) in line for line in tracker.state.waiting] == [True]


def test_photos_that_await_their_labels_are_not_taken_for_masks(tmp_path):
    sources = labelled(tmp_path, "labelme", raters="AB")
    (tmp_path / "C").mkdir()
    for n in range(1, 7):
        photo = np.random.default_rng(n).integers(256, size=(72, 96, 3), dtype=np.uint8)
        Image.fromarray(photo).save(tmp_path / f"C/plant_{n}.jpg")
    tracker = Tracker({**sources, "C": tmp_path / "C"}, {}, None)
    assert recounted(tracker, sources) == 6
    assert len(tracker.state.waiting) == 1


def test_an_edited_study_file_takes_effect(tmp_path):
    labelled(tmp_path, "labelme", "boxes")
    (study := tmp_path / "study.toml").write_text('sources = ["A", "B"]')
    tracker = Tracker(study, {}, None)
    tracker.refresh()
    study.write_text('sources = ["A", "B"]\nthreshold = 0.9')
    assert recounted(tracker, study) == 6


def test_what_waiting_cannot_mend_is_refused(tmp_path):
    sources = labelled(tmp_path, "coco", "boxes")
    for arguments, message in [
        ({"sources": [tmp_path / "x", tmp_path / "y"]}, "There is no file or folder"),
        ({"sources": sources, "output": sources["A"]}, "among the labels"),
        ({"sources": str(tmp_path / "*.json"), "output": tmp_path}, "among the labels"),
        ({"sources": sources, "format": "cocoa"}, "Did you mean 'coco'"),
    ]:
        with pytest.raises(lg.InputError, match=message):
            next(lg.watch(**arguments))


def test_closing_the_loop_leaves_a_report_of_the_latest_files(tmp_path):
    sources = labelled(tmp_path, "labelme", "boxes")
    updates = lg.watch(sources, output=tmp_path / "report")
    next(updates)
    (tmp_path / "A/plant_1.json").unlink()
    updates.close()
    assert figures(lg.load(tmp_path / "report")) == pytest.approx(figures(lg.check(sources)))


def test_a_stop_ends_the_loop_after_a_last_update(tmp_path):
    (stop := threading.Event()).set()
    assert [each.recounted for each in lg.watch(labelled(tmp_path, "coco", "boxes"), stop=stop)] == [6]


def checked(missed):
    study = simulate(images=40, raters={"A": Habits(), "B": Habits(missed=missed)}, kind="boxes")
    return lg.check(study, fail_under="detection_f1=0.75")


def test_a_missed_limit_alerts_once_until_it_is_met_again():
    alerts = Alerts()
    raised = [
        [(a.kind, a.subject) for a in alerts.new_in(checked(missed))] for missed in (0, 0.7, 0.8, 0, 0.7)
    ]
    both = [("limit", "detection_f1"), ("verdict", "finding")]
    assert raised == [[], both, [], [], both]


def test_drift_alerts_once_for_each_alarm_even_if_its_image_moves():
    alerts, result = Alerts(), checked(0)

    def raised(*alarms):
        table = Table.from_rows(
            [{"rater": rater, "image": image} for rater, image in alarms], ["rater", "image", "reading"]
        )
        new = alerts.new_in(replace(result, tables=result.tables | {"drift_alarms": lambda: table}))
        return [alert.subject for alert in new]

    assert raised(("B", "7")) == ["B"]
    assert raised(("B", "8")) == raised() == raised(("B", "7")) == []
    assert raised(("A", "9"), ("B", "7"), ("B", "30")) == ["A", "B"]


def test_a_rater_who_slips_raises_a_drift_alert(tmp_path):
    def files(missed):
        habits = {"A": Habits(missed=0.05), "B": Habits(missed=missed), "C": Habits(missed=0.05)}
        study = simulate(images=90, raters=habits, kind="boxes", difficulty_spread=0)
        return [
            (f"{r}/{name}", data)
            for n, r in enumerate("ABC")
            for name, data in write_labelling(study, n, "labelme")
        ]

    write(tmp_path, [each for each in files(0.05) if each[0][2:] < "plant_71"])
    with closing(lg.watch([tmp_path / rater for rater in "ABC"])) as updates:
        assert not next(updates).alerts
        write(tmp_path, [each for each in files(0.6) if each[0][2:] >= "plant_71"])
        (alert,) = [alert for alert in next(updates).alerts if (alert.kind, alert.subject) == ("drift", "B")]
    assert "The agreement of B is down" in alert.message

import csv
import json
from dataclasses import replace

import numpy as np
import pytest

import labelgauge as lg
from labelgauge.simulation import simulate
from labelgauge.simulation.habits import Habits
from tests.findings.teams import mask, team
from tests.helpers import labelgauge, stored


def change(comparison, metric, **keys):
    return next(iter(comparison.changes.where({"class": None, "raters": (), **keys}, metric=metric)))


def study(seed, missed, images):
    """The same seed gives the same images and the same slips, of which a higher share makes more."""
    raters = {"A": Habits(missed=0.1), "B": Habits(missed=missed)}
    return simulate(images=images, raters=raters, kind="boxes", seed=seed, classes=1, difficulty_spread=0.6)


@pytest.mark.parametrize("shift", [0, 10, 20], ids=["same images", "half the same", "others"])
def test_the_interval_holds_the_true_change(shift):
    truth = change(
        lg.compare(*(lg.check(study(0, missed, 10_000)) for missed in (0.3, 0.15))), "detection_f1"
    )
    held = []
    for seed in range(1, 41):
        old = lg.check(study(seed, 0.3, 40).select(np.arange(20)))
        new = lg.check(study(seed, 0.15, 40).select(np.arange(20) + shift))
        row = change(lg.compare(old, new), "detection_f1")
        assert row["paired"] <= 20 - shift
        held.append(row["low"] <= truth["change"] <= row["high"])
    assert np.mean(held) >= 0.9


def test_pairing_narrows_the_interval():
    before, after = study(1, 0.3, 40), study(1, 0.2, 40)
    paired, apart = (
        change(lg.compare(lg.check(before), lg.check(new)), "detection_f1")
        for new in (after, replace(after, images="other " + after.images))
    )
    assert (paired["reading"], apart["reading"], apart["paired"]) == ("better", "unclear", 0)
    assert paired["high"] - paired["low"] < 0.7 * (apart["high"] - apart["low"])


def test_fewer_misses_are_better_and_no_change_is_never_the_same():
    assert change(lg.compare(team(missed=0.4), team()), "missed_share", raters=("B",))["reading"] == "better"
    comparison = lg.compare(team(), team())
    assert set(comparison.changes["reading"]) == {"unclear"}
    assert "does not mean that there is none" in repr(comparison)


def test_other_rings_are_not_compared():
    sources = {
        name: {str(n): mask((20 + step, 20, 50 + n, 50, 1))["photo"] for n in range(5)}
        for name, step in (("A", 0), ("B", 2))
    }
    comparison = lg.compare(lg.check(sources, ring=3), lg.check(sources))
    ring, whole = (
        change(comparison, "kappa_between", raters=("A", "B"), region=each) for each in ("ring", "whole")
    )
    assert (ring["reading"], ring["change"], whole["change"]) == ("not comparable", None, 0)
    assert ring["note"] == "the ring's radius was 3 and is 10"
    assert (
        change(lg.compare(lg.check(sources, ring=10), lg.check(sources)), "fleiss_kappa", region="ring")[
            "change"
        ]
        == 0
    )


def test_other_thresholds_are_not_compared():
    comparison = lg.compare(team(), team(options={"threshold": 0.7}))
    assert set(comparison.changes["reading"]) == {"not comparable"}
    assert "--threshold was 0.5 and is 0.7" in repr(comparison)


def test_results_without_a_common_figure_are_refused():
    with pytest.raises(lg.InputError, match="no figure in common"):
        lg.compare(team(), lg.check({"X": mask((0, 0, 9, 9, 1)), "Y": mask((1, 0, 9, 9, 1))}))


def test_the_command(tmp_path):
    old, new = team(missed=0.4), team()
    for name, result in (("old.json", old), ("new.json", new)):
        (tmp_path / name).write_bytes(stored(result))
    run = labelgauge("compare", "old.json", "new.json", "--json", "-o", "changes.csv", cwd=tmp_path)
    changes = json.loads(run.stdout)["changes"]
    assert changes == json.loads(lg.compare(old, new).to_json())["changes"]
    assert len(list(csv.DictReader((tmp_path / "changes.csv").read_text("utf-8-sig").splitlines()))) == len(
        changes
    )
    assert (
        "Agreement rose"
        in labelgauge("compare", "old.json", "new.json", "-o", "changes.csv", cwd=tmp_path).stdout
    )
    refused = labelgauge("compare", "old.json", "new.json", "-o", "old.json", cwd=tmp_path)
    assert (refused.returncode, "is not overwritten" in refused.stderr) == (2, True)

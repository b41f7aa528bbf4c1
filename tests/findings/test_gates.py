import json

import pytest

import labelgauge as lg
from tests.findings.teams import boxes, team
from tests.helpers import labelgauge

CATS = [(50 * n, 0, 20, 20, "cat") for n in range(5)]


def missed(*gates):
    return lg.check({"A": boxes(*CATS), "B": boxes(*CATS[:3])}, fail_under=list(gates)).missed_limits


def test_a_limit_may_be_equalled():
    assert missed("detection_f1=0.75") == missed("detection_f1 = 0,75") == ()
    assert missed("detection_f1=0.751") == ("detection_f1 must reach 0.751, but is 0.75.",)


def test_what_is_undefined_or_absent_does_not_pass():
    undefined, absent = missed("alpha=-1", "detection_f1=0", "kappa_between=0")
    assert "undefined" in undefined
    assert "no such figure" in absent


def test_a_mistyped_metric_is_refused():
    with pytest.raises(lg.InputError, match="Did you mean 'detection_f1'"):
        missed("detection_f2=0")


def test_the_lowest_value_is_tested():
    result = team(missed=0.4, study={"standard": True}, options={"fail_under": {"recall": 0.8}})
    (sentence,) = result.missed_limits
    assert "(B)" in sentence


@pytest.mark.parametrize("gate", ["alpha", "alpha=high", "alpha=nan", "=0.5"])
def test_a_gate_that_cannot_be_read_is_refused(gate):
    with pytest.raises(lg.InputError, match="METRIC=X"):
        missed(gate)


def test_the_exit_status_and_json(shared):
    sources = sorted((shared / "data/drone").glob("*_GT.json"))
    assert labelgauge("check", *sources, "--fail-under", "alpha=0.1").returncode == 0
    run = labelgauge(
        "check", *sources, "--json", "--fail-under", "alpha=0.1", "--fail-under", "detection_f1=0.99"
    )
    assert run.returncode == 1
    assert "detection_f1" in run.stderr
    assert len(json.loads(run.stdout)["missed_limits"]) == 1

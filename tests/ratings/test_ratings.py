import csv
import json

import krippendorff
import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import labelgauge as lg
from labelgauge.statistics.binomial import clopper_pearson
from tests.helpers import labelgauge
from tests.ratings.builders import rated


def random_answers(seed, raters=4, images=40, gaps=0.2):
    random = np.random.default_rng(seed)
    answers = np.clip(random.integers(5, size=images) + random.integers(-1, 2, (raters, images)), 0, 5) ** 2.0
    return np.where(random.random(answers.shape) < gaps, np.nan, answers)


def study_of(answers):
    return rated({"ABCDEF"[n]: [None if np.isnan(x) else x for x in row] for n, row in enumerate(answers)})


@pytest.mark.parametrize("scale", ["nominal", "ordinal", "interval"])
@pytest.mark.parametrize("seed", range(3))
def test_alpha_equals_the_krippendorff_package(scale, seed):
    answers = random_answers(seed)
    expected = krippendorff.alpha(answers, level_of_measurement=scale)
    assert lg.check(study_of(answers), scale=scale).value("alpha") == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("scale", ["nominal", "interval"])
def test_the_error_of_alpha_is_that_of_leaving_each_image_out(scale):
    answers = random_answers(5, gaps=0)
    whole = krippendorff.alpha(answers, level_of_measurement=scale)
    without = [krippendorff.alpha(np.delete(answers, n, 1), level_of_measurement=scale) for n in range(40)]
    expected = np.sqrt(39 / 40 * ((np.array(without) - whole) ** 2).sum())
    assert lg.check(study_of(answers), scale=scale).row("alpha")["error"] == pytest.approx(expected)


def test_kappas_equal_statsmodels_and_scikit_learn():
    answers = random_answers(1, gaps=0)
    result = lg.check(study_of(answers))
    assert result.value("fleiss_kappa") == pytest.approx(fleiss_kappa(aggregate_raters(answers.T)[0]))
    assert result.value("rating_kappa_between", "A", "C") == pytest.approx(
        cohen_kappa_score(*answers[[0, 2]])
    )
    (row,) = result.tables["attribute_agreement"].where(raters=("A", "C"))
    assert row["fleiss_kappa"] == pytest.approx(fleiss_kappa(aggregate_raters(answers[[0, 2]].T)[0]))
    assert row["matched"] == (answers[0] == answers[2]).sum()


@pytest.mark.parametrize("trials", [1, 2, 7, 50, 1000, 1_000_000])
def test_exact_intervals_equal_scipy(trials):
    hits = np.unique(np.clip([0, 1, 2, trials // 3, trials // 2, trials - 1, trials], 0, trials))
    expected = [tuple(binomtest(int(each), trials).proportion_ci()) for each in hits]
    found = np.transpose(clopper_pearson(hits, np.full(len(hits), trials)))
    assert found == pytest.approx(np.array(expected), abs=1e-9)


def test_a_gap_is_not_a_class():
    assert lg.check(rated({"A": [1, 1, 2], "B": [1, 1, None], "C": [None, 1, 2]})).value("alpha") == 1


@pytest.mark.parametrize(("step", "offset"), [(1, 0), (1e-9, 0), (1, 1e9)])
def test_interval_alpha_of_many_values_in_any_unit(step, offset):
    numbers = np.arange(2401) * step + offset
    study = rated({"A": numbers[:-1].tolist(), "B": numbers[1:].tolist()})
    assert lg.check(study, scale="interval").value("alpha") == pytest.approx(0.99999896, abs=5e-9)


def test_one_answer_throughout_is_undefined():
    result = lg.check(rated(dict.fromkeys("ABC", ["ok"] * 7)))
    for metric in ("alpha", "fleiss_kappa"):
        assert (result.row(metric)["value"], result.row(metric)["note"]) == (
            None,
            "all the answers are the same",
        )
    assert result.value("matched_between") == 1


def test_spellings_of_one_answer_agree_but_leading_zeros_count():
    study = rated({"A": ["1", "Cat", "007", "x"], "B": ["1.0", "cat ", "7", "x"]})
    assert lg.check(study).value("matched_between") == 0.75


def test_a_stated_order_gives_the_figure_of_numbers():
    answers, words = random_answers(2, gaps=0), ["none", "low", "fair", "high", "severe", "extreme"]
    named = rated({"ABCD"[n]: [words[int(x**0.5)] for x in row] for n, row in enumerate(answers)})
    expected = pytest.approx(krippendorff.alpha(answers, level_of_measurement="ordinal"))
    assert lg.check(named, order=",".join(words)).value("alpha") == expected
    assert lg.check(named, order=words, scale="ordinal").value("alpha") == expected
    with pytest.raises(lg.InputError, match=r"needs numbers.*'fair'.*--order"):
        lg.check(named, scale="ordinal")
    with pytest.raises(lg.InputError, match="no place for 'none'"):
        lg.check(named, order=words[1:])


def test_questions_are_measured_apart_and_averaged():
    study = rated(
        {
            "A": [{"size": n % 3, "kind": "xyz"[n % 3]} for n in range(12)],
            "B": [{"size": n % 3, "kind": "xyz"[n // 4]} for n in range(12)],
        }
    )
    result = lg.check(study, scale="ordinal")
    kind = krippendorff.alpha([np.arange(12) % 3, np.arange(12) // 4], level_of_measurement="nominal")
    assert result.value("alpha", class_name="size") == 1
    assert result.value("alpha", class_name="kind") == pytest.approx(kind)
    assert result.value("alpha") == pytest.approx((1 + kind) / 2)
    assert result.value("matched_between") == 0.5
    assert any("'kind'" in warning and "nominal" in warning for warning in result.warnings)
    assert len(result.tables["rating_disagreements"]) == 6
    assert sum(result.tables["rating_confusion"]["count"]) == 24


def test_one_rater_against_a_standard():
    result = lg.check(rated({"A": [0, 1, 1, 0], "standard": [0, 1, 0, 0]}))
    assert result.value("rating_kappa_standard", "A") == 0.5
    assert len(result.tables["attribute_agreement"]) == 2


@pytest.mark.parametrize(("scale", "expected"), [("nominal", 0.743), ("ordinal", 0.815), ("interval", 0.849)])
def test_krippendorffs_example_from_the_command_line(shared, scale, expected):
    done = labelgauge("check", shared / "data/ratings/four_observers.csv", "--scale", scale, "--json")
    (row,) = (row for row in json.loads(done.stdout)["summary"] if row["metric"] == "alpha")
    assert round(row["value"], 3) == expected


def test_the_classic_attribute_study_from_the_command_line(shared, tmp_path):
    done = labelgauge("check", shared / "data/ratings/attribute_study.csv", "-o", tmp_path / "out")
    assert done.returncode == 0, done.stderr
    lines = (tmp_path / "out/attribute_agreement.csv").read_text("utf-8-sig").splitlines()
    rows = {(row["comparison"], row["raters"]): row for row in csv.DictReader(lines)}
    kappas = {"A|B": 0.8629, "B|C": 0.7880, "A|C": 0.7761, "A": 0.8788, "B": 0.9230, "C": 0.7740}
    for raters, kappa in kappas.items():
        assert (
            round(float(rows["between" if "|" in raters else "standard", raters]["cohen_kappa"]), 4) == kappa
        )
    for rater, matched in zip("ABC", (42, 45, 40), strict=True):
        row = rows["within", rater]
        assert (int(row["matched"]), int(row["inspected"])) == (matched, 50)
        assert (float(row["low"]), float(row["high"])) == pytest.approx(
            binomtest(matched, 50).proportion_ci()
        )


def test_blocks_of_raters_change_no_figure(monkeypatch):
    study = study_of(random_answers(3, raters=6))
    whole = lg.check(study)
    expected = list(whole.summary), list(whole.tables["attribute_agreement"])
    monkeypatch.setattr("labelgauge.ratings.comparisons.ROWS_AT_ONCE", 50)
    result = lg.check(study)
    assert (list(result.summary), list(result.tables["attribute_agreement"])) == expected

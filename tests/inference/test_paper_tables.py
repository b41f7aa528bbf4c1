"""The paper's rates, ranges and p-values, from its per-image kappas."""

import csv

import pandas as pd
import pytest

from labelgauge import InputError
from labelgauge.inference import (
    compare_first,
    compare_raters,
    compare_regions,
    compare_sets,
    describe,
    difference,
)

COLUMNS = [
    *(("kappa_within", "A"), ("kappa_within", "B"), ("kappa_between", "A B")),
    *(("kappa_overall", ""), ("kappa_standard", "A"), ("kappa_standard", "B")),
]


@pytest.fixture
def rows(shared):
    with (shared / "data/paper_tables/kappas.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def only(rows, **wanted):
    return [row for row in rows if wanted.items() <= row.items()]


def in_columns(table, name):
    found = {(row["metric"], "".join(row["raters"])): row[name] for row in table}
    return [found[key] for key in COLUMNS if key in found]


@pytest.mark.parametrize(
    ("subject", "rates", "ranges"),
    [
        ("tomato", [0.4, 0.5, 0.4, 0], [0.199, 0.302, 0.290, 0.405]),
        ("pig", [0.7, 1, 1, 0], [0.107, 0.049, 0.067, 0.102]),
    ],
)
def test_qualified_rates_and_ranges(rows, subject, rates, ranges):
    table = describe(rows, by="subject").where(subject=subject, region="ring")
    assert in_columns(table, "qualified_rate") == pytest.approx(rates)
    assert in_columns(table, "image_range") == pytest.approx(ranges)


def test_the_first_ten_birds_against_all(rows):
    table = compare_first(only(rows, subject="bird", region="ring"), 10, against="all")
    assert in_columns(table, "p") == pytest.approx([0.636, 0.390, 0.352, 0.488, 0.941, 0.722], abs=0.002)


def test_birds_between_raters_and_against_the_standard(rows):
    birds = only(rows, subject="bird", region="ring")
    ab, ac, bc = (
        [float(row["value"]) for row in only(birds, metric=m, raters=r)]
        for m, r in COLUMNS[2:3] + COLUMNS[4:]
    )
    found = [difference(*pair, paired=False).p for pair in ((ab, ac), (ab, bc), (ac, bc))]
    assert found == pytest.approx([0.730, 0.289, 0.438], abs=0.002)
    (unpaired,) = compare_raters(birds, paired=False).where(metric="kappa_standard")
    assert unpaired["p"] == pytest.approx(0.438, abs=0.002)
    (paired,) = compare_raters(birds).where(metric="kappa_standard")
    assert (paired["n_first"], paired["n_first_higher"], paired["n_second_higher"]) == (20, 6, 14)


def test_ranges_of_the_whole_image_against_those_of_the_ring(rows):
    table = describe([row for row in rows if row["subject"] != "bird"], by="subject")
    whole, ring = (table.where(region=region)["image_range"] for region in ("whole", "ring"))
    assert difference(whole, ring, paired=False, equal_variances=True).p == pytest.approx(0.085, abs=0.0005)
    assert difference(whole, ring, paired=True).p == pytest.approx(0.0005, abs=0.00005)


def test_a_frame_a_dict_and_rows_give_one_result(rows, shared):
    frame = pd.read_csv(shared / "data/paper_tables/kappas.csv")
    expected = list(compare_regions(rows))
    assert len(expected) == len(COLUMNS)
    assert list(compare_regions(frame)) == list(compare_regions(frame.to_dict("list"))) == expected


def test_tomato_and_pig_are_not_tested_across_their_radii(rows):
    radius = {"tomato": 10, "pig": 3}
    rows = [{**row, "ring_radius": radius[row["subject"]]} for row in rows if row["subject"] in radius]
    table = compare_sets(rows, "subject")
    assert {row["p"] for row in table.where(region="ring")} == {None}
    assert "radius 10" in table.where(region="ring")["reading"][0]
    assert [row["p"] is not None for row in table.where(region="whole")] == [True] * 4


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"image": ["a"], "kappa": [1]}, "no column 'value'"),
        ({"image": ["a"], "value": ["0,9"]}, "must hold numbers"),
        ({"image": ["a"], "value": [1, 2]}, "differ in length"),
        ("kappas.csv", "Give a Table"),
    ],
)
def test_a_bad_table_gets_a_message(table, message):
    with pytest.raises(InputError, match=message):
        describe(table)

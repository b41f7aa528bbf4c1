"""The public studies, through the command line, against the figures of an independent implementation."""

import csv
import json

import pytest

from tests.helpers import labelgauge

KEYS = ("metric", "raters", "class", "region")


def key(row):
    return tuple(tuple(row[name]) if name == "raters" else row[name] for name in KEYS)


@pytest.mark.parametrize("name", ["cells", "retina", "drone", "satellite", "aicurzio"])
def test_the_expected_figures_are_reproduced(shared, tmp_path, name):
    folder = shared / "data" / name
    expected = json.loads((folder / "expected.json").read_text())
    done = labelgauge("check", *expected["args"], "--json", "-o", tmp_path, cwd=folder)
    assert done.returncode == 0, done.stderr

    summary = {key(row): row for row in json.loads(done.stdout)["summary"] if row["round"] is None}
    for row in expected["summary"]:
        for column in row.keys() - {*KEYS, "tolerance"}:
            tolerance = row.get("tolerance", 1e-9)
            assert summary[key(row)][column] == pytest.approx(row[column], abs=tolerance), (row, column)

    if "pixels" in expected:
        with (tmp_path / "pixels.csv").open(encoding="utf-8") as file:
            pixels = {
                (row["image"], row["metric"], row["raters"], row["region"]): row
                for row in csv.DictReader(file)
            }
        assert len(pixels) == len(expected["pixels"])
        for row in expected["pixels"]:
            found = pixels[row["image"], row["metric"], "|".join(row["raters"]), row["region"]]
            assert float(found["value"]) == pytest.approx(row["value"], abs=1e-9)
            for column in ("ring_radius", "tp", "fn", "fp", "tn"):
                assert int(found[column]) == row[column], (row, column)

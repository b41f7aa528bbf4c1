from datetime import UTC, datetime

import numpy as np
import pytest

from labelgauge.errors import InputError
from labelgauge.formats.properties import image_property
from labelgauge.formats.times import parse_times
from labelgauge.formats.timing import with_timing
from tests.readers.builders import read, save

MOMENT = datetime(2025, 3, 31, 14, 5, tzinfo=UTC).timestamp()


@pytest.fixture
def study(tmp_path):
    text = "image,A@1,A@2,B\nset/pig/north_1.png,x,x,x\nset/pig/south_2.png,x,,x\nset/tomato/south_2.png,,,x"
    return read(save(tmp_path / "labels.csv", text))


@pytest.fixture
def timed(study, tmp_path):
    return lambda text, name="log.csv", rater="": with_timing(
        study, [f"{rater}{save(tmp_path / name, text)}"], encoding="utf-8"
    )


@pytest.mark.parametrize("way", ["names given", "names in the files' names", "no names"])
def test_the_work_periods_of_the_drone_study(shared, way):
    stem, names = f"{shared}/data/drone/UAV-Rilievo-21-IAA-", ["Merlo", "Piero", "Simona"]
    study = read(*(f"{name}=" * (way != "no names") + f"{stem}{name}_GT.json" for name in names))
    files = [f"{name}=" * (way == "names given") + f"{stem}{name}_annotations_time.json" for name in names]
    study = with_timing(study, files, encoding="utf-8")
    times = [np.sort(study.stamps.time[study.stamps.labelling == n]) for n in range(3)]
    assert [list(map(len, np.split(own, np.flatnonzero(np.diff(own) >= 1800) + 1))) for own in times] == [
        [49, 70, 87, 84, 148, 161, 241, 165],
        [145, 242, 315],
        [1, 1, 114, 33, 218, 374, 23],
    ]
    assert np.nanmax(study.coverage.time) == study.stamps.time.max()
    assert (np.diff(study.stamps.image) >= 0).all()


def test_an_image_gets_its_last_stamp_and_all_its_seconds(timed):
    study = timed(
        "Times\nRater;Round;Image;Time;Seconds\n"
        "A;2;NORTH_1.jpg;2025-03-31 14:05;1,5\na;2;NORTH_1.jpg;2025-03-31 14:00;2\n"
        "B;;tomato/south_2.png;2025-03-31 14:06;\nB;;gone.png;2025-03-31 14:06;\nC;;north_1;2025-03-31 14:06;"
    )
    nan = np.nan
    assert np.array_equal(study.coverage.time - MOMENT, [nan, 0, nan, nan, nan, 60], equal_nan=True)
    assert np.array_equal(study.coverage.seconds, [nan, 3.5, nan, nan, nan, nan], equal_nan=True)
    assert (study.stamps.time - MOMENT).tolist() == [-300, 0, 60]
    assert "left out (2): gone.png by B and north_1 by C" in study.warnings[-1]


@pytest.mark.parametrize(
    ("name", "rater", "labelling"), [("B_times.csv", "", 2), ("log.csv", "B=", 2), ("log.csv", "A@2=", 1)]
)
def test_a_file_of_one_rater(timed, name, rater, labelling):
    study = timed("image,date,time\nnorth_1,2025-03-31,14:05", name, rater)
    assert (study.stamps.labelling.tolist(), study.stamps.time.tolist()) == ([labelling], [MOMENT])


@pytest.mark.parametrize(
    ("text", "rater", "message"),
    [
        ("image,time\nnorth_1,1743429900", "", "does not say whose times these are"),
        ("image,time\nnorth_1,1743429900", "C=", "has no labelling C, only A@1, A@2 and B"),
        ("image,time\nnorth_1,1743429900", "A=", "several rounds"),
        ("image,time\nother,1743429900", "B=", "none of its 1 record"),
        ("image,when\nnorth_1,1743429900", "B=", "no column 'time'"),
        ("image,time\nnorth_1,01/02/2025 10:00", "B=", "either the day or the month"),
        ("image,time\nnorth_1,2025-03-31", "B=", "not a date with a time of day"),
        ("image,time\nnorth_1,45747.58", "B=", "not a date with a time of day"),
        ("image,seconds\nnorth_1,-1", "B=", "not a duration"),
        ('{"annotations": [{"id": 1}]}', "B=", "missing required field `uid`"),
    ],
)
def test_bad_timing_files_are_refused_with_their_cause(timed, text, rater, message):
    with pytest.raises(InputError, match=rf"log\.csv: .*{message}"):
        timed(text, rater=rater)


@pytest.mark.parametrize(
    "text",
    [
        *("2025-03-31T14:05:00Z", "2025-03-31 16:05:00+02:00", "2025-03-31 14:05:00 UTC", "2025/3/31 14:05"),
        *("31/03/2025 14:05", "3/31/25 2:05:00 PM", "31.03.2025, 14:05", "1743429900", "1743429900000"),
    ],
)
def test_times(text):
    assert parse_times([text]) == [MOMENT]


def test_one_plain_date_settles_the_others():
    assert parse_times(["01/04/2025 14:05", "31/03/2025 14:05"]) == [MOMENT + 86400, MOMENT]


def test_properties(study, tmp_path):
    def values(name, properties=None):
        return dict(
            zip(
                study.images,
                image_property(study, name, properties=properties, encoding="utf-8"),
                strict=True,
            )
        )

    names = ["north_1", "pig/south_2", "tomato/south_2"]
    assert values("folder") == dict(zip(names, ["pig", "pig", "tomato"], strict=True))
    assert values("{side}_*") == dict(zip(names, ["north", "south", "south"], strict=True))
    assert values("north_{n}.png") == dict(zip(names, ["1", "", ""], strict=True))
    expected = dict(zip(names, ["007", "", "b"], strict=True))
    path = save(
        tmp_path / "p.csv",
        "id;Site;File name\n1;007;C:\\x\\North_1.JPG\n2;b;tomato/south_2.png\n3;c;other.png",
    )
    assert values("site", path) == expected
    assert values("site", {"north_1": {"site": "007"}, "tomato/south_2": {"site": "b"}}) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("site", None, "no property 'site'"),
        ("{x}-*", None, "takes no value from any name"),
        ("site", "image,camera\nnorth_1,a", "no column 'site'"),
        ("site", "image,site\nother,a", "names none of the images"),
        ("site", "image,site\nnorth_1,a\nnorth_1,b", "two values of site"),
    ],
)
def test_a_property_that_cannot_be_had(study, tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        image_property(study, name, properties=text and save(tmp_path / "p.csv", text), encoding="utf-8")

"""Any input gives a study or a clear error, and a huge one a quick refusal."""

import contextlib
import copy
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelgauge.errors import InputError
from labelgauge.formats import data_warnings, limits, read_groups, read_study_file
from tests.formats.builders import blocks, coco, labelme, read, read_masks, save

VALUES = st.recursive(
    st.sampled_from(
        [None, True, 0, -1, 7, 2**70, 0.5, 1e300, "", "NaN", "inf", "cat", "²", "mask", "circle"]
    ),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["id", "size"]), inner),
    max_leaves=5,
)
DOCUMENTS = [
    coco(
        {"segmentation": [[2, 2, 12, 2, 12, 12]], "keypoints": [3, 3, 2], "score": 1},
        {"segmentation": {"size": [20, 40], "counts": [30, 5, 765]}},
        {"attributes": {"rotation": 10}},
    ),
    coco({"rater_id": "A"}, rater_list=["A", "B"]),
    [{"image_id": 1, "category_id": 3, "bbox": [1, 1, 2, 2], "score": 0.9}],
    labelme(
        *({"shape_type": kind, "group_id": 1} for kind in ("polygon", "circle", "rectangle", "point", "line"))
    ),
]


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


def read_fully(path):
    with contextlib.suppress(InputError):
        study = read_masks(path) if path.suffix != ".json" else read(path)
        assert np.isfinite(study.shapes.box).all()
        data_warnings(study)
        if study.sizes.size and study.sizes.max() < 100:
            study.drawings(0)


@settings(max_examples=600)
@given(st.sampled_from(DOCUMENTS), st.integers(0, 10**6), VALUES)
def test_json_with_any_value_anywhere(tmp_path, document, place, value):
    document = copy.deepcopy(document)
    found = list(places(document))
    node, key = found[place % len(found)]
    node[key] = value
    read_fully(save(tmp_path / "a.json", document))


@settings(max_examples=200)
@given(
    st.sampled_from(["png", "gif", "bmp", "jpg", "pgm", "npy"]), st.integers(0, 10**6), st.binary(max_size=1)
)
def test_masks_that_are_damaged_or_cut_short(tmp_path, suffix, place, byte):
    path = tmp_path / f"a.{suffix}"
    np.save(path, blocks(1, 2)) if suffix == "npy" else save(path, blocks(255))
    data = path.read_bytes()
    place %= len(data)
    path.write_bytes(data[:place] + (byte + data[place + 1 :] if byte else b""))
    read_fully(path)


@given(VALUES, st.sampled_from(["sources", "timing", "classes", "roi", "version"]))
def test_groups_and_study_files_with_any_value(tmp_path, value, key):
    with contextlib.suppress(InputError):
        assert set(read_groups({"g": value}, read({"A": {"a": blocks(1)}}), encoding="utf-8")) == {"g"}
    with contextlib.suppress(InputError):
        text = f"{key} = {value!r}\n" + 'sources = "a"' * (key != "sources")
        assert "sources" in read_study_file(save(tmp_path / "s.toml", text), encoding="utf-8")


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
def test_limits_hold_under_a_cap_on_memory_and_time(tmp_path):
    data = bytearray(save(tmp_path / "huge.png", blocks(255)).read_bytes())
    data[16:24] = struct.pack(">II", 200_000, 200_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "huge.png").write_bytes(data)
    save(tmp_path / "deep.json", '{"shapes": [], "x": ' + "[" * 10**6)
    save(tmp_path / "entity.xml", '<!DOCTYPE a [<!ENTITY b "c">]><annotation>&b;</annotation>')
    save(tmp_path / "large.png", np.tile(blocks(255), (500, 250)), compress_level=1)
    code = """
import resource
from labelgauge.errors import InputError
from labelgauge.formats import read_study
from labelgauge.options.reading import ReadOptions
from labelgauge.workers import Workers
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
for name in "huge.png", "deep.json", "entity.xml", "large.png":
    try:
        print(read_study(name, options=ReadOptions(), workers=Workers(1)).drawings(0)[0].classes[0].area)
    except InputError as error:
        print(error)
"""
    lines = subprocess.check_output(
        [sys.executable, "-c", code], cwd=tmp_path, text=True, timeout=120
    ).splitlines()
    for line, expected in zip(
        lines, ["over the limit", "nested too deeply", "entities", "3750000"], strict=True
    ):
        assert expected in line


def test_unpacking_stops_at_its_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    (tmp_path / "a.json.gz").write_bytes(zlib.compress(b" " * 2000, wbits=31))
    with pytest.raises(InputError, match="over the limit"):
        read(tmp_path / "a.json.gz")

import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from labelgauge import InputError
from labelgauge.protocol.disguise import disguise
from labelgauge.protocol.key import Copy, Key, read_key
from labelgauge.protocol.mixing import mix

SAMPLE = ("0.jpg", "1.jpg")
KEY = Key(
    1, 7, "random", SAMPLE, mix({f"{n}.jpg": 99 for n in range(6)}, SAMPLE, "AB", np.random.default_rng(0))
)
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text() | st.sampled_from(["../a", "/a", "0.jpg", 2]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("key") / "key.json"


def test_a_key_survives_an_editor(file):
    file.write_bytes(b"\xef\xbb\xbf" + KEY.encode().replace(b"\n", b"\r\n"))
    assert read_key(file) == KEY


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda key: key.update(version=2, more=1), "has version 2"),
        (lambda key: key.pop("version"), "missing required field `version`"),
        (lambda key: key["batches"]["A"][0].update(image="../../x.jpg"), "not a path within"),
        (lambda key: key["batches"]["A"][0].update(image="C:/x.jpg"), "not a path within"),
        (lambda key: key["batches"].update({"..": []}), "cannot name a rater's folder"),
        (lambda key: key["batches"].update(B=key["batches"]["A"]), "lists a file twice"),
        (lambda key: key["batches"].update(B=[]), "B's batch does not hold each image of the sample twice"),
        (lambda key: key.update(sample=["0.jpg"]), "repeats an image that is not in the sample"),
    ],
)
def test_a_damaged_key_is_refused_with_the_cause(file, edit, message):
    edit(key := json.loads(KEY.encode()))
    file.write_text(json.dumps(key))
    with pytest.raises(InputError, match=message):
        read_key(file)


@settings(max_examples=200)
@given(st.data())
def test_any_value_anywhere_gives_a_safe_key_or_a_clear_error(file, data):
    key = json.loads(KEY.encode())
    holder = data.draw(st.sampled_from([key, key["batches"], *key["batches"]["A"]]))
    holder[data.draw(st.sampled_from([*holder, "other"]))] = data.draw(VALUES)
    file.write_text(json.dumps(key))
    with suppress(InputError):
        for batch in read_key(file).batches.values():
            assert all((file.parent / copy.image).resolve().is_relative_to(file.parent) for copy in batch)


@given(st.integers(0, len(KEY.encode()) - 2), st.binary(max_size=4))
def test_a_truncated_key_gives_a_clear_error(file, length, tail):
    file.write_bytes(KEY.encode()[:length] + b"\0" + tail)
    with pytest.raises(InputError, match="is not a key"):
        read_key(file)


@pytest.mark.filterwarnings("ignore:::PIL")
@given(
    st.sampled_from(
        [b"\xff\xd8", b"\xff\xd8\xff\xe1\0\x20Exif\0\0II*\0", b"\x89PNG\r\n\x1a\n", b"II*\0", b"RIFF"]
    ),
    st.binary(max_size=60),
)
def test_a_damaged_photo_is_copied_all_the_same(start, rest):
    assert len(disguise(start + rest, Copy("bcdfgh_0001.jpg", "a.jpg", 1, 400))) == 400

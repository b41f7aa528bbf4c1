import errno
import gzip
import io
import json
import subprocess
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps, PngImagePlugin

import labelgauge as lg
from labelgauge.protocol.disguise import disguise
from labelgauge.protocol.key import Copy, read_key
from labelgauge.protocol.mixing import mix
from tests.helpers import labelgauge
from tests.protocol.builders import batches_in, contents, make_photos


@pytest.fixture
def photos(tmp_path):
    return make_photos(tmp_path / "photos", 40)


def plan(photos, name="key.json", output="batches", **options):
    options = {"raters": "A,B", "sample": 4, **options}
    return lg.plan(photos, key=photos.parent / name, output=photos.parent / output, **options)


def pixels(data):
    with Image.open(io.BytesIO(data)) as photo:
        return np.asarray(ImageOps.exif_transpose(photo)).tobytes()


def test_a_suspicious_rater_finds_no_sign_of_the_copies(photos, tmp_path):
    before = contents(photos)
    done = labelgauge("plan", "photos", "--raters", "A,B", "--key", "key.json", "-o", "batches", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert contents(photos) == before
    original = {pixels(data): name for name, data in before.items()}
    seen = Counter()
    for rater in "AB":
        files = sorted((tmp_path / "batches" / rater).iterdir())
        shown = {file: original[pixels(file.read_bytes())] for file in files}
        seen.update(shown.values())
        assert [file.name[6:] for file in files] == [f"_{n:04}.jpg" for n in range(1, 36)]
        assert len({file.name[:6] for file in files}) == 1
        assert len({file.read_bytes() for file in files}) == 35
        for order in (lambda f: f.name, lambda f: (f.stat().st_mtime_ns, f.name)):
            names = [shown[file] for file in sorted(files, key=order)]
            assert min(n - names.index(name) for n, name in enumerate(names) if name in names[:n]) >= 14
        by_size = sorted(files, key=lambda file: file.stat().st_size)
        assert all(shown[one] != shown[other] for one, other in pairwise(by_size))
    assert Counter(seen.values()) == {4: 10, 1: 30}
    assert str(tmp_path) not in (tmp_path / "key.json").read_text()


@pytest.mark.parametrize(
    ("images", "sample", "raters"), [(2, 2, 1), (3, 1, 1), (10, 10, 3), (13, 3, 2), (300, 10, 4)]
)
def test_copies_lie_apart_by_name_and_by_size_whatever_the_seed(images, sample, raters):
    sizes = {f"{n}.jpg": 10_000 * (n % 37 + 1) ** 2 for n in range(images)}
    chosen = sorted(sizes, key=sizes.get)[-sample:]  # the largest are the hardest to hide by size
    for seed in range(25):
        batches = mix(sizes, chosen, "ABCD"[:raters], np.random.default_rng(seed))
        assert max(map(len, batches.values())) - min(map(len, batches.values())) <= 1
        for batch in batches.values():
            for image in chosen:
                first, second = [n for n, copy in enumerate(batch) if copy.image == image]
                assert second - first >= 0.4 * len(batch)
                assert (batch[first].round, batch[second].round) == (1, 2)
            by_size = sorted(batch, key=lambda copy: copy.size)
            assert all(one.image != other.image for one, other in pairwise(by_size))


def test_the_second_copies_do_not_follow_the_order_of_the_first():
    sizes = {f"{n}.jpg": 1000 for n in range(60)}
    (batch,) = mix(sizes, list(sizes)[:10], "A", np.random.default_rng(0)).values()
    second = [copy.image for copy in batch if copy.round == 2]
    assert second != [copy.image for copy in batch if copy.round == 1 and copy.image in second]


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "bmp", "gif", "ppm"])
def test_a_copy_keeps_its_pixels_and_orientation_and_loses_its_date(suffix, tmp_path):
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif.update({0x0112: 6, 0x0132: "2024:05:06 07:08:09"})
    text.add_text("Creation Time", "2024:05:06")
    photo = Image.fromarray(np.random.default_rng(0).integers(256, size=(20, 30, 3), dtype=np.uint8))
    photo.save(tmp_path / f"a.{suffix}", exif=exif, pnginfo=text)
    data = (tmp_path / f"a.{suffix}").read_bytes()
    copy = disguise(data, Copy(f"bcdfgh_0001.{suffix}", "a", 1, len(data) + 300))
    assert (len(copy), pixels(copy)) == (len(data) + 300, pixels(data))
    assert b"2024:05:06" not in copy
    assert np.array_equal(*(cv2.imdecode(np.frombuffer(each, np.uint8), 1) for each in (data, copy)))


def test_a_packed_volume_still_unpacks():
    data = gzip.compress(b"voxels")
    assert gzip.decompress(disguise(data, Copy("bcdfgh_0001.nii.gz", "a", 1, 500))) == b"voxels"


def test_the_varied_sample_has_each_kind_of_photo_even_rare_ones(tmp_path):
    rng, photos = np.random.default_rng(0), tmp_path / "photos"
    photos.mkdir()
    kinds = {
        "red": ((200, 30, 30), 80),
        "green": ((30, 160, 40), 4),
        "night": ((10, 10, 25), 2),
        "snow": ((235,) * 3, 1),
    }
    for kind, (colour, count) in kinds.items():
        for n in range(count):
            Image.fromarray((colour + rng.integers(12, size=(24, 32, 3))).astype(np.uint8)).save(
                photos / f"{kind}_{n}.png"
            )
    assert sorted(name.split("_")[0] for name in plan(photos).sample) == sorted(kinds)


def test_a_listed_sample_may_be_spelled_loosely(tmp_path):
    photos = make_photos(
        tmp_path / "photos", ["day1/a.jpg", "day2/a.jpg", "b.png", "C c.JPG", *["d.jpg", "e.jpg", "f.jpg"]]
    )
    (tmp_path / "list.txt").write_text("\ufeffday2\\a\r\n\r\nb\r\nphotos/c c.jpg\r\n", "utf-8")
    assert plan(photos, sample=tmp_path / "list.txt").sample == ("b.png", "C c.JPG", "day2/a.jpg")
    with pytest.raises(lg.InputError, match=r"could be day1/a\.jpg and day2/a\.jpg"):
        plan(photos, "other.json", "other", sample="a,b")


def test_the_default_seed_cannot_be_replayed_and_a_given_one_can(photos, tmp_path):
    for name, seed in {"a": None, "b": None, "c": 1, "d": 1}.items():
        plan(photos, f"{name}.json", name, seed=seed, pick="random")
    assert batches_in(tmp_path / "a.json") != batches_in(tmp_path / "b.json")
    assert json.loads((tmp_path / "a.json").read_bytes())["seed"] > 2**32
    assert (tmp_path / "c.json").read_bytes() == (tmp_path / "d.json").read_bytes()
    assert contents(tmp_path / "c") == contents(tmp_path / "d")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "batches/key.json"}, "where raters could find it"),
        ({"name": "batches/../batches/A/key.json"}, "where raters could find it"),
        ({"name": "photos/photo_00.jpg"}, "never overwritten"),
        ({"raters": "A,a"}, "Two raters"),
        ({"raters": "A,../B"}, "cannot name a rater's folder"),
        ({"raters": "A@1,B"}, "cannot name a rater's folder"),
        ({"raters": ","}, "no raters"),
        ({"sample": 41}, "holds 40 photos"),
        ({"sample": "0"}, "from 1 to"),
        ({"sample": "photo_01,nope"}, "lists 'nope'"),
        ({"sample": "nope.txt"}, "cannot be read"),
        ({"sample": 1, "raters": [f"R{n}" for n in range(40)]}, "side by side"),
        ({"pick": "varid"}, "Did you mean 'varied'"),
        ({"seed": -1}, "--seed"),
    ],
)
def test_a_refusal_writes_nothing(photos, tmp_path, options, message):
    before = contents(tmp_path)
    with pytest.raises(lg.InputError, match=message):
        plan(photos, **options)
    assert contents(tmp_path) == before


def test_an_earlier_plan_is_left_alone(photos, tmp_path):
    plan(photos)
    before = contents(tmp_path)
    for options in {"output": "new"}, {"name": "new.json"}, {"name": "new.json", "raters": "C,D"}:
        with pytest.raises(lg.InputError, match="Choose another"):
            plan(photos, **options)
    assert contents(tmp_path) == before


def test_batches_inside_the_photos_are_not_planned_again_and_other_files_are_named(photos):
    (photos / "phone.heic").write_bytes(b"x")
    plan(photos, output="photos/batches")
    again = plan(photos, "again.json", "again")
    assert sum(map(len, again.batches.values())) == 36 + 16
    assert "phone.heic" in again.warnings[0]


@pytest.mark.parametrize("step", ["write_bytes", "replace", "rename"])
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_full_disk_or_ctrl_c_leaves_neither_key_nor_batches(photos, tmp_path, monkeypatch, step, error):
    def fail_once(*_):
        monkeypatch.undo()
        raise error

    before = contents(tmp_path)
    monkeypatch.setattr(Path, step, fail_once)
    with pytest.raises(lg.InputError if isinstance(error, OSError) else KeyboardInterrupt):
        plan(photos)
    assert contents(tmp_path) == before
    plan(photos)


def test_a_plan_that_is_killed_after_its_key_is_completed_by_running_it_again(photos, tmp_path):
    script = (
        "import os, pathlib, labelgauge as lg; pathlib.Path.rename = lambda *_: os._exit(9); "
        "lg.plan('photos', raters='A,B', key='key.json', output='batches', sample=4)"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 9
    key = (tmp_path / "key.json").read_bytes()
    assert not (tmp_path / "batches").exists()
    with pytest.raises(lg.InputError, match="never overwritten"):
        plan(photos, sample=5)
    plan(photos)
    assert (tmp_path / "key.json").read_bytes() == key
    planned = [copy.file for copy in read_key(tmp_path / "key.json").batches["B"]]
    assert list(contents(tmp_path / "batches/B")) == planned
    assert sorted(path.name for path in tmp_path.iterdir()) == ["batches", "key.json", "photos"]

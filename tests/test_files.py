import errno
import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest

from labelgauge.errors import InputError
from labelgauge.files import write_file, write_folder

OLD = {"report.html": b"old", "tables/a.csv": b"old a", "stale/b.csv": b"old b"}
NEW = {"report.html": b"new", "tables/a.csv": b"new a", "fresh/c.csv": b"new c"}
THEIRS = {"notes.txt": b"mine", "tables/mine.csv": b"mine too"}


def content(folder):
    files = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if not name.startswith(".")}


def prepared(folder, theirs=None):
    write_folder(folder, OLD.items())
    for name, data in (theirs or {}).items():
        (folder / name).write_bytes(data)
    return folder


def failing(error):
    yield "report.html", b"half"
    raise error


@pytest.fixture(params=[{}, THEIRS], ids=["alone", "shared"])
def theirs(request):
    return request.param


def test_new_output_replaces_old_and_leaves_the_rest(tmp_path, theirs):
    out = prepared(tmp_path / "deep/out", theirs)
    write_folder(out, NEW.items())
    assert content(out) == NEW | theirs
    assert not (out / "stale").exists()
    assert [path.name for path in tmp_path.rglob(".*")] == [".labelgauge-check.json"]


def test_the_current_folder_stays_in_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_folder(".", OLD.items())
    write_folder(".", NEW.items())
    assert content(Path()) == content(tmp_path) == NEW


@pytest.mark.parametrize("name", ["report.html", "fresh"], ids=["edited", "where a folder must be"])
def test_a_users_file_in_the_way_is_refused(tmp_path, name):
    out = prepared(tmp_path / "out", {name: b"mine"})
    with pytest.raises(InputError, match=f"{name}.* is in the way"):
        write_folder(out, NEW.items())
    assert content(out) == OLD | {name: b"mine"}


def test_an_edited_file_that_is_optional_or_stale_is_kept(tmp_path):
    edited = {"tables/a.csv": b"edited", "stale/b.csv": b"edited"}
    out = prepared(tmp_path / "out", edited)
    for _ in range(2):
        assert write_folder(out, NEW.items(), optional=["tables/a.csv"]) == ["tables/a.csv"]
        assert content(out) == NEW | edited


def test_earlier_output_that_is_now_an_input_stays(tmp_path):
    out = prepared(tmp_path / "out")
    with pytest.raises(InputError, match="it is an input"):
        write_folder(out, NEW.items(), inputs=[out / "tables/a.csv"])
    write_folder(out, NEW.items(), inputs=[out / "stale", tmp_path])
    assert content(out) == NEW | {"stale/b.csv": b"old b"}


def test_one_command_leaves_the_output_of_another(tmp_path):
    out = prepared(tmp_path / "out")
    write_folder(out, [("merged.json", b"{}")], command="merge")
    write_folder(out, NEW.items())
    assert content(out) == NEW | {"merged.json": b"{}"}


@pytest.mark.parametrize("name", ["../x", "/x", "a/../../x", "a\\..\\x", "", "a\0", "report.html"])
def test_a_name_that_escapes_or_repeats_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="Rename"):
        write_folder(tmp_path / "out", [*NEW.items(), (name, b"")])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("text", ["{", '{"version": 2, "files": {}}'])
def test_an_unreadable_manifest_is_named(tmp_path, text):
    out = prepared(tmp_path / "out", {".labelgauge-check.json": text.encode()})
    with pytest.raises(InputError, match="damaged or from a newer"):
        write_folder(out, NEW.items())
    assert content(out) == OLD


def test_a_file_is_no_folder(tmp_path):
    (tmp_path / "out").touch()
    with pytest.raises(InputError, match="is a file"):
        write_folder(tmp_path / "out", NEW.items())


def test_a_full_disk_leaves_the_earlier_output(tmp_path, theirs):
    out = prepared(tmp_path / "out", theirs)
    with pytest.raises(InputError, match="No space left"):
        write_folder(out, failing(OSError(errno.ENOSPC, "No space left on device")))
    assert content(out) == OLD | theirs
    assert not list(tmp_path.rglob("*stage*"))


@pytest.mark.parametrize("after", [False, True])
def test_ctrl_c_at_any_rename_leaves_one_whole_output(tmp_path, monkeypatch, theirs, after):
    rename, outcomes = Path.rename, []
    for fatal in range(10):
        out, calls = prepared(tmp_path / str(fatal), theirs), itertools.count()

        def interrupted(source, target, calls=calls, fatal=fatal):
            now = next(calls) == fatal
            if after or not now:
                rename(source, target)
            if now:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(Path, "rename", interrupted)
            try:
                write_folder(out, NEW.items())
            except KeyboardInterrupt:
                outcomes.append(content(out))
    assert outcomes[0] == OLD | theirs
    assert outcomes[-1] == NEW | theirs
    assert all(each in (OLD | theirs, NEW | theirs) for each in outcomes)
    assert not list(tmp_path.rglob("*stage*"))


@pytest.mark.parametrize(("held", "outcome"), [("out", NEW), ("a.csv", OLD)])
def test_what_another_program_holds_open(tmp_path, monkeypatch, held, outcome):
    """Windows renames neither an open file nor any folder above it."""
    out, rename = prepared(tmp_path / "out"), Path.rename

    def refusing(source, target):
        if source == out or (source.name == held and source.is_relative_to(out)):
            raise PermissionError(errno.EACCES, "In use")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", refusing)
    if outcome is OLD:
        with pytest.raises(InputError, match="In use"):
            write_folder(out, NEW.items())
    else:
        write_folder(out, NEW.items())
    assert content(out) == outcome


PAUSES_AT_A_RENAME = f"""
import itertools, pathlib, sys
from labelgauge.files import write_folder
calls, rename = itertools.count(), pathlib.Path.rename
def pausing(source, target):
    if next(calls) == int(sys.argv[2]):
        print("paused", flush=True)
        input()
    return rename(source, target)
pathlib.Path.rename = pausing
write_folder(sys.argv[1], {NEW}.items())
"""


def test_a_kill_never_mixes_outputs_and_the_next_run_mends_it(tmp_path, theirs):
    for fatal in itertools.count():
        out = prepared(tmp_path / str(fatal), theirs)
        command = [sys.executable, "-c", PAUSES_AT_A_RENAME, os.fspath(out), str(fatal)]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            if not process.stdout.readline():
                break
            process.kill()
        assert any(theirs.items() <= content(out).items() <= (each | theirs).items() for each in (OLD, NEW))
        with pytest.raises(KeyboardInterrupt):
            write_folder(out, failing(KeyboardInterrupt()))
        assert content(out) in (OLD | theirs, NEW | theirs)
        write_folder(out, NEW.items())
        assert content(out) == NEW | theirs
    assert fatal >= 3
    assert not list(tmp_path.rglob("*stage*"))


def test_a_single_file_is_replaced_only_if_it_is_marked_and_no_input(tmp_path):
    path = tmp_path / "figures/x.png"
    write_file(path, b"labelgauge 1", marker=b"labelgauge")
    write_file(path, b"labelgauge 2", marker=b"labelgauge")
    for options in {}, {"marker": b"other"}, {"marker": b"labelgauge", "inputs": [path]}:
        with pytest.raises(InputError, match="overwritten"):
            write_file(path, b"3", **options)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [b"labelgauge 2"]

import gzip
import pickle

import nibabel
import numpy as np
import pytest
from PIL import Image, ImageFilter

from labelgauge.errors import InputError
from labelgauge.study import UnsurveyedValueError
from tests.formats.builders import areas, blocks, labelme, read, read_masks, save, with_palette

ONE = {"foreground": 30}
STRAY = blocks(255)
STRAY[15, 30] = 24


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.png", blocks(1)),
        ("a.png", blocks(1) > 0),
        ("a.png", blocks(0, fill=255)),
        ("a.png", blocks(65535, dtype=np.uint16)),
        ("a.png", blocks((255, 0, 0))),
        ("a.png", blocks((0, 0, 0, 255))),
        ("a.png", STRAY),
        ("a.png", with_palette(blocks(0, fill=1), [(250, 251, 252), (3, 2, 4)])),
        ("a.png", with_palette(blocks(1), [(0, 0, 0), (0, 0, 0)])),
        *((f"a.{suffix}", blocks(255)) for suffix in ("gif", "bmp", "tif", "pgm", "jpg")),
    ],
)
def test_binary_masks_give_one_foreground_however_they_are_saved(tmp_path, name, content):
    sources = [save(tmp_path / "A/a.png", blocks(255)).parent, save(tmp_path / "B" / name, content).parent]
    assert areas(read_masks(sources)) == [ONE, ONE]


def test_an_anti_aliased_edge_is_cut_halfway_and_said(tmp_path):
    soft = Image.fromarray(blocks(255)).resize((160, 80)).filter(ImageFilter.GaussianBlur(1))
    study = read(save(tmp_path / "a.png", soft))
    assert areas(study) == [{"foreground": (np.asarray(soft) > 127).sum()}]
    assert "halfway" in study.notes[0]


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        ((1, 2, 255), {}, {"1": 30, "2": 30, "void": 30}),
        ((1, 255), {"void": "none"}, {"1": 30, "255": 30}),
        ((128, 255), {}, {"128": 30, "255": 30}),
        ((1, 2), {"mask_values": "binary"}, {"foreground": 60}),
        ((1, 2), {"classes": {"1": "cat", "2": "cat"}}, {"cat": 60}),
        ((1, 2), {"background": "2"}, {"0": 740, "1": 30}),
        (((255, 0, 0), (0, 0, 255)), {}, {"#0000ff": 30, "#ff0000": 30}),
    ],
)
def test_the_meaning_of_several_values(values, options, expected):
    assert areas(read({"A": {"a": blocks(*values)}}, **options)) == [expected]


def test_every_container_holds_the_same_classes(shared):
    files = sorted(path for path in (shared / "formats/masks/containers").iterdir() if path.suffix != ".md")
    expected = {"5": 873, "15": 32900, "void": 9460}
    for chosen in [files, *([first, second] for first in files for second in files if first < second)]:
        assert areas(read({path.name: path for path in chosen})) == [expected] * len(chosen)


def test_palettes_that_differ_are_compared_by_colour(tmp_path):
    black, red, blue = (0, 0, 0), (255, 0, 0), (0, 0, 255)
    save(tmp_path / "A/a.png", with_palette(blocks(1, 1, 2), [black, red, blue]))
    save(tmp_path / "B/a.png", with_palette(blocks(2, 2, 1), [black, blue, red]))
    assert areas(read(tmp_path / "{rater}/{image}.png")) == [{"#0000ff": 30, "#ff0000": 60}] * 2


@pytest.mark.parametrize("odd", [blocks(255, 128), blocks(1), blocks(0, fill=255), STRAY])
@pytest.mark.parametrize("usual", [blocks(255), blocks(0, fill=255)])
def test_a_sample_gives_the_result_of_a_full_survey(usual, odd):
    sources = {"A": {f"{n:02}": usual if n else odd for n in range(30)}}
    sampled, surveyed = read_masks(sources), read(sources, survey_all=True)
    assert [areas(sampled, n) for n in (0, 1)] == [areas(surveyed, n) for n in (0, 1)]
    assert sampled.notes == surveyed.notes


def test_a_value_outside_the_sample_asks_for_a_full_survey():
    with pytest.raises(UnsurveyedValueError):
        read({"A": {f"{n:02}": blocks(1 if n else 2) for n in range(30)}}).drawings(0)


def test_masks_pickle_and_are_equal_until_their_file_changes(tmp_path):
    path = save(tmp_path / "a.png", blocks(255))
    before = read(path).coverage.mask[0]
    assert pickle.loads(pickle.dumps(before)) == read(path).coverage.mask[0]
    assert before != read(save(path, blocks(255, 255))).coverage.mask[0]


def test_mask_values_pair_with_named_classes(tmp_path):
    save(tmp_path / "A/a.json", labelme({}, {"label": "dog", "points": [[20, 2], [30, 2], [30, 12]]}))
    sources = [tmp_path / "A", save(tmp_path / "B/a.png", blocks(1, 2)).parent]
    with pytest.raises(InputError, match="--classes '1=cat'"):
        read(sources)
    save(tmp_path / "B/class_names.txt", "_background_\r\ndog\r\ncat\r\n")
    assert areas(read(sources))[1] == {"cat": 30, "dog": 30}
    save(tmp_path / "A/a.json", labelme({}))
    assert areas(read([tmp_path / "A", save(tmp_path / "C/a.png", blocks(255)).parent]))[1] == {"cat": 30}


def test_numbered_objects_become_shapes():
    study = read({"A": {"a": blocks(1, 2, 3, 4, 5, 6), "b": blocks(2, 1)}})
    assert (study.classes, len(study.shapes)) == (("foreground",), 8)
    assert areas(study, 1) == [{"foreground": 60}]
    assert len(read({"A": {"a": blocks(7, 9)}}, mask_values="instances").shapes) == 2


def test_gzipped_arrays_and_pages_are_volumes(tmp_path):
    volume = np.stack([blocks(1)] * 5)
    with gzip.open(tmp_path / "A.npy.gz", "wb") as stream:
        np.save(stream, volume.astype(np.float32))
    pages = [Image.fromarray(page) for page in volume]
    save(tmp_path / "B.tif", pages[0], save_all=True, append_images=pages[1:])
    assert areas(read([tmp_path / "A.npy.gz", tmp_path / "B.tif"])) == [{"foreground": 150}] * 2


def test_flips_and_swaps_are_undone_and_other_grids_refused(tmp_path):
    voxels = (np.random.default_rng(0).random((6, 7, 8)) < 0.3).astype(np.uint8)
    image = nibabel.Nifti1Image(voxels, np.diag([1.0, 2, 3, 1]))
    image.to_filename(tmp_path / "A.nii.gz")
    image.as_reoriented([[2, -1], [0, 1], [1, -1]]).to_filename(tmp_path / "B.nii")
    nibabel.Nifti1Image(voxels, np.eye(4)).to_filename(tmp_path / "C.nii")
    for drawing in read([tmp_path / "A.nii.gz", tmp_path / "B.nii"]).drawings(0).values():
        assert drawing.spacing == (3, 2, 1)
        assert (drawing.classes[0].to_array(drawing.shape) == voxels.T).all()
    with pytest.raises(InputError, match="nothing is resampled"):
        read([tmp_path / "A.nii.gz", tmp_path / "C.nii"])


def test_a_region_of_interest_is_white_even_along_the_border():
    study = read({"A": {"a": blocks(1)}}, roi={"a": blocks(0, fill=255)})
    assert study.rois[0].load().classes[0].area == 770


def test_photos_are_not_taken_for_masks(shared):
    with pytest.raises(InputError, match="--images"):
        read(shared / "data/retina/Image_01L.jpg")

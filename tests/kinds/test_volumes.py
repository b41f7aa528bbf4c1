import json

import nibabel
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from sklearn.metrics import cohen_kappa_score

import labelgauge as lg
from tests.helpers import labelgauge
from tests.kinds.builders import AFFINE, blobs, numbered_cubes, save_nifti

SHAPE = (14, 40, 70)
VOLUMES = {rater: blobs(SHAPE, 0, n) for n, rater in enumerate("AB")}


def plain_kappas(reach):
    a, b = VOLUMES.values()
    union = (a | b) > 0
    shell = ndimage.maximum_filter(
        union & ~ndimage.binary_erosion(union), [2 * n + 1 for n in reach], mode="constant"
    )
    return pytest.approx([cohen_kappa_score(a.ravel(), b.ravel()), cohen_kappa_score(a[shell], b[shell])])


def kappas(result):
    return [result.value("kappa_between", region=region) for region in ("whole", "ring")]


def test_arrays_and_tiff_pages_have_a_shell_for_a_ring(tmp_path):
    assert kappas(
        lg.check({rater: {"scan": each} for rater, each in VOLUMES.items()}, ring=2)
    ) == plain_kappas((2, 2, 2))
    for rater, volume in VOLUMES.items():
        first, *others = (Image.fromarray(page * 255) for page in volume)
        first.save(tmp_path / f"scan_{rater}.tif", save_all=True, append_images=others)
    assert kappas(lg.check(str(tmp_path / "{image}_{rater}.tif"), ring=2)) == plain_kappas((2, 2, 2))


@pytest.mark.parametrize(
    "turn", [[[0, 1], [1, 1], [2, 1]], [[0, -1], [1, 1], [2, -1]], [[2, 1], [0, -1], [1, 1]]]
)
@pytest.mark.parametrize("turned", "AB")
def test_spacing_is_respected_and_flips_and_swaps_are_undone(tmp_path, turn, turned):
    for rater, volume in VOLUMES.items():
        save_nifti(tmp_path / f"scan_{rater}.nii.gz", volume, turn if rater == turned else None)
    result = lg.check(str(tmp_path / "{image}_{rater}.nii.gz"), ring=3, distances=True)
    assert kappas(result) == plain_kappas((1, 3, 3))
    a, b = ((each > 0) & ~ndimage.binary_erosion(each) for each in VOLUMES.values())
    ways = [ndimage.distance_transform_edt(~to, (1.5, 0.5, 0.5))[of] for of, to in ((a, b), (b, a))]
    assert result.value("mean_distance") == pytest.approx(np.concatenate(ways).mean())
    assert result.row("mean_distance")["unit"] == "mm"


def test_another_grid_is_refused(tmp_path):
    save_nifti(tmp_path / "scan_A.nii.gz", VOLUMES["A"])
    nibabel.save(nibabel.Nifti1Image(VOLUMES["B"].T, AFFINE + np.eye(4, k=3)), tmp_path / "scan_B.nii.gz")
    done = labelgauge("check", tmp_path / "{image}_{rater}.nii.gz")
    assert done.returncode == 2
    assert "nothing is resampled" in done.stderr


@pytest.mark.parametrize("turn", [None, [[2, 1], [0, -1], [1, 1]]])
def test_instances_in_volumes_match_by_their_voxels(tmp_path, turn):
    # B's third cube casts the same shadow as A's, but lies in other slices.
    save_nifti(tmp_path / "scan_A.nii.gz", numbered_cubes([(0, 2, 2), (0, 20, 20), (0, 10, 50)]))
    save_nifti(tmp_path / "scan_B.nii.gz", numbered_cubes([(7, 10, 50), (1, 20, 20), (0, 2, 3)]), turn)
    done = labelgauge("check", tmp_path / "{image}_{rater}.nii.gz", "--mask-values", "instances", "--json")
    values = {row["metric"]: row["value"] for row in json.loads(done.stdout)["summary"]}
    assert (values["units"], values["detection_f1"]) == (4, pytest.approx(2 / 3))
    assert "kappa_between" in values


def test_instances_in_3d_arrays():
    a, b = numbered_cubes([(0, 2, 2), (0, 10, 50)]), numbered_cubes([(7, 10, 50), (0, 2, 3)])
    assert (
        lg.check({"A": {"scan": a}, "B": {"scan": b}}, mask_values="instances").value("detection_f1") == 0.5
    )

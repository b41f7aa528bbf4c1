"""From files to figures. A sweep shows an overlap: two shapes match up to it, and no further."""

import json

import numpy as np
import pytest
import shapely.affinity
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scipy.optimize import linear_sum_assignment

import labelgauge as lg
from tests.helpers import labelgauge

NAMES = ["nose", "left_eye", "right_eye"]


def coco_files(folder, *annotations):
    paths = []
    for rater, annotation in zip("ABC", annotations, strict=False):
        document = {
            "images": [{"id": 1, "file_name": "photo.jpg", "width": 200, "height": 200}],
            "categories": [{"id": 7, "name": "thing", "keypoints": NAMES}],
            "annotations": [{"id": 1, "image_id": 1, "category_id": 7, "iscrowd": 0, **annotation}],
        }
        paths.append(folder / f"{rater}.json")
        paths[-1].write_text(json.dumps(document))
    return paths


def assert_overlap(sources, expected, **options):
    sweep = lg.check(sources, sweep=[expected - 1e-6, expected + 1e-6], **options).tables["sweep"]
    assert sweep.where(metric="units")["value"].tolist() == [1, 2]


def encoded(polygons, height=200, width=200):
    return coco_mask.merge(coco_mask.frPyObjects(polygons, height, width))


def test_crossed_strokes_share_a_box_but_few_pixels(tmp_path):
    rings = [10, 10, 20, 10, 110, 110, 100, 110], [110, 10, 100, 10, 10, 110, 20, 110]
    files = coco_files(tmp_path, *({"bbox": [10, 10, 100, 100], "segmentation": [ring]} for ring in rings))
    assert_overlap(files, coco_mask.iou([encoded([rings[0]])], [encoded([rings[1]])], [0]).item())
    assert lg.check(files, match="box").value("detection_f1") == 1


def test_a_hole_counts(tmp_path):
    outer = [0, 0, 100, 0, 100, 100, 0, 100]
    holed = [*outer, 0, 0, 20, 20, 20, 80, 80, 80, 80, 20, 20, 20]
    files = coco_files(
        tmp_path, *({"bbox": [0, 0, 100, 100], "segmentation": [each]} for each in (outer, holed))
    )
    assert_overlap(files, 0.64)


def test_turned_boxes_overlap_by_their_exact_areas(tmp_path):
    box = shapely.box(50, 80, 150, 120)
    for rater, degrees in (("A", 10), ("B", 35)):
        (tmp_path / f"{rater}.xml").write_text(
            '<annotations><version>1.1</version><image id="0" name="photo.jpg" width="200" height="200">'
            f'<box label="ship" xtl="50" ytl="80" xbr="150" ybr="120" rotation="{degrees}"/>'
            "</image></annotations>"
        )
    a, b = (shapely.affinity.rotate(box, degrees) for degrees in (10, 35))
    files = [tmp_path / "A.xml", tmp_path / "B.xml"]
    assert_overlap(files, (a & b).area / (a | b).area)
    a, b = a.envelope, b.envelope
    assert_overlap(files, (a & b).area / (a | b).area, match="box")


def test_keypoints_overlap_by_cocos_oks(tmp_path):
    poses = [50, 50, 2, 40, 40, 2, 60, 40, 2], [53, 51, 2, 40, 44, 2, 58, 39, 1]
    common = {"bbox": [10, 10, 100, 120], "area": 12000, "num_keypoints": 3}
    files = coco_files(tmp_path, *({**common, "keypoints": pose, "score": 1} for pose in poses))
    peer = COCOeval(*(COCO(str(file)) for file in files), "keypoints")
    peer.params.kpt_oks_sigmas = peer.params.kpt_oks_sigmas[:3]
    peer.evaluate()
    assert_overlap(files, peer.ious[1, 7].item())


def test_lvis_gives_the_figures_of_pycocotools(shared):
    (file,) = (shared / "data/lvis").glob("*.json")
    document = json.loads(file.read_text())
    sizes = {image["id"]: (image["height"], image["width"]) for image in document["images"]}
    masks = {image: {"r1": [], "r2": []} for image in sizes}
    for each in document["annotations"]:
        masks[each["image_id"]][each["rater_id"]].append(
            encoded(each["segmentation"], *sizes[each["image_id"]])
        )
    greedy = optimal = 0
    for own in masks.values():
        if own["r1"] and own["r2"]:
            iou = coco_mask.iou(own["r1"], own["r2"], [0] * len(own["r2"]))
            optimal += (iou[linear_sum_assignment(iou >= 0.5, maximize=True)] >= 0.5).sum()
            while iou.max() >= 0.5:
                row, column = np.unravel_index(iou.argmax(), iou.shape)
                iou[row], iou[:, column], greedy = 0, 0, greedy + 1

    done = labelgauge("check", file, "--classes", "*=object", "--json")
    values = {(row["metric"], row["region"]): row["value"] for row in json.loads(done.stdout)["summary"]}
    assert values["units", None] == 1751 + 1770 - greedy
    assert values["detection_f1", None] == pytest.approx(2 * optimal / (1751 + 1770), abs=0.001)
    assert values["kappa_between", "whole"] == pytest.approx(0.909977, abs=5e-7)

"""The packed pixel analysis gives what the plain one does."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix
from statsmodels.stats.inter_rater import fleiss_kappa

import labelgauge as lg
from tests.pixels import plain


def blobs(rng, shape, classes):
    """Rectangles of any size, often on the border."""
    mask = np.zeros(shape, np.uint8)
    for _ in range(rng.integers(0, 5)):
        mask[tuple(slice(*sorted(rng.integers(-n // 4, n + n // 4 + 1, 2).clip(0))) for n in shape)] = (
            rng.integers(1, classes + 1)
        )
    return mask


def random_study(seed, raters, classes, *, images=3, rounds=3):
    rng = np.random.default_rng(seed)
    study = {f"R{n:02}": [{} for _ in range(rng.integers(1, rounds + 1))] for n in range(raters)}
    standard, roi = {}, {}
    for image in map("i{}".format, range(images)):
        shape = int(rng.integers(8, 50)), int(rng.choice([9, 63, 64, 65, 100, 128, 201]))
        truth = blobs(rng, shape, classes)
        if image == "i0":
            truth[2, :classes] = range(1, classes + 1)
        for labelling in (standard, *(each for own in study.values() for each in own)):
            if image == "i0" or rng.random() < 0.8:
                slips = blobs(rng, shape, classes) * (rng.random(shape) < 0.2)
                labelling[image] = np.where(slips, slips, np.roll(truth, rng.integers(0, 3), rng.integers(2)))
                labelling[image] = labelling[image] > 0 if classes == 1 else labelling[image]
        roi[image] = rng.random(shape) < 0.9
    return study, standard, roi


def masks_on(study, image, label):
    rounds = {rater: [each[image] == label for each in own if image in each] for rater, own in study.items()}
    return {rater: own for rater, own in rounds.items() if own}


def close(value):
    return None if value is None else pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize("seed", range(24))
def test_every_table_and_pooled_kappa(seed):
    classes, ring = [1, 3][seed % 2], ["adaptive", "adaptive", 0, 1, 5, 70][seed // 2 % 6]
    study, standard, roi = random_study(seed, 2 + seed % 3, classes)
    result = lg.check(study, standard=standard, roi=roi, ring=ring)
    rows = {
        (row["image"], row["class"], row["metric"], row["raters"], row["region"]): row
        for row in result.pixels
    }
    by_class = defaultdict(list)
    for label in range(1, classes + 1):
        name = str(label) if classes > 1 else None
        images = {image: rounds for image in roi if (rounds := masks_on(study, image, label))}
        masks = ([mask for own in rounds.values() for mask in own] for rounds in images.values())
        densities = [density for own in masks if len(own) > 1 and (density := np.any(own, axis=0).mean())]
        radius = (10 if np.median(densities) < 0.1 else 3) if ring == "adaptive" else ring
        pooled = defaultdict(int)
        for image, rounds in images.items():
            for key, counts in plain.tables(
                rounds, standard[image] == label if image in standard else None, radius, roi[image]
            ).items():
                pooled[key] += counts
                if row := rows.get((image, name, *key)):
                    assert [row[cell] for cell in ("tp", "fn", "fp", "tn")] == counts.tolist()
                    assert (row["value"], row["ring_radius"]) == (close(plain.kappa(counts)), radius)
                else:
                    assert classes > 1
                    assert not counts[:3].any()
        for (metric, raters, region), counts in pooled.items():
            by_class[metric, raters, region].append(plain.kappa(counts))
            if counts[:3].any():
                assert result.value(metric, raters, region=region, class_name=name) == close(
                    plain.kappa(counts)
                )
    for (metric, raters, region), values in by_class.items():
        values = [value for value in values if value is not None]
        assert result.value(metric, raters, region=region) == close(np.mean(values) if values else None)


@pytest.mark.parametrize("raters", [2, 5, 70])
def test_many_raters_against_scikit_learn_and_statsmodels(raters):
    study, _, _ = random_study(raters, raters, 1, images=1, rounds=1)
    masks = {rater: own[0]["i0"] for rater, own in study.items()}
    result = lg.check(study, ring=2)
    union = np.any(list(masks.values()), axis=0)
    for region, pixels in (("whole", np.ones_like(union)), ("ring", plain.ring(union, 2))):
        votes = np.sum([mask[pixels] for mask in masks.values()], axis=0)
        assert result.value("fleiss_kappa", region=region) == close(
            fleiss_kappa(np.column_stack([votes, raters - votes]))
        )
        for a, b in list(combinations(masks, 2))[-10:]:
            assert result.value("kappa_between", a, b, region=region) == close(
                cohen_kappa_score(masks[a][pixels], masks[b][pixels])
            )


@pytest.mark.parametrize("seed", range(6))
def test_confusion_matrix_offset_and_area(seed):
    study, _, roi = random_study(seed, 2, 5, rounds=1)
    (a,), (b,) = study.values()
    both = sorted(a.keys() & b.keys())
    first, second = (np.concatenate([own[image][roi[image]] for image in both]) for own in (a, b))
    result = lg.check(study, roi=roi, ring=1)
    matrix = np.zeros((6, 6), int)
    for row in result.tables["pixel_confusion"]:
        matrix[int(row["first_class"] or 0), int(row["second_class"] or 0)] = row["pixels"]
    assert matrix.tolist() == confusion_matrix(first, second, labels=range(6)).tolist()
    assert result.value("kappa_multiclass") == close(cohen_kappa_score(first, second))
    assert result.value("relative_area", "R00") == close((first > 0).sum() / (second > 0).sum())

    differing = in_ring = edges = 0
    for image in both:
        one, other = a[image] == 2, b[image] == 2
        differing += ((one != other) & roi[image]).sum()
        in_ring += ((one != other) & roi[image] & plain.ring(one | other, 1)).sum()
        edges += (plain.edge(one | other) & roi[image]).sum()
    assert result.value("outline_offset", "R00", "R01", class_name="2") == close(in_ring / edges)
    assert result.value("outside_ring", "R00", "R01", class_name="2") == close(
        1 - in_ring / differing if differing else None
    )


@pytest.mark.parametrize("ring", ["adaptive", "per-image"])
@pytest.mark.parametrize("seed", range(4))
def test_a_standard_changes_no_other_kappa(seed, ring):
    study, standard, _ = random_study(seed, 2, 3)
    alone, beside = lg.check(study, ring=ring), lg.check(study, standard=standard, ring=ring)
    for metric in ("kappa_within", "kappa_between", "kappa_overall", "fleiss_kappa"):
        assert list(alone.summary.where(metric=metric)) == list(beside.summary.where(metric=metric))


@pytest.mark.parametrize("seed", range(4))
def test_order_and_cores_never_matter(seed):
    study, standard, _ = random_study(seed, 3, 3)
    mixed = {rater: [dict(reversed(each.items())) for each in own] for rater, own in reversed(study.items())}
    one, other = lg.check(study, standard=standard, jobs=1), lg.check(mixed, standard=standard, jobs=3)
    for name in one.tables:
        assert list(one.tables[name]) == list(other.tables[name]), name


@pytest.mark.parametrize("ring", [1, 9, 70, 500])
def test_a_ring_does_not_reach_from_one_image_into_the_next(ring):
    """Images are counted side by side. These are flat, and each has one speck, in another place."""
    specks = {f"i{n}": np.arange(6 * 900).reshape(6, 900) == 200 * n + 900 * (n % 6) for n in range(5)}
    result = lg.check({"A": specks, "B": specks}, ring=ring)
    rows = list(result.pixels.where(metric="kappa_between", region="ring"))
    assert len(rows) == len(specks)
    for row in rows:
        y, x = np.argwhere(specks[row["image"]])[0]
        size = (min(y + ring, 5) - max(y - ring, 0) + 1) * (min(x + ring, 899) - max(x - ring, 0) + 1)
        assert (row["tp"], row["tn"]) == (1, size - 1)

"""Agreement between a first and a second mask: tp both, fn first only, fp second only, tn neither."""

from labelgauge.arrays import Array, Floats, ratio


def kappa(tp: Array, fn: Array, fp: Array, tn: Array) -> Floats:
    """Cohen's kappa (doi:10.1177/001316446002000104). Undefined where both masks are empty, or both full.

    >>> float(kappa(20, 5, 10, 15))
    0.4
    """
    tp, fn, fp, tn = (count * 1.0 for count in (tp, fn, fp, tn))  # products of counts overflow 64 bits
    return ratio(2 * (tp * tn - fn * fp), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))


def fleiss_kappa(tp: Array, fn: Array, fp: Array, tn: Array) -> Floats:
    """Fleiss' kappa (doi:10.1037/h0031619), from the mean table of all pairs of masks."""
    return kappa(tp, (fn + fp) / 2, (fn + fp) / 2, tn)


def kappa_of_many(items: Array, agreed: Array, products: Array) -> Floats:
    """Kappa over any number of classes. `products` sums, over classes, one side's total times the other's."""
    return ratio(items * agreed - products, items * items - products)


def iou(tp: Array, fn: Array, fp: Array) -> Floats:
    return ratio(tp, tp + fn + fp)


def dice(tp: Array, fn: Array, fp: Array) -> Floats:
    return ratio(2 * tp, 2 * tp + fn + fp)

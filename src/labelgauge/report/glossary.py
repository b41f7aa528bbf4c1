"""What the report calls each measure and each kind of disagreement, and the line that explains it."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from labelgauge.report.console import harmless


class Term(NamedTuple):
    name: str
    meaning: str


_KAPPA = "1 is identical, 0 is chance"
METRICS = {
    "detection_f1": Term("Found by both", "The share of one rater’s objects that another drew too (F1)."),
    "alpha": Term("Named alike", f"Agreement on the class, beyond chance (alpha): {_KAPPA}."),
    "class_agreement": Term("Same class", "How often two raters who found an object gave it the same class."),
    "alpha_with_misses": Term("Alpha with misses", "Alpha when leaving an object out counts as an answer."),
    "units": Term("Objects", "The distinct objects that anyone drew."),
    "lone_units": Term("Lone objects", "The objects that only one rater drew."),
    "l_score": Term("L-score", "How many raters find an object, from 0 (one alone) to 1 (all)."),
    "l_score_matched": Term("Matched L-score", "The share of the other raters who also find an object."),
    "c_score": Term("C-score", "Whether raters use each class as often in the same place, from 0 to 1."),
    "label_set_agreement": Term("Same classes used", "How far raters use the same classes on an image."),
    "rating_score": Term(
        "Score on answers", "How closely they answer like the standard, or else the others (alpha)."
    ),
    "vitality": Term("Effect on naming", "Alpha with this rater, less alpha without. Under 0 they lower it."),
    "scale_complexity": Term(
        "Gain from groups", "How far alpha rises when classes give way to their groups."
    ),
    "count_granularity": Term(
        "Shapes per place", "How many shapes they draw where the median rater draws 1."
    ),
    "size_granularity": Term("Size of shapes", "The area they draw where the median rater draws 1."),
    "recall": Term("Finds the standard’s", "The share of the standard’s objects that they drew (recall)."),
    "precision": Term("Draws no extras", "The share of their objects that the standard has (precision)."),
    "class_accuracy": Term(
        "Names as the standard", "The share of matched objects with the standard’s class."
    ),
    "kappa_between": Term("Between raters", f"How alike two raters’ pixels are (kappa): {_KAPPA}."),
    "kappa_within": Term("With themselves", f"How alike a rater’s own rounds are (kappa): {_KAPPA}."),
    "kappa_standard": Term("With the standard", f"How alike a rater and the standard are (kappa): {_KAPPA}."),
    "kappa_overall": Term(
        "Everyone at once", "Kappa of what all marked with what anyone did. More raters lower it."
    ),
    "fleiss_kappa": Term("The whole team", f"Agreement of all raters together (Fleiss’ kappa): {_KAPPA}."),
    "kappa_multiclass": Term("All classes at once", "Kappa of each pixel’s class, background included."),
    "outline_offset": Term("Outline offset", "About how many pixels apart two outlines lie."),
    "outside_ring": Term("Outside the ring", "The share of disputed pixels that lie far from any outline."),
    "rater_score": Term("Score", "How closely they match the standard, or else the other raters."),
    "missed_share": Term(
        "Left out", "The share of the standard’s, or of what the others agree on, that they lack."
    ),
    "extra_share": Term("Added", "The share of their work that the standard, or everyone else, lacks."),
    "misnamed_share": Term("Named otherwise", "The share of shared work that they give another class."),
    "split_share": Term("Split", "The share of objects that they draw in several pieces."),
    "merged_share": Term("Lumped", "The share of objects that they draw as one with others."),
    "outline_overlap": Term("Outline overlap", "How far their outlines overlap others’ of the same object."),
    "relative_size": Term("Relative size", "Their area over others’, for the same objects."),
    "unmatched_absent": Term("Nothing there", "The share of unmatched shapes where the other drew nothing."),
    "unmatched_pieces": Term(
        "Group or parts", "The share of unmatched shapes that are a group, or its parts."
    ),
    "unmatched_loose": Term("Near misses", "The share of unmatched shapes that overlap, but too little."),
    "mean_distance": Term("Mean distance", "How far one outline lies from the other, on average."),
    "hausdorff_95": Term("Far distance", "95% of one outline lies this close to the other (Hausdorff)."),
    "surface_dice": Term("Outline within tolerance", "The share of two outlines that lie close together."),
    "rating_alpha": Term("Answered alike", f"Agreement on whole-image labels (alpha): {_KAPPA}."),
    "rating_fleiss_kappa": Term("All answers", f"Agreement of all answers (Fleiss’ kappa): {_KAPPA}."),
    "rating_kappa_between": Term("Answers between raters", f"How alike two raters answer (kappa): {_KAPPA}."),
    "rating_kappa_within": Term(
        "Answers between rounds", f"How alike a rater answers again (kappa): {_KAPPA}."
    ),
    "rating_kappa_standard": Term(
        "Answers and the standard", f"Kappa of answers with the standard: {_KAPPA}."
    ),
    "matched_between": Term(
        "Matched between raters", "The share of images on which all their answers agree."
    ),
    "matched_within": Term("Matched between rounds", "The share of images on which all rounds agree."),
    "matched_standard": Term(
        "Matched with the standard", "The share of images always answered as the standard."
    ),
    "relative_area": Term("Area drawn", "Their area over the standard’s, or else over the others’ mean."),
}
KINDS = {
    "missed": Term("Missed", "Someone left out what the others, or the standard, drew."),
    "extra": Term("Extra", "Someone drew what the others, or the standard, did not."),
    "wrong_class": Term("Wrong class", "The same thing was given different classes."),
    "loose": Term("Loose outline", "The same thing was outlined differently."),
    "split_or_merged": Term("Split or merged", "One drew several shapes where another drew one."),
}
LEVELS = {
    "precise": "clearly at 0.9 or more, and fit for exacting work",
    "sound": "clearly at the limit or above",
    "unproven": "too few images to tell",
    "needs review": "clearly under the limit, or has a habit that stands out",
    "not ranked": "it takes a standard, or a third rater, to say who is right",
}
_ROOT = r"""(?<![^\s"'(=])(?:[A-Za-z]:[\\/]|\\\\|/)"""
_FOLDERS = re.compile(_ROOT + r"""(?:[^\\/\n]*[^\\/\s"'(=][\\/]+)+""")
OVERLAPS = {"iou": "IoU", "iom": "IoM"}
REGIONS = {"whole": "whole image", "ring": "along outlines"}


def term(name: str) -> Term:
    known = METRICS.get(name) or KINDS.get(name) or METRICS.get(name.removesuffix("_standard"))
    return known or Term(name.replace("_", " ").capitalize(), "")


def coefficient(metric: str) -> str:
    """What statisticians call a judged figure."""
    return next((name for name in ("kappa", "alpha") if name in metric), metric.replace("detection_f1", "F1"))


def in_plain_words(text: str) -> str:
    """Put the page's words in place of the tables' names for a kind of disagreement, or for a measure."""
    for kind, words in KINDS.items():
        text = text.replace(f"'{kind}' cases", f"“{words.name}” cases")
    first, space, rest = text.partition(" ")
    if "_" in first and first in METRICS:
        first = "Kappa" if first.startswith("kappa") else METRICS[first].name
    return first[:1].upper() + first[1:] + space + rest


def without_paths(text: str) -> str:
    """Cut each absolute path down to its last name: the page gets shared, and folders name people."""
    return _FOLDERS.sub("…/", text)


def number(value: float | None, digits: int = 2) -> str:
    """A figure with a true minus sign, or a dash where it is undefined."""
    if value is None or value != value:
        return "–"
    return f"{round(value, digits) + 0.0:,.{digits}f}".replace("-", "−")


def tick(value: float) -> str:
    return f"{value:,.10g}".replace("-", "−")


def short(name: object, most: int = 32) -> str:
    """A user's name for something, on one line. Both ends are kept, since either may be what differs."""
    text = harmless(name).replace("\n", " ")
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-(most // 2 - 1) :]}"


def whose(metric: str, raters: Sequence[str]) -> str:
    """Who a figure compares."""
    if len(raters) != 1:
        return " and ".join(map(short, raters)) or "Everyone"
    name = short(raters[0])
    if "standard" in metric or metric in ("recall", "precision", "class_accuracy"):
        return f"{name} and the standard"
    return f"{name}, between rounds" if "within" in metric or metric in ("detection_f1", "alpha") else name


def where(row: Mapping[str, Any]) -> str:
    """Which raters, class and region a row of the summary is about."""
    parts = (
        whose(row["metric"], row["raters"]) if row["raters"] else None,
        row["class"] and short(row["class"]),
        REGIONS.get(row["region"], row["region"]),
    )
    return " · ".join(filter(None, parts))

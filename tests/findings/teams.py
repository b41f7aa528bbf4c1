"""Small studies, simulated or drawn by hand."""

from dataclasses import replace

import numpy as np

import labelgauge as lg
from labelgauge.simulation import simulate
from labelgauge.simulation.habits import Habits

USUAL = Habits(missed=0.03, extra=0.02, misnamed=0.02)


def team(seed=0, *, everyone=None, raters="ABC", options=None, study=None, **faults):
    """B has the faults. `everyone` has the habits that all share."""
    usual = replace(USUAL, **everyone or {})
    habits = {name: replace(usual, **faults) if name == "B" else usual for name in raters}
    study = {"images": 25, "kind": "boxes", "size": (400, 300), **(study or {})}
    return lg.check(simulate(raters=habits, seed=seed, **study), jobs=1, **options or {})


def named(result):
    return {(finding.kind, rater) for finding in result.findings for rater in finding.raters}


def kinds(result):
    return {finding.kind for finding in result.findings}


def boxes(*shapes):
    """One image. Each shape is x, y, w, h and a class."""
    return {"photo": lg.Boxes(np.array([shape[:4] for shape in shapes]), [shape[4] for shape in shapes])}


def mask(*shapes):
    """One image. Each shape is x, y, w, h and a value."""
    pixels = np.zeros((200, 300), np.uint8)
    for x, y, w, h, value in shapes:
        pixels[y : y + h, x : x + w] = value
    return {"photo": pixels}

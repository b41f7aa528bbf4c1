"""How an analysis reports its disagreements, before they are ranked and put into words.

spots   a row for each: `image`, `spot` (a number that is its own on that image), `kind`, `label`, `box`,
        `weight`, `overlap` (of a loose outline) and `unlisted` (how many more its image has)
votes   a row for each labelling concerned: `image`, `spot`, `labelling`, `said`, and `odd` if it is the one
        that strays. `said` is a class where they differ in class, and otherwise how many shapes it has there.
"""

from enum import IntEnum


class Disagreement(IntEnum):
    MISSED = 0
    EXTRA = 1
    WRONG_CLASS = 2
    LOOSE = 3
    SPLIT_OR_MERGED = 4


GRAVITY = (1.0, 0.8, 0.9, 1.0, 0.7)
"""How much each kind weighs. A loose outline's weight is scaled by how far it is off."""

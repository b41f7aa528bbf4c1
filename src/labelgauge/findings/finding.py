"""One thing that a lead should know, with its evidence."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    kind: str
    """A short name for programs, such as "misses" or "draws_larger"."""
    sentence: str
    """What is wrong, in plain words: "B leaves out 33% of the objects that the others agree on." """
    evidence: str
    """The figure behind it, with its interval."""
    advice: str
    """What to do about it."""
    weight: float
    """How pressing it is, from 0 to 1: roughly, the share of the work concerned that it spoils."""
    raters: tuple[str, ...] = ()
    """Whose work it blames, if anyone's."""
    classes: tuple[str, ...] = ()

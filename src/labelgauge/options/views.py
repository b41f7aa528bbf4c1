"""The ways in which `show` draws an image."""

VIEWS = ("overlay", "side-by-side", "disagreements", "units", "groups", "ring")

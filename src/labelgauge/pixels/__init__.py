"""Attribute agreement analysis: kappa between masks, on the whole image and on a ring around the outlines."""

"""Shapes, packed masks and their overlaps.

x grows to the right and y downwards. Pixel (0, 0) covers the square from 0 to 1. A box is left, top, right,
bottom. The `shape` of a grid is in NumPy's order: (height, width), or (depth, height, width).
"""

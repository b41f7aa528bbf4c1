"""Masks: images, arrays and volumes. What their values mean is settled for the whole study, then recorded."""

from labelgauge.formats.masks.reading import MaskSet, read_masks
from labelgauge.formats.masks.roi import read_rois

__all__ = ["MaskSet", "read_masks", "read_rois"]

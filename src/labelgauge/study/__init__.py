"""The model that every reader builds and every analysis reads."""

from labelgauge.study.columns import BACKGROUND, VOID, Coverage, Shapes, Stamps, Tags
from labelgauge.study.drawing import Drawing, Mask, UnsurveyedValueError
from labelgauge.study.model import STANDARD, Labelling, Study, grid_error, natural_key, natural_keys

__all__ = [
    "BACKGROUND",
    "STANDARD",
    "VOID",
    "Coverage",
    "Drawing",
    "Labelling",
    "Mask",
    "Shapes",
    "Stamps",
    "Study",
    "Tags",
    "UnsurveyedValueError",
    "grid_error",
    "natural_key",
    "natural_keys",
]

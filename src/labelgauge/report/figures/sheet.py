"""The figure that everything is drawn on: text stays text, and the same drawing gives the same bytes."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from labelgauge.report.palette import INK, MUTED, RULE

MARKER = "Drawn by labelgauge"
DPI = 200
_METADATA: dict[str, dict[str, str | None]] = {
    "png": {"Software": MARKER},
    "svg": {"Creator": MARKER, "Date": None},
    "pdf": {"Creator": MARKER, "CreationDate": None},
}
_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.07,
    "font.size": 8,
    "text.color": INK,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.labelcolor": MUTED,
    "axes.edgecolor": RULE,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": RULE,
    "grid.linewidth": 0.6,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": INK,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "legend.frameon": False,
    "svg.hashsalt": "labelgauge",
    "pdf.fonttype": 42,  # journals refuse Type 3
}


@contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"(?s)Glyph .* missing from|Matplotlib currently does not support")
        yield


class Sheet(Figure):
    """A figure that needs no pyplot, and shows itself in a notebook."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__(figsize=(width, height), layout="constrained", facecolor="white")
        FigureCanvasAgg(self)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with house_style():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        return encode(self, "png", dpi=110)


def encode(figure: Figure, kind: str, *, dpi: int = DPI) -> bytes:
    """The content of a png, svg or pdf file, without a date."""
    figure.savefig(data := io.BytesIO(), format=kind, dpi=dpi, metadata=_METADATA[kind])
    return data.getvalue()

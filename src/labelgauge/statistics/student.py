"""Student's t distribution, without the third of a second that SciPy takes to import."""

from functools import lru_cache

import numpy as np

from labelgauge.arrays import Array, Floats

_AS_GOOD_AS_NORMAL = 2000


def t_quantile(level: float, freedom: Array | int) -> Floats:
    """The t that `level` of the distribution lies within, either side of 0; NaN without freedom."""
    degrees, index = np.unique(np.minimum(freedom, _AS_GOOD_AS_NORMAL), return_inverse=True)
    values = [_quantile(level, int(n)) if n >= 1 else np.nan for n in degrees]
    quantiles: Floats = np.array(values, np.float64)[index]
    return quantiles


@lru_cache(maxsize=4096)
def _quantile(level: float, freedom: int) -> float:
    # With t = sqrt(freedom) tan(angle), the density is cos(angle) ** (freedom - 1) on a finite range.
    angles = np.linspace(0, min(np.pi / 2, 9 / np.sqrt(freedom)), 1500)
    density = np.cos(angles) ** (freedom - 1)
    mass = np.cumsum(density) - (density + density[0]) / 2
    return float(np.sqrt(freedom) * np.tan(np.interp(level * mass[-1], mass, angles)))

"""Student's t distribution, without the third of a second that SciPy takes to import."""

from functools import lru_cache

import numpy as np

from labelgauge.arrays import Array, Floats


def t_quantile(level: float, freedom: Array | int) -> Floats:
    """The t that `level` of the distribution lies within, either side of 0; NaN without freedom."""
    degrees, index = np.unique(freedom, return_inverse=True)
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


def t_p_value(t: Array | float, freedom: Array | float) -> Floats:
    """The share of the distribution that lies further from 0 than t, on both sides; NaN without freedom."""
    degrees = np.where(np.asarray(freedom) >= 1, freedom, np.nan)[..., None]
    start = np.arctan(np.abs(t)[..., None] / np.sqrt(degrees))
    return _mass_beyond(start, degrees) / _mass_beyond(np.zeros(1), degrees)


def _mass_beyond(start: Array, degrees: Array) -> Floats:
    # The density of `_quantile`, at nodes that crowd towards both ends, up to where it has died away.
    nodes = np.tanh(np.pi / 2 * np.sinh(steps := np.linspace(-3, 3, 61)))
    width = np.minimum(np.pi / 2, np.sqrt(start**2 + 80 / degrees)) - start
    density = np.abs(np.cos(start + width * (1 + nodes) / 2)) ** (degrees - 1)
    mass: Floats = (width * density * np.cosh(steps) * (1 - nodes**2)).sum(axis=-1)
    return mass

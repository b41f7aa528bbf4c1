"""How far can your image labels be trusted, and what should you fix first?"""

import importlib
from typing import TYPE_CHECKING, Any

from labelgauge.errors import InputError
from labelgauge.version import __version__

if TYPE_CHECKING:
    from labelgauge.api.check import check
    from labelgauge.api.collect import collect
    from labelgauge.api.compare import compare
    from labelgauge.api.merge import merge
    from labelgauge.api.plan import plan
    from labelgauge.api.result import Result, load
    from labelgauge.api.watch import watch
    from labelgauge.formats import Boxes
    from labelgauge.table import Table

__all__ = [
    "Boxes",
    "InputError",
    "Result",
    "Table",
    "__version__",
    "check",
    "collect",
    "compare",
    "load",
    "merge",
    "plan",
    "watch",
]

# Imported on first use, so that `labelgauge --help` need not wait for NumPy.
_HOMES = {
    "Boxes": "formats",
    "Result": "api.result",
    "Table": "table",
    "check": "api.check",
    "collect": "api.collect",
    "compare": "api.compare",
    "load": "api.result",
    "merge": "api.merge",
    "plan": "api.plan",
    "watch": "api.watch",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'labelgauge' has no attribute {name!r}")
        return getattr(importlib.import_module(f"labelgauge.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

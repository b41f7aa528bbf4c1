"""The two ends of a blind study."""

from labelgauge.api.collect import collect
from labelgauge.api.plan import plan

__all__ = ["collect", "plan"]

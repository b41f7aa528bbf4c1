"""What prints in Python as it does on the command line."""

from abc import ABC, abstractmethod
from typing import Any


class Printable(ABC):
    @abstractmethod
    def __rich__(self) -> Any: ...

    def __repr__(self) -> str:
        from labelgauge.report.console import as_text

        return as_text(self.__rich__())

    def _repr_html_(self) -> str:
        from labelgauge.report.console import as_html

        return as_html(self.__rich__())

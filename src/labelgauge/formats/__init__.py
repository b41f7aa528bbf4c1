"""From the user's sources to a study. `contract` says how to add a format."""

from labelgauge.formats.checks import data_warnings, require_comparable
from labelgauge.formats.memory import Boxes
from labelgauge.formats.reading import read_study
from labelgauge.formats.settings import read_groups, read_study_file

__all__ = ["Boxes", "data_warnings", "read_groups", "read_study", "read_study_file", "require_comparable"]

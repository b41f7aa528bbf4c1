"""From what a user asked for to a study that is ready to be measured."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from labelgauge.api.run import Run
from labelgauge.errors import InputError
from labelgauge.findings.gate import parse_gates
from labelgauge.formats import read_groups, read_study, read_study_file
from labelgauge.formats.sources import Sources
from labelgauge.options.declare import refuse_unknown
from labelgauge.options.reading import ReadOptions
from labelgauge.options.settings import Settings
from labelgauge.study import Study
from labelgauge.workers import Progress, Workers, cores


@dataclass(frozen=True, eq=False)
class Request:
    sources: Sources | Study
    settings: Settings
    workers: Workers

    @classmethod
    def of(
        cls, sources: Sources | Study, options: Mapping[str, Any], progress: Progress | None = None
    ) -> "Request":
        """Options that are given outright win over those of a study file."""
        options = {name: value for name, value in options.items() if value is not None}
        if file := _study_file(sources):
            stored = read_study_file(file, encoding=options.get("encoding", ReadOptions.encoding))
            sources = stored.pop("sources")
            try:
                Settings.of(stored)
            except InputError as error:
                raise InputError(f"{file}: {error}") from None
            options = {**stored, **options}
        settings = Settings.of(options)
        if gates := parse_gates(settings.reporting.fail_under):
            from labelgauge.report.glossary import METRICS

            known = [name + suffix for name in METRICS for suffix in ("", "_standard")]
            refuse_unknown((metric for metric, _ in gates if metric not in known), METRICS, what="metric")
        return cls(
            sources, settings, Workers(settings.running.jobs or cores(), settings.running.scheduler, progress)
        )

    def read(self, *, survey_all: bool = False, leave_geometry: bool = False) -> Study:
        if isinstance(self.sources, Study):
            return self.sources
        inputs = self.settings.inputs
        return read_study(
            self.sources,
            standard=inputs.standard,
            roi=inputs.roi,
            images=inputs.images,
            options=self.settings.reading,
            workers=self.workers,
            survey_all=survey_all,
            leave_geometry=leave_geometry,
        )

    def start(self, study: Study) -> Run:
        """Add what other files say about a study: its class groups and its times."""
        settings, encoding = self.settings, self.settings.reading.encoding
        if settings.measuring.groups is not None:
            groups = read_groups(settings.measuring.groups, study, encoding=encoding)
            settings = replace(settings, measuring=replace(settings.measuring, groups=groups))
        if settings.inputs.timing:
            from labelgauge.formats.timing import with_timing

            study = with_timing(study, settings.inputs.timing, encoding=encoding)
        return Run(study, settings, self.workers)

    def files(self, study: Study) -> set[str]:
        """The inputs, which no output may replace."""
        inputs = self.settings.inputs
        others = (self.settings.measuring.groups, inputs.properties, *inputs.timing)
        return {
            *filter(None, study.coverage.file.tolist()),
            *(os.fspath(each) for each in others if isinstance(each, str | os.PathLike)),
        }


def _study_file(sources: Sources | Study) -> str | None:
    paths = (
        [sources]
        if isinstance(sources, str | os.PathLike)
        else sources
        if isinstance(sources, Sequence)
        else []
    )
    files = [
        os.fspath(path)
        for path in paths
        if isinstance(path, str | os.PathLike) and os.fspath(path).lower().endswith(".toml")
    ]
    if files and len(paths) > 1:
        raise InputError(
            f"{files[0]} is a study file, which names all the sources. Give no others beside it."
        )
    return files[0] if files else None

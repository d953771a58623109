"""What a detector makes of a clip."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _native
from .errors import StethosError


@dataclass(frozen=True, slots=True)
class Reason:
    """The largest change from healthy sound. It prints as a phrase."""

    change: Literal["steady", "impulsive"]
    decibels: float
    low_hz: float
    high_hz: float
    time: float
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Window:
    """The score of one stretch of a clip, from `start` to `end` seconds."""

    start: float
    end: float
    score: float
    anomalous: bool
    p_value: float | None
    reason: Reason | None


@dataclass(frozen=True, slots=True)
class Verdict:
    """The judgement of a clip. A long clip's score is the highest level that lasted long enough for an alarm."""

    file: str | None
    score: float
    threshold: float
    anomalous: bool
    p_value: float | None
    """The chance that a healthy clip scores this high. The gamma rule gives none."""
    reason: Reason | None
    stretches: list[tuple[float, float]]
    """The seconds covered by each run of anomalous windows that lasted long enough for an alarm."""
    windows: list[Window] = field(repr=False)
    parts: list[float]
    """For an ensemble, each member's standardised score."""
    judged_below_hz: float | None
    """If a codec has emptied the top of the spectrum, where that begins."""
    silent_seconds: float
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class Failure:
    """Stands for a clip that could not be scored."""

    file: str | None
    message: str
    error: Exception = field(compare=False, repr=False)


def with_reason(fields: dict[str, Any]) -> dict[str, Any]:
    """The fields of a record, with its reason as a `Reason`."""
    reason = fields.get("reason")
    return fields | {"reason": reason and Reason(**reason)}


def to_verdict(file: str | None, native: _native.Verdict) -> Verdict:
    fields = with_reason(json.loads(native.to_json()))
    windows = [Window(**with_reason(window)) for window in fields.pop("windows")]
    stretches = [(start, end) for start, end in fields.pop("stretches")]
    return Verdict(file=file, stretches=stretches, windows=windows, **fields)


def to_outcomes(
    files: Iterable[str | None], results: Iterable[_native.Verdict | StethosError]
) -> list[Verdict | Failure]:
    return [
        Failure(file, str(result), result) if isinstance(result, StethosError) else to_verdict(file, result)
        for file, result in zip(files, results, strict=True)
    ]

"""Watching a stream of samples."""

import json
from dataclasses import dataclass

import numpy as np

from . import _native
from ._arrays import Array, with_native_type
from ._detector import Detector
from ._verdicts import Reason, with_reason
from .errors import InputError


@dataclass(frozen=True, slots=True)
class Event:
    """Something that a monitor has heard, with the fields of `stethos monitor --format json`."""

    event: str
    """`window`, `alarm`, `clear`, `no_signal`, `clipping`, `gap`, `source_lost` or `machine_off`."""
    time: float
    """Seconds of sound since the start. For a window, its end."""
    score: float | None = None
    threshold: float | None = None
    anomalous: bool | None = None
    in_alarm: bool | None = None
    reason: Reason | None = None


class Monitor:
    """Listens to one channel at `sample_rate` Hz, and says when a fault begins and ends.

    It keeps the model that `detector` has now. One thread at a time may call it.
    """

    def __init__(self, detector: Detector, sample_rate: int, *, section: str | None = None) -> None:
        self._native = _native.Monitor(detector._fitted(), sample_rate, section, detector.threads)

    def push(self, samples: Array) -> list[Event]:
        """Take any number of samples, and give what they complete. How the sound is cut makes no difference."""
        samples = np.asarray(samples)
        if samples.ndim == 0 or samples.shape[1:] not in ((), (1,)):
            raise InputError(f"a monitor takes one channel, not the shape {samples.shape}; pass samples[:, channel]")
        return _to_events(self._native.push(with_native_type(samples).reshape(1, -1, 1)))

    def gap(self) -> list[Event]:
        """Say that samples were lost here. No window will span the break."""
        return _to_events(self._native.gap())

    def source_lost(self) -> list[Event]:
        """Say that the source has stopped delivering. It may go on later."""
        return _to_events(self._native.source_lost())

    def finish(self) -> list[Event]:
        """End the sound, and score a last window that its end completes."""
        return _to_events(self._native.finish())

    @property
    def seconds(self) -> float:
        """The sound taken so far."""
        return self._native.seconds()


def _to_events(observations: list[str]) -> list[Event]:
    return [Event(**with_reason(json.loads(observation))) for observation in observations]

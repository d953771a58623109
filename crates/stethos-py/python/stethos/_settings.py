"""What a detector and a benchmark are both told."""

from dataclasses import dataclass
from typing import Literal

from . import _native
from ._clips import Channel, StrPath, whole
from ._denoiser import Denoiser, native_denoiser

ThresholdRule = Literal["calibrated", "gamma"]


@dataclass(eq=False, kw_only=True)
class Settings:
    """The settings of `stethos fit`. `None` leaves the choice to the library."""

    false_alarm_rate: float | None = None
    threshold: ThresholdRule | None = None
    """The rule that sets the threshold."""
    epochs: int | None = None
    learning_rate: float | None = None
    epsilon: float | None = None
    sample_rate: int | None = None
    """The rate to listen at. Clips are resampled to it."""
    bands: int | None = None
    channel: Channel = 0
    """An index from 0, or `"mean"`."""
    denoiser: Denoiser | StrPath | None = None
    per_section: bool | None = None
    threads: int | None = None
    """The size of the pool for every call. Results do not depend on it."""

    def __post_init__(self) -> None:
        for name in vars(self).keys() & {"seed", "epochs", "sample_rate", "bands", "threads"}:
            setattr(self, name, whole(name, getattr(self, name)))

    def _native_denoiser(self) -> _native.Denoiser | None:
        return None if self.denoiser is None else native_denoiser(self.denoiser)

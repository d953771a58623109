"""From clips to arrays."""

from . import _native
from ._clips import Channel, Input, OneOrMany, StrPath, gather
from ._denoiser import Denoiser, native_denoiser


def log_mel(
    clips: Input,
    sample_rate: int | None = None,
    *,
    axes: str | None = None,
    resample_to: int | None = None,
    bands: int | None = None,
    channel: Channel = 0,
    threads: int | None = None,
) -> OneOrMany:
    """The log-mel that detectors hear, in dB, as a float32 array of frames × bands. Several clips give a list.

    Sound is resampled to 16 kHz unless `resample_to` says otherwise, and there are 128 bands by default.
    """
    gathered = gather(clips, sample_rate, axes=axes)
    return gathered.one_or_all(_native.log_mel(gathered, resample_to, bands, channel, threads))


def denoise(
    clips: Input,
    sample_rate: int | None = None,
    denoiser: Denoiser | StrPath = "classical",
    *,
    axes: str | None = None,
    channel: Channel = 0,
    threads: int | None = None,
) -> OneOrMany:
    """One channel without its noise, as a float32 array of the clip's rate and length. Several clips give a list."""
    gathered = gather(clips, sample_rate, axes=axes)
    return gathered.one_or_all(_native.denoise(gathered, native_denoiser(denoiser), channel, threads))

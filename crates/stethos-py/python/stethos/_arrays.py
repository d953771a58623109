"""Bringing a NumPy array to the axes and types that the native module reads, without a copy where possible."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

Array = NDArray[Any]

_SOUND_AXES = ("clips", "samples", "channels")
_LOG_MEL_AXES = ("clips", "frames", "bands")
# An axis this short may hold channels, and one this long cannot hold mel bands.
_FEW_CHANNELS = 8
_MANY_SAMPLES = 1024
_NATIVE_TYPES = frozenset(map(np.dtype, (np.float32, np.float64, np.int16, np.int32)))


def split_axes(axes: str) -> list[str]:
    """The names in a text such as `"clips,samples"`."""
    names = axes.replace(",", " ").split()
    is_sound = "samples" in names and set(names) <= set(_SOUND_AXES)
    is_log_mel = {"frames", "bands"} <= set(names) <= set(_LOG_MEL_AXES)
    if len(set(names)) < len(names) or not (is_sound or is_log_mel):
        raise InputError(
            f"axes={axes!r} must name samples and perhaps channels, or frames and bands, and perhaps clips, each once"
        )
    return names


def guess_axes(shape: tuple[int, ...]) -> list[str]:
    """The axes of an array of sound, if its shape leaves no doubt."""
    match shape:
        case (_,):
            return ["samples"]
        case (rows, columns) if columns <= _FEW_CHANNELS < rows:
            return ["samples", "channels"]
        case (rows, columns) if columns > _MANY_SAMPLES and (rows == 1 or rows > _FEW_CHANNELS):
            return ["clips", "samples"]
    raise InputError(
        f"an array of shape {shape} is ambiguous; name its axes in order, as in axes='clips,samples', "
        "'channels,samples', 'clips,channels,samples' or, for a log-mel, 'frames,bands'"
    )


def as_batch(array: Array, axes: list[str]) -> Array:
    """The array as clips × samples × channels, or as clips × frames × bands."""
    if array.ndim != len(axes):
        raise InputError(f"an array of shape {array.shape} does not have the axes {', '.join(axes)}")
    is_log_mel = "bands" in axes
    if is_log_mel and array.dtype.kind != "f":
        raise InputError(f"a log-mel holds decibels as floats, not {array.dtype}")
    order = _LOG_MEL_AXES if is_log_mel else _SOUND_AXES
    ordered = with_native_type(array).transpose([axes.index(name) for name in order if name in axes])
    return ordered[tuple(slice(None) if name in axes else None for name in order)]


def with_native_type(array: Array) -> Array:
    dtype = array.dtype
    if dtype in _NATIVE_TYPES and array.flags.aligned:
        return array
    if dtype.kind == "f":
        return array.astype(np.float32)
    if dtype.kind in "iu" and dtype.itemsize <= 4:
        full_scale = 2.0 ** (8 * dtype.itemsize - 1)
        silence = full_scale if dtype.kind == "u" else 0.0
        return ((array - silence) / full_scale).astype(np.float32)
    raise InputError(f"samples of type {dtype} have no known full scale; pass floats, or integers of up to 32 bits")

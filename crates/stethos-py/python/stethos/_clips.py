"""From whatever the caller passes as clips to one flat description of them."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

import numpy as np

from . import _native
from ._arrays import Array, as_batch, guess_axes, split_axes
from .errors import InputError, StethosError, warn

StrPath = str | os.PathLike[str]
Input = StrPath | Array | Iterable[StrPath | Array]
Channel = int | Literal["mean"]
Spans = Sequence[tuple[float, float]]
# Whether a path is a folder, or an array a batch, is known only at run time.
OneOrMany: TypeAlias = Any


class About(TypedDict, total=False):
    """What is known about some clips, beside their sound."""

    axes: str | None
    """The arrays' axes in order, such as `"channels,samples"` or `"clips,frames,bands"`."""
    activity: StrPath | Spans | Sequence[Spans | None] | None
    """When the machine ran: an on/off log, one clip's `(start, end)` spans in seconds, or spans for each clip."""
    section: str | Sequence[str | None] | None
    """The section of all the clips, or of each."""


@dataclass(slots=True)
class Clips:
    """The native module reads the first four fields. A source is a file, a batch, or why a file is of no use."""

    sources: list[str | Array | StethosError]
    sample_rate: int | None
    activity: Sequence[Spans | None] | None
    sections: Sequence[str | None] | None
    files: list[str | None]
    is_single: bool

    def add(self, source: str | Array | StethosError, files: Iterable[str | None]) -> None:
        self.sources.append(source)
        self.files.extend(files)

    def one_or_all(self, results: Sequence[object] | Array) -> OneOrMany:
        return results[0] if self.is_single else results


def find_files(folder: StrPath) -> list[str]:
    """The audio and `.npy` files anywhere below a folder, in the order in which they are scored."""
    files, errors, _ = _native.find_files(folder, False)
    if errors:
        raise errors[0]
    return files


def whole(name: str, value: int | None) -> int | None:
    """A rate such as `16e3` is welcome. The native module would refuse it, or a negative one, without a reason."""
    if value is not None and not (value >= 0 and value % 1 == 0):
        raise InputError(f"{name} must be a whole number that is not negative, but is {value!r}")
    return None if value is None else int(value)


def gather(inputs: Input, sample_rate: int | None, healthy_only: bool = False, **about: Unpack[About]) -> Clips:
    """Describe `inputs`, in order. With `healthy_only`, folders lose their faulty and test clips."""
    if unknown := about.keys() - About.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    if isinstance(inputs, str | os.PathLike | np.ndarray):
        items, is_single = [inputs], True
    else:
        items, is_single = list(inputs), False
    axes = about.get("axes")
    names = None if axes is None else split_axes(axes)
    is_log_mel = names is not None and "bands" in names
    clips = Clips([], None if is_log_mel else whole("sample_rate", sample_rate), None, None, [], is_single)
    for item in items:
        if isinstance(item, np.ndarray):
            _add_array(clips, item, names or guess_axes(item.shape))
        elif isinstance(item, str | os.PathLike):
            _add_path(clips, os.fsdecode(item), healthy_only)
        else:
            raise TypeError(f"a clip is a path or a NumPy array, not {type(item).__name__}")

    section, activity = about.get("section"), about.get("activity")
    if section is not None:
        clips.sections = [section] * len(clips.files) if isinstance(section, str) else list(section)
        _check_count(clips, "section", len(clips.sections))
    if isinstance(activity, str | os.PathLike):
        _read_log(clips, activity)
    elif activity is not None:
        each = [activity] if clips.is_single else activity
        clips.activity = [None if spans is None else _as_spans(spans) for spans in each]
        _check_count(clips, "activity", len(clips.activity))
    return clips


def _add_array(clips: Clips, array: Array, axes: list[str]) -> None:
    if clips.sample_rate is None and "samples" in axes:
        raise InputError("an array of samples needs the rate at which it was recorded; pass sample_rate")
    batch = as_batch(array, axes)
    clips.add(batch, [None] * len(batch))
    clips.is_single &= "clips" not in axes


def _add_path(clips: Clips, path: str, healthy_only: bool) -> None:
    if not os.path.isdir(path):
        clips.add(path, [path])
        return
    clips.is_single = False
    files, errors, dropped = _native.find_files(path, healthy_only)
    for file in files:
        clips.add(file, [file])
    for error in errors:
        clips.add(error, [path])
    if dropped:
        warn(
            f"left out {len(dropped)} files that are named as faulty or test clips, such as {dropped[0]}; "
            "to learn from one, give it by name"
        )


def _read_log(clips: Clips, log: StrPath) -> None:
    files = [file for file in clips.files if file is not None]
    if len(files) < len(clips.files):
        raise InputError("an on/off log names files; for arrays, pass the (start, end) spans of each")
    rows = _native.read_activity(log, files)
    clips.activity = [None if isinstance(row, StethosError) else row for row in rows]
    for index, row in enumerate(rows):
        if isinstance(row, StethosError) and isinstance(clips.sources[index], str):
            clips.sources[index] = row


def _as_spans(spans: object) -> Spans:
    pairs = np.asarray(spans, dtype=np.float64)
    if pairs.shape != (0,) and pairs.shape[1:] != (2,):
        raise InputError("a clip's activity is a list of (start, end) in seconds; several clips need a list each")
    return [(start, end) for start, end in pairs.tolist()]


def _check_count(clips: Clips, argument: str, count: int) -> None:
    if count != len(clips.files):
        raise InputError(f"{argument} has {count} entries for {len(clips.files)} clips")

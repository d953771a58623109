"""The detector."""

import json
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Self, Unpack

import numpy as np

from . import _native
from ._clips import About, Clips, Input, OneOrMany, StrPath, gather
from ._denoiser import Denoiser
from ._settings import Settings, ThresholdRule
from ._verdicts import Failure, Verdict, to_outcomes, to_verdict
from .errors import InputError, NotFittedError, StethosError


@dataclass(frozen=True, slots=True)
class Calibration:
    """How the threshold of one of a detector's models was set."""

    section: str | None
    running_only: bool
    """Whether this is the model for clips with on/off labels, of a method that can do without them."""
    threshold: float
    rule: ThresholdRule
    false_alarm_rate: float
    promised_rate: float | None
    """The rate that is sure to hold. With too few clips it is above the one asked for."""
    trained_on: int
    calibrated_on: int


@dataclass(eq=False)
class Detector(Settings):
    """A model of one healthy machine. Threads may share it, and it pickles.

    Settings take effect at the next `fit`. In the calls, `sample_rate` is the rate of the arrays passed, and
    `About` lists the other keywords.
    """

    method: str = _native.DEFAULT_METHOD
    _: KW_ONLY
    seed: int = 0
    checkpoint: StrPath | None = None
    """Where a network's training keeps its state, to go on after an interruption."""
    _model: _native.Model | None = field(default=None, init=False, repr=False)

    def fit(
        self,
        healthy: Input,
        sample_rate: int | None = None,
        *,
        skip_unusable: bool = False,
        progress: Callable[[str, int, int], object] | None = None,
        **about: Unpack[About],
    ) -> Self:
        """Learn from recordings of the healthy machine. If this fails, the detector stays as it was.

        With `skip_unusable`, a bad clip is a warning. `progress` hears of the stage, the work done and its total.
        """
        clips = gather(healthy, sample_rate, healthy_only=True, **about)
        self._model = _native.Model.fit(clips, self, self._native_denoiser(), skip_unusable, progress, self.threads)
        return self

    def update(
        self, healthy: Input, sample_rate: int | None = None, *, skip_unusable: bool = False, **about: Unpack[About]
    ) -> Self:
        """Learn at least three healthy clips of a new condition, without the old recordings. `profile` can."""
        clips = gather(healthy, sample_rate, healthy_only=True, **about)
        self._model = self._fitted().updated(clips, skip_unusable, self.threads)
        return self

    def score(self, clips: Input, sample_rate: int | None = None, **about: Unpack[About]) -> OneOrMany:
        """A float for one clip, or an array for several. Higher is more anomalous."""
        gathered = gather(clips, sample_rate, **about)
        scores = [verdict.score for verdict in self._judge(gathered)]
        return scores[0] if gathered.is_single else np.array(scores, dtype=np.float64)

    def predict(self, clips: Input, sample_rate: int | None = None, **about: Unpack[About]) -> OneOrMany:
        """Whether the score is above the threshold: a bool for one clip, or an array for several."""
        gathered = gather(clips, sample_rate, **about)
        flags = [verdict.anomalous for verdict in self._judge(gathered)]
        return flags[0] if gathered.is_single else np.array(flags, dtype=np.bool_)

    def verdict(self, clip: Input, sample_rate: int | None = None, **about: Unpack[About]) -> Verdict:
        """All that is found about one clip: its score, the reason and each window."""
        gathered = gather(clip, sample_rate, **about)
        if len(gathered.files) != 1:
            raise InputError(f"verdict() takes one clip, and these are {len(gathered.files)}; call verdicts()")
        return to_verdict(gathered.files[0], self._judge(gathered)[0])

    def verdicts(self, clips: Input, sample_rate: int | None = None, **about: Unpack[About]) -> list[Verdict | Failure]:
        """A verdict for each clip, in order. One that cannot be scored gives a `Failure`, and the rest go on."""
        gathered = gather(clips, sample_rate, **about)
        return to_outcomes(gathered.files, self._fitted().score(gathered, self.threads))

    def activity(self, clips: Input, sample_rate: int | None = None, **about: Unpack[About]) -> OneOrMany:
        """The `(start, end)` spans in which the machine ran, for a method that detects activity."""
        gathered = gather(clips, sample_rate, **about)
        return gathered.one_or_all(self._fitted().activity(gathered, self.threads))

    def save(self, path: StrPath) -> None:
        """Write the model file that the command reads. If this fails, an existing file stays whole."""
        self._fitted().save(path)

    @classmethod
    def load(cls, path: StrPath, *, threads: int | None = None) -> Self:
        """Read a model file. Unlike unpickling, this runs no code from the file."""
        model = _native.Model.load(path, threads)
        stored, denoiser = json.loads(model.describe()), model.denoiser()
        scope, calibration = stored["calibrations"][0]
        detector = cls(
            **stored["settings"],
            false_alarm_rate=calibration["false_alarm_rate"],
            threshold=calibration["rule"],
            denoiser=None if denoiser is None else Denoiser(denoiser),
            per_section=scope["section"] is not None,
            threads=threads,
        )
        detector._model = model
        return detector

    @property
    def calibrations(self) -> list[Calibration]:
        """How each threshold was set. Most detectors have one."""
        return [Calibration(**scope, **calibration) for scope, calibration in self._description()["calibrations"]]

    @property
    def threshold_(self) -> float:
        """The highest score that counts as healthy."""
        first, *others = self.calibrations
        if others:
            raise InputError("the detector has several thresholds; see calibrations, or a verdict's threshold")
        return first.threshold

    @property
    def window_seconds(self) -> float:
        """The length of the windows in which a long clip is scored."""
        return float(self._description()["window_seconds"])

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_model": self._model and self._model.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        stored = state["_model"]
        vars(self).update(state, _model=stored and _native.Model.from_bytes(stored, state["threads"]))

    def _fitted(self) -> _native.Model:
        if self._model is None:
            raise NotFittedError("the detector has no model; call fit() or Detector.load()")
        return self._model

    def _description(self) -> dict[str, Any]:
        return dict(json.loads(self._fitted().describe()))

    def _judge(self, clips: Clips) -> list[_native.Verdict]:
        verdicts = []
        for index, result in enumerate(self._fitted().score(clips, self.threads)):
            if isinstance(result, StethosError):
                if not clips.is_single:
                    result.add_note(f"This is about the clip at index {index}. verdicts() goes on past such clips.")
                raise result
            verdicts.append(result)
        return verdicts

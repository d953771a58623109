"""Learn how a healthy machine sounds, and hear when it goes wrong."""

from . import _native, metrics
from ._benchmark import Benchmark, Results, Task
from ._clips import find_files
from ._denoiser import Denoiser
from ._detector import Calibration, Detector
from ._monitor import Event, Monitor
from ._native import methods
from ._sound import denoise, log_mel
from ._verdicts import Failure, Reason, Verdict, Window
from .errors import InputError, ModelFileError, NotFittedError, StethosError, StethosWarning
from .metrics import auc, pauc

__version__ = _native.VERSION

__all__ = [
    "Benchmark",
    "Calibration",
    "Denoiser",
    "Detector",
    "Event",
    "Failure",
    "InputError",
    "ModelFileError",
    "Monitor",
    "NotFittedError",
    "Reason",
    "Results",
    "StethosError",
    "StethosWarning",
    "Task",
    "Verdict",
    "Window",
    "auc",
    "denoise",
    "find_files",
    "log_mel",
    "methods",
    "metrics",
    "pauc",
]

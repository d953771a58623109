"""Features, mixtures and whole jobs, as librosa, scikit-learn and ONNX Runtime do them."""

import warnings
from collections.abc import Callable
from concurrent.futures import Executor
from functools import cache, partial
from pathlib import Path

import librosa
import numpy as np
import onnxruntime
import soundfile
import threadpoolctl
from sklearn.mixture import GaussianMixture

import networks
from timing import Peers

RATE = 16_000
LogMel = Callable[[np.ndarray], np.ndarray]
MEL_FILTERS = librosa.filters.mel(sr=RATE, n_fft=1024, n_mels=128)


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, np.float32(np.finfo(float).eps)))


def log_mel_as_documented(samples: np.ndarray) -> np.ndarray:
    return decibels(librosa.feature.melspectrogram(y=samples, sr=RATE, n_fft=1024, hop_length=512, pad_mode="reflect"))


def log_mel_with_kept_filters(samples: np.ndarray) -> np.ndarray:
    return decibels(MEL_FILTERS @ np.abs(librosa.stft(samples, n_fft=1024, hop_length=512, pad_mode="reflect")) ** 2)


LOG_MELS: dict[str, LogMel] = {"librosa": log_mel_as_documented, "librosa, filters kept": log_mel_with_kept_filters}


def log_mel() -> Peers:
    samples = np.random.default_rng(0).random(10 * RATE, np.float32)
    return {name: partial(function, samples) for name, function in LOG_MELS.items()}


def start_worker() -> None:
    threadpoolctl.threadpool_limits(1)


def decode(log_mel: LogMel, path: Path) -> np.ndarray:
    return log_mel(soundfile.read(path, dtype="float32")[0])


def count_frames(log_mel: LogMel, path: Path) -> int:
    return int(decode(log_mel, path).shape[1])


@cache
def autoencoder(model: Path) -> onnxruntime.InferenceSession:
    return networks.session(model.read_bytes(), threads=1)


def score(model: Path, log_mel: LogMel, path: Path) -> float:
    frames = np.ascontiguousarray(decode(log_mel, path).T)
    windows = np.ascontiguousarray(np.lib.stride_tricks.sliding_window_view(frames.ravel(), 5 * 128)[::128])
    errors = (autoencoder(model).run(None, {"x": windows})[0] - windows).ravel()
    return float(errors @ errors) / errors.size


def over_folder(pool: Executor, folder: Path, job: Callable[[LogMel, Path], object]) -> Peers:
    """The job on each file, in worker processes that are running already."""

    def run(log_mel: LogMel) -> list[object]:
        return list(pool.map(partial(job, log_mel), sorted(folder.iterdir()), chunksize=10))

    return {f"soundfile + {name}": partial(run, function) for name, function in LOG_MELS.items()}


def clusters(count: int, dtype: type) -> np.ndarray:
    random = np.random.default_rng(0)
    return (2 * random.random((count, 32)) + np.resize(random.random((5, 32)), (count, 32))).astype(dtype)


def fitted(rows: np.ndarray) -> GaussianMixture:
    with warnings.catch_warnings(action="ignore"):
        return GaussianMixture(5, max_iter=20, tol=0, random_state=0).fit(rows)


def mixture_fit() -> Peers:
    return {
        f"scikit-learn, {dtype.__name__}": partial(fitted, clusters(90_000, dtype)) for dtype in (np.float32, float)
    }


def mixture_score() -> Peers:
    return {
        f"scikit-learn, {dtype.__name__}": partial(fitted(clusters(5000, dtype)).score_samples, clusters(1545, dtype))
        for dtype in (np.float32, float)
    }

"""Features and mixtures, as librosa, SciPy and scikit-learn do them."""

import multiprocessing
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import librosa
import numpy as np
import soundfile
import threadpoolctl
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from sklearn.mixture import GaussianMixture

from timing import THREADS, Peers

RATE = 16_000
LogMel = Callable[[np.ndarray], np.ndarray]
MEL_FILTERS = librosa.filters.mel(sr=RATE, n_fft=1024, n_mels=128)
HANN = np.hanning(1025)[:-1].astype(np.float32)


def decibels(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, np.float32(np.finfo(float).eps)))


def log_mel_as_documented(samples: np.ndarray) -> np.ndarray:
    return decibels(librosa.feature.melspectrogram(y=samples, sr=RATE, n_fft=1024, hop_length=512, pad_mode="reflect"))


def log_mel_with_kept_filters(samples: np.ndarray) -> np.ndarray:
    return decibels(MEL_FILTERS @ np.abs(librosa.stft(samples, n_fft=1024, hop_length=512, pad_mode="reflect")) ** 2)


def mel_of_frames(frames: np.ndarray) -> np.ndarray:
    spectra = fft.rfft(frames * HANN)
    return decibels((spectra.real**2 + spectra.imag**2) @ MEL_FILTERS.T)


def log_mel_by_hand(samples: np.ndarray) -> np.ndarray:
    """Frames x bands, in blocks that stay in the cache."""
    frames = sliding_window_view(np.pad(samples, 512, "reflect"), 1024)[::512]
    return np.concatenate([mel_of_frames(frames[start : start + 128]) for start in range(0, len(frames), 128)])


LOG_MELS: dict[str, LogMel] = {
    "librosa": log_mel_as_documented,
    "librosa, filters kept": log_mel_with_kept_filters,
    "SciPy by hand": log_mel_by_hand,
}


def log_mel() -> Peers:
    samples = np.random.default_rng(0).random(10 * RATE, np.float32)
    return {name: partial(function, samples) for name, function in LOG_MELS.items()}


@contextmanager
def workers() -> Iterator[Executor]:
    """Worker processes of one thread each. This process gets as many threads as there are of them."""
    torch.set_num_threads(THREADS)
    threadpoolctl.threadpool_limits(THREADS)
    with ProcessPoolExecutor(THREADS, multiprocessing.get_context("spawn"), start_worker) as pool:
        yield pool


def start_worker() -> None:
    threadpoolctl.threadpool_limits(1)


def decode(log_mel: LogMel, path: Path) -> np.ndarray:
    return log_mel(soundfile.read(path, dtype="float32")[0])


def count_values(log_mel: LogMel, path: Path) -> int:
    return decode(log_mel, path).size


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

"""Whole jobs as a careful Python programmer would write them. None does more work than ours, and most do less."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import onnxruntime
import soundfile
import soxr
import torch
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, special
from sklearn.covariance import LedoitWolf
from sklearn.metrics import roc_auc_score
from torch.nn import functional

import networks
from networks import BANDS, BINS, SPECTRA
from pipelines import RATE, clusters, fitted, log_mel_by_hand, mel_of_frames
from timing import THREADS

T = TypeVar("T")
WINDOW, HOP = 313, 79
HAMMING = np.hamming(512).astype(np.float32)
# Each network, with the frames of its windows, and the batches that it is quickest and trained with.
NETWORKS = {
    "autoencoder": (networks.autoencoder, 5, 512, 512),
    "activity": (networks.activity, 5, 8, 64),
    "mobilenet": (networks.mobilenet, 64, 8, 32),
}


def over(pool: Executor, source: Path, job: Callable[[int, Path], T]) -> list[T]:
    """A folder's files go to worker processes of one thread. A single file gets all threads here."""
    if source.is_file():
        return [job(THREADS, source)]
    files = sorted(path for path in source.iterdir() if path.suffix != ".csv")
    return list(pool.map(partial(job, 1), files, chunksize=min(50, 1 + len(files) // 20)))


def read(path: Path) -> np.ndarray:
    sound, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return sound[:, 0] if rate == RATE else soxr.resample(np.ascontiguousarray(sound[:, 0]), rate, RATE)


def log_mel(threads: int, path: Path) -> np.ndarray:
    """NumPy and SciPy release the GIL, so threads can share a long recording."""
    sound = read(path)
    if threads == 1 or len(sound) < 20 * RATE:
        return log_mel_by_hand(sound)
    with ThreadPoolExecutor(threads) as pool:
        return np.concatenate(list(pool.map(log_mel_by_hand, np.array_split(sound, threads))))


def window_means(threads: int, path: Path, hop: int = WINDOW) -> np.ndarray:
    levels = log_mel(threads, path)
    return np.stack([levels[start : start + WINDOW].mean(0) for start in range(0, max(len(levels) - WINDOW, 1), hop)])


def windows(levels: np.ndarray, frames: int) -> np.ndarray:
    return sliding_window_view(levels.ravel(), frames * BANDS)[::BANDS].reshape(-1, 1, frames, BANDS)


def as_input(network: str, batch: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(batch.reshape(len(batch), -1) if network == "autoencoder" else batch)


def export(network: str, folder: Path) -> Path:
    path = folder / f"{network}.onnx"
    if network == "deep-xi":
        path.write_bytes(networks.export(networks.deep_xi(), torch.rand(1, SPECTRA, BINS)))
    elif network in NETWORKS:
        build, frames, *_ = NETWORKS[network]
        example = torch.from_numpy(as_input(network, np.zeros((2, 1, frames, BANDS), np.float32)))
        path.write_bytes(networks.export(build(), example, any_batch=True))
    return path


@cache
def session(model: Path, threads: int) -> onnxruntime.InferenceSession:
    return networks.session(model.read_bytes(), threads)


def outputs(model: Path, threads: int, levels: np.ndarray) -> Iterator[float]:
    """Each window goes through the network once, however our windows overlap."""
    _, frames, size, _ = NETWORKS[model.stem]
    every = windows(levels, frames)
    for start in range(0, len(every), size):
        batch = as_input(model.stem, every[start : start + size])
        output = session(model, threads).run(None, {"x": batch})[0]
        output = (output - batch if model.stem == "autoencoder" else output).ravel()
        yield float(output @ output)


def distances(means: np.ndarray) -> float:
    """Stands for `profile`: one Gaussian on the mean spectrum, where ours has three views and gives a reason."""
    return float(np.einsum("ij,ij->i", means @ np.eye(BANDS, dtype=np.float32), means).max())


def score(model: Path, threads: int, path: Path) -> float:
    if model.stem not in NETWORKS:
        return distances(window_means(threads, path, HOP))
    return sum(outputs(model, threads, log_mel(threads, path)))


def monitor(model: Path, threads: int, path: Path) -> None:
    """Takes the sound in pieces of a whole hop, which spares Python its overhead."""
    levels = np.zeros((WINDOW, BANDS), np.float32)
    for piece in soundfile.blocks(path, (HOP + 1) * 512, 512, dtype="float32", fill_value=0):
        levels = np.concatenate([levels[HOP:], mel_of_frames(sliding_window_view(piece, 1024)[::512])])
        if model.stem in NETWORKS:
            sum(outputs(model, threads, levels[1 - HOP - NETWORKS[model.stem][1] :]))
        else:
            distances(levels.mean(0, keepdims=True))


def fit_gaussian(pool: Executor, source: Path) -> LedoitWolf:
    return LedoitWolf(store_precision=False).fit(np.concatenate(over(pool, source, window_means)))


def fit_network(pool: Executor, model: Path, epochs: int, source: Path, hop: int, copies: int, embeds: bool) -> None:
    """Trains on four clips in five, `copies` times for the classes that we mix, and scores the fifth.

    A method that `embeds` also runs the network over the four; on the activity network it then fits a mixture.
    """
    build, frames, _, size = NETWORKS[model.stem]
    clips = over(pool, source, log_mel)
    levels, held_out = np.concatenate(clips[len(clips) // 5 :]), clips[: len(clips) // 5]
    every = windows(levels, frames)
    starts = np.tile(
        [start for start in range(len(every)) if start % WINDOW in range(0, WINDOW - frames + 1, hop)], copies
    )
    network = build().to(memory_format=torch.channels_last)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    for _ in range(epochs):
        for chosen in np.array_split(np.random.default_rng(0).permutation(starts), -(-len(starts) // size)):
            _, batch = networks.in_layout(network, torch.from_numpy(as_input(model.stem, every[chosen])))
            output = network(batch)
            optimiser.zero_grad()
            functional.mse_loss(output, batch if model.stem == "autoencoder" else torch.rand_like(output)).backward()
            optimiser.step()
    for clip in clips if embeds else held_out:
        sum(outputs(model, THREADS, clip))
    if embeds and model.stem == "activity":
        fitted(np.resize(clusters(2 * frames * len(starts), np.float32), (frames * len(starts), 64)))


def lsa_gain(prior: np.ndarray, posterior: np.ndarray) -> np.ndarray:
    wiener = prior / (1 + prior)
    return wiener * np.exp(0.5 * special.exp1(np.maximum(wiener * posterior, 1e-12)))


def classical_gains(powers: np.ndarray) -> np.ndarray:
    noise, presence, enhanced, gains = powers[:5].mean(0) + 1e-12, np.full(BINS, 0.5), powers[0], np.empty_like(powers)
    for index, power in enumerate(powers):
        chance = 1 / (1 + 32.62 * np.exp(-0.969 * power / noise))
        presence = 0.9 * presence + 0.1 * chance
        noise = noise + 0.2 * (1 - np.where(presence > 0.99, np.minimum(chance, 0.99), chance)) * (power - noise)
        posterior = np.minimum(power / noise, 40)
        gains[index] = lsa_gain(
            np.maximum(0.98 * enhanced / noise + 0.02 * np.maximum(posterior - 1, 0), 0.00316), posterior
        )
        enhanced = gains[index] ** 2 * power
    return gains


def denoise(model: Path, output: Path, threads: int, path: Path) -> None:
    spectra = fft.rfft(sliding_window_view(np.pad(read(path), (0, 256)), 512)[::256] * HAMMING)
    if model.stem == "deep-xi":
        parts = np.abs(spectra).reshape(-1, 1, SPECTRA, BINS)
        logits = np.concatenate([session(model, threads).run(None, {"x": part})[0][0] for part in parts])
        prior = 10 ** (special.ndtri(special.expit(logits).clip(1e-6, 1 - 1e-6)) / 10)
        spectra *= lsa_gain(prior, prior + 1)
    else:
        spectra *= classical_gains(np.abs(spectra) ** 2)
    halves = (fft.irfft(spectra) * HAMMING).reshape(-1, 2, 256)
    soundfile.write(output / f"{path.stem}.wav", (halves[1:, 0] + halves[:-1, 1]).ravel(), RATE, "FLOAT")


def power(_: int, path: Path) -> float:
    sound = read(path)
    return float(sound @ sound) / len(sound)


def add_noise(noise: Path, signal_power: float, output: Path, _: int, path: Path) -> None:
    sound = read(path)
    stretch = np.resize(read_once(noise)[len(path.name) :][: len(sound)], len(sound))
    sound += stretch * np.float32(np.sqrt(signal_power * len(sound) / (stretch @ stretch)))
    soundfile.write(output / f"{path.stem}.wav", sound, RATE, "FLOAT")


read_once = cache(read)


def mix(pool: Executor, source: Path, noise: Path, output: Path) -> None:
    over(pool, source, partial(add_noise, noise, float(np.mean(over(pool, source, power))), output))


def areas(rows: list[tuple[str, float]]) -> list[float]:
    sections = defaultdict(list)
    for name, value in rows:
        sections[re.findall(r"id_\d+", name)[0]].append((name.startswith("anomaly"), value))
    tables = [np.array(section) for section in sections.values()]
    return [roc_auc_score(*table.T, max_fpr=rate) for table in [*tables, np.concatenate(tables)] for rate in (1, 0.1)]


def evaluate(path: Path) -> list[float]:
    with path.open() as file:
        return areas([(name, float(value)) for name, value in list(csv.reader(file))[1:]])


def bench(pool: Executor, dataset: Path) -> list[float]:
    """One Gaussian, and no bootstrap."""
    gaussian, test = fit_gaussian(pool, dataset / "fan" / "train"), dataset / "fan" / "test"
    values = gaussian.mahalanobis(np.concatenate(over(pool, test, window_means)))
    return areas(list(zip(sorted(path.name for path in test.iterdir()), values, strict=True)))

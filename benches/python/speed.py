"""Prints our times beside the quickest Python peer's, and our peak memory. Run it through benches/run."""

import tempfile
from collections.abc import Callable
from concurrent.futures import Executor
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path

from torch.nn import functional

import networks
import pipelines
from jobs import FLAC_CLIPS, Jobs, command_line
from networks import BANDS, BINS, FRAMES, SPECTRA, inference, step
from timing import THREADS, Peers, Result, in_turns, race, workload

GEMM_OPERATIONS = 2 * 1536 * 128 * 128 * 32
AUTOENCODER_WEIGHTS, DEEP_XI_WEIGHTS = 1280 * BANDS + 100_352, 1_933_824
# Twice the multiply-adds of the networks that do no less arithmetic here than in the peers. A step takes
# three products for each weight, but two in the first layer.
OPERATIONS = {
    "gemm": GEMM_OPERATIONS,
    "autoencoder-step": 2 * networks.batch(512) * (3 * AUTOENCODER_WEIGHTS - 640 * BANDS),
    "autoencoder-clip": 2 * 309 * AUTOENCODER_WEIGHTS,
    "deep-xi-step": 2 * networks.batch(8) * SPECTRA * (3 * DEEP_XI_WEIGHTS - 256 * BINS),
    "deep-xi-clip": 2 * SPECTRA * DEEP_XI_WEIGHTS,
}
# The same for the kernels alone. Winograd's form has 42 products where the direct one has 180.
KERNELS = {
    "kernel-pointwise": 2 * 32 * 512 * 16 * 16 * 96,
    "kernel-depthwise": 2 * 32 * 512 * 96 * 9 * 25,
    "kernel-conv3x3": 2 * 64 * 32 * 42 * 32 * 32 * 12,
    "kernel-time-conv": 2 * SPECTRA * 192 * 64 * 40,
}

NETWORKS: dict[str, Callable[[], Peers]] = {
    "autoencoder-step": lambda: step(networks.autoencoder(), (512, 5 * BANDS), functional.mse_loss),
    "autoencoder-clip": lambda: inference(networks.autoencoder(), (FRAMES - 4, 5 * BANDS), [FRAMES - 4]),
    "activity-step": lambda: step(networks.activity(), (64, 1, 5, BANDS), functional.cross_entropy),
    "activity-clip": lambda: inference(networks.activity(), (FRAMES - 4, 1, 5, BANDS), [4, 8, 16, 32, FRAMES - 4]),
    "mobilenet-step": lambda: step(networks.mobilenet(), (32, 1, 64, BANDS), functional.cross_entropy),
    "mobilenet-clip": lambda: inference(networks.mobilenet(), (FRAMES - 63, 1, 64, BANDS), [4, 8, 16, 32, FRAMES - 63]),
    "deep-xi-step": lambda: step(networks.deep_xi(), (8, SPECTRA, BINS), functional.binary_cross_entropy_with_logits),
    "deep-xi-clip": lambda: inference(networks.deep_xi(), (1, SPECTRA, BINS), [1]),
}


def races(jobs: Jobs, pool: Executor) -> dict[str, Callable[[], Result]]:
    def library(name: str, peers: Callable[[], Peers]) -> Result:
        with workload(jobs.binaries, name, jobs.flac()) as ours:
            return race(ours, peers())

    libraries: dict[str, Callable[[], Peers]] = {
        "gemm": networks.gemm,
        "log-mel": pipelines.log_mel,
        "decode-log-mel": lambda: pipelines.over_folder(pool, jobs.flac(), pipelines.count_values),
        **NETWORKS,
        "mixture-fit": pipelines.mixture_fit,
        "mixture-score": pipelines.mixture_score,
    }
    return {name: cache(partial(library, name, peers)) for name, peers in libraries.items()}


def peaks(jobs: Jobs) -> dict[str, Callable[[], float]]:
    return {
        "memory: fit profile, 10,000 clips": partial(jobs.fit_peak, "profile", 10_000),
        "memory: the file of that profile": partial(jobs.size_megabytes, 10_000),
        "memory: score a minute": partial(jobs.score_peak, 1),
        "memory: score two hours": partial(jobs.score_peak, 120),
        "memory: monitor, an hour": partial(jobs.monitor_peak, 1),
        "memory: monitor, 24 hours": partial(jobs.monitor_peak, 24),
        "memory: fit autoencoder, 1,000 clips": partial(jobs.fit_peak, "autoencoder", 1000),
        "memory: fit activity-gmm, 1,000 clips": partial(jobs.fit_peak, "activity-gmm", 1000),
        "memory: fit mobilenet, 3,000 clips": partial(jobs.fit_peak, "mobilenet", 3000),
        "memory: denoise fit, 3,000 clips": partial(jobs.denoiser_fit_peak, 3000),
        "memory: denoise apply, a minute": partial(jobs.denoise_peak, 1),
        "memory: denoise apply, an hour": partial(jobs.denoise_peak, 60),
    }


def report(jobs: Jobs, pool: Executor, wanted: Callable[[str], bool]) -> None:
    rows = races(jobs, pool)

    def share(operations: int, milliseconds: float) -> str:
        best_rate = GEMM_OPERATIONS / min(rows["gemm"]().ours, rows["gemm"]().theirs)
        return f"{operations / milliseconds / best_rate:.0%} of {best_rate / 1e6:.0f} GFLOP/s"

    print("| Work | Ours, ms | Peer, ms | Ratio | Quickest peer | Share of the best GEMM rate |\n" + "|---" * 6 + "|")
    for name in filter(wanted, rows):
        result = rows[name]()
        times = f"{result.ours:.2f} | {result.theirs:.2f} | {result.theirs / result.ours:.1f}"
        own_share = share(OPERATIONS[name], result.ours) if name in OPERATIONS else ""
        print(f"| {name} | {times} | {result.peer} | {own_share} |", flush=True)
    for name in filter(wanted, KERNELS):
        with workload(jobs.binaries, name, jobs.scratch) as ours:
            [milliseconds] = in_turns([ours])
        print(f"| {name} | {milliseconds:.2f} | | | | {share(KERNELS[name], milliseconds)} |", flush=True)
    if wanted("monitor-rate"):
        print(f"\nmonitor, an hour at 16 kHz: {3600 / jobs.monitor_seconds(60):.0f}x real time on one core")
    print("\n| Job | Peak, MB |\n|---|---|")
    for name, measure in peaks(jobs).items():
        if wanted(name):
            print(f"| {name.removeprefix('memory: ')} | {measure():.0f} |", flush=True)


def main() -> None:
    binaries, is_wanted = command_line(__doc__)
    versions = ", ".join(f"{name} {version(name)}" for name in ("torch", "onnxruntime", "librosa", "scikit-learn"))
    print(f"{THREADS} threads a side; folders of {FLAC_CLIPS} simulated FLAC clips; {versions}\n")
    with tempfile.TemporaryDirectory() as scratch, pipelines.workers() as pool:
        report(Jobs(binaries, Path(scratch)), pool, is_wanted)


if __name__ == "__main__":
    main()

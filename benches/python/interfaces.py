"""Times whole jobs through Rust, the command and Python, beside a Python peer. Run it through benches/run."""

import tempfile
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import soundfile
import threadpoolctl
import torch

import peer_jobs
import recordings
import stethos
from jobs import Jobs, command_line
from peer_jobs import over
from pipelines import RATE, workers
from timing import THREADS, Work, in_turns, timer, workload

ROUNDS = 3
SMALL = ["a 1 s clip", "a minute of stereo MP3", "a minute of 8-channel WAV"]
# Each method's network, its epochs here, the frames between its training windows, and its classes for each section.
METHODS = {
    "profile": ("none", 1, 1, 1),
    "autoencoder": ("autoencoder", 10, 1, 1),
    "autoencoder-mahalanobis": ("autoencoder", 10, 1, 1),
    "activity": ("activity", 1, 1, 1),
    "activity-gmm": ("activity", 1, 1, 1),
    "mobilenet": ("mobilenet", 4, 8, 2),
    "mobilenet-embedding": ("mobilenet", 4, 8, 2),
}


@dataclass
class Job:
    """One job in the words of stethos-timer and of the command, and as calls."""

    rust: list[str | Path]
    command: list[str | Path] | Work
    python: Work | None
    peer: Work | None


@dataclass
class Catalogue:
    jobs: Jobs
    pool: Executor

    def __post_init__(self) -> None:
        self.output = self.jobs.scratch / "output"
        self.output.mkdir()
        self.model = cache(self.jobs.model)
        self.network = cache(lambda name: peer_jobs.export(name, self.jobs.scratch))

    def rows(self) -> Iterator[tuple[str, str, Callable[[Path], Job]]]:
        def each(name: str, job: Callable[[Path], Job], *inputs: str) -> list[tuple[str, str, Callable[[Path], Job]]]:
            return [(name, source, job) for source in inputs]

        large = ["200 FLAC clips", "1,000 clips", "10,000 clips", "12 minutes", "2 hours"]
        yield from each("fit profile", partial(self.fit, "profile"), *large)
        yield from each("score profile", partial(self.score, "profile"), *SMALL, *large)
        yield from each("score autoencoder", partial(self.score, "autoencoder"), *SMALL, *large[:2], "2 hours")
        for method in list(METHODS)[1:]:
            yield from each(f"fit {method}", partial(self.fit, method), "15 clips")
        for method in list(METHODS)[2:]:
            inputs = ["15 clips"] if method == "activity" else ["15 clips", "5 minutes"]
            yield from each(f"score {method}", partial(self.score, method), *inputs)
        for method, source in [("profile", "2 hours"), ("autoencoder", "12 minutes"), ("activity-gmm", "5 minutes")]:
            yield from each(f"monitor {method}", partial(self.monitor, method), source)
        yield from each("monitor mobilenet", partial(self.monitor, "mobilenet"), "5 minutes")
        for denoiser in ("classical", "deep-xi"):
            yield from each(f"denoise {denoiser}", partial(self.denoise, denoiser), "15 clips", "5 minutes")
        yield from each("mix", self.mix, "200 FLAC clips", "12 minutes")
        yield from each("bench profile", self.bench, "a data set of 1,000 clips")
        yield from each("eval", self.evaluate, "100,000 scores")
        yield from each("report", self.report, "1,000 clips", "2 hours")

    def fit(self, method: str, source: Path) -> Job:
        network, epochs, hop, copies = METHODS[method]
        embeds = method in ("autoencoder-mahalanobis", "activity-gmm", "mobilenet-embedding")
        log = source / "activity.csv" if network == "activity" else None
        command: list[str | Path] = ["fit", source, "-o", self.output / "model", "--method", method]
        detector = stethos.Detector(method, epochs=epochs, threads=THREADS)
        return Job(
            ["fit", method, str(epochs), source, *([log] if log else [])],
            [*command, "--epochs", str(epochs), *(["--activity", str(log)] if log else [])],
            lambda: detector.fit(source, activity=log),
            partial(peer_jobs.fit_gaussian, self.pool, source)
            if method == "profile"
            else partial(peer_jobs.fit_network, self.pool, self.network(network), epochs, source, hop, copies, embeds),
        )

    def score(self, method: str, source: Path) -> Job:
        model, log = self.model(method), source / "activity.csv" if method == "activity" else None
        detector = stethos.Detector.load(model, threads=THREADS)
        return Job(
            ["score", model, source, *([log] if log else [])],
            ["score", model, source, *(["--activity", str(log)] if log else [])],
            lambda: detector.score(source, activity=log),
            partial(over, self.pool, source, partial(peer_jobs.score, self.network(METHODS[method][0]))),
        )

    def monitor(self, method: str, source: Path) -> Job:
        model = self.model(method)
        detector, sound = stethos.Detector.load(model, threads=THREADS), soundfile.read(source, dtype="int16")[0]

        def listen() -> None:
            monitor = stethos.Monitor(detector, RATE, section="id_00")
            for start in range(0, len(sound), 4096):
                monitor.push(sound[start : start + 4096])

        peer = partial(peer_jobs.monitor, self.network(METHODS[method][0]), THREADS, source)
        return Job(["monitor", model, source], ["monitor", model, source, "--section", "id_00"], listen, peer)

    def denoise(self, name: str, source: Path) -> Job:
        ours = name if name == "classical" else self.jobs.denoiser()
        denoiser = stethos.Denoiser(ours)
        return Job(
            ["denoise", ours, source, self.output],
            ["denoise", "apply", ours, source, "-o", self.output],
            lambda: stethos.denoise(source, denoiser=denoiser, threads=THREADS),
            partial(over, self.pool, source, partial(peer_jobs.denoise, self.network(name), self.output)),
        )

    def mix(self, source: Path) -> Job:
        noise = recordings.find(self.jobs, "5 minutes")
        command: list[str | Path] = ["mix", source, "--noise", noise, "--snr", "0", "-o", self.output]
        peer = partial(peer_jobs.mix, self.pool, source, noise, self.output)
        return Job(["mix", source, noise, self.output], command, None, peer)

    def bench(self, source: Path) -> Job:
        fresh = partial(tempfile.mkdtemp, dir=self.output)
        return Job(
            ["bench", source],
            lambda: self.jobs.run("bench", source, "-o", fresh()),
            lambda: stethos.Benchmark(source, fresh(), threads=THREADS).run(),
            partial(peer_jobs.bench, self.pool, source),
        )

    def evaluate(self, source: Path) -> Job:
        ours = partial(stethos.metrics.evaluate_scores, source)
        return Job(["eval", source], ["eval", source], ours, partial(peer_jobs.evaluate, source))

    def report(self, source: Path) -> Job:
        model = self.model("profile")
        return Job(["report", model, source], ["report", model, source, "-o", self.output / "page.html"], None, None)


def measure(jobs: Jobs, job: Job) -> list[float | None]:
    command = partial(jobs.run, *job.command) if isinstance(job.command, list) else job.command
    with workload(jobs.binaries, "job", *job.rust) as rust:
        timers = [rust, *(work and timer(work) for work in (command, job.python, job.peer))]
        present = [each for each in timers if each]
        # The first round warms up.
        in_turns(present, rounds=1)
        times = iter(in_turns(present, ROUNDS))
    return [next(times) if each else None for each in timers]


def main() -> None:
    binaries, is_wanted = command_line(__doc__)
    warnings.simplefilter("ignore", stethos.StethosWarning)
    print("| Job | Input | Rust, ms | Command, ms | Python, ms | Peer, ms | Ratio to Rust |\n" + "|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch, workers() as pool:
        # The peers' matrix products are too small to gain from threads, and tiny gradients must not slow PyTorch.
        threadpoolctl.threadpool_limits(1, "blas")
        torch.set_flush_denormal(True)
        jobs = Jobs(binaries, Path(scratch))
        for name, source, job in Catalogue(jobs, pool).rows():
            if is_wanted(f"{name}, {source}"):
                rust, *others = measure(jobs, job(recordings.find(jobs, source)))
                cells = [
                    "" if time is None else f"{time:.3g}" if time < 100 else f"{time:,.0f}" for time in (rust, *others)
                ]
                ratio = f"{others[-1] / rust:.1f}" if rust and others[-1] else ""
                print(f"| {name} | {source} | {' | '.join(cells)} | {ratio} |", flush=True)


if __name__ == "__main__":
    main()

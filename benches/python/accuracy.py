"""Prints the accuracy tables of the docs, through the command line. Run it through benches/run."""

import csv
import io
import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import librosa
import numpy as np
import soundfile

from jobs import Jobs, command_line

RATE = 16_000
CARS = ("01", "02", "03")
SEEDS = ("0", "1", "2")
Split = tuple[list[Path], list[Path]]
Figures = tuple[float, ...]
Rows = Iterator[tuple[str, Figures]]


def mean(rows: list[Figures]) -> Figures:
    return tuple(map(statistics.mean, zip(*rows, strict=True)))


@dataclass
class Study:
    jobs: Jobs
    data: Path

    @property
    def model(self) -> Path:
        return self.jobs.scratch / "model"

    def fit(self, train: list[Path], *options: str | Path) -> None:
        self.jobs.run("fit", *train, "-o", self.model, *options)

    def figures(self, test: list[Path], *options: str | Path) -> Figures:
        """AUC, pAUC, and the shares of faulty and of healthy clips flagged, in percent."""
        scores = self.jobs.scratch / "scores.csv"
        scores.write_text(self.jobs.run("score", self.model, *test, "--format", "csv", *options))
        report = json.loads(self.jobs.run("eval", scores, "--format", "json"))
        flagged = report["counts"]["false_alarms"] / report["counts"]["normal"]
        return tuple(100 * value for value in (report["auc"], report["pauc"], report["recall"], flagged))

    def trial(self, split: Split, *options: str | Path) -> Figures:
        self.fit(split[0], *options)
        return self.figures(split[1])

    def split(self, folder: str | Path, pattern: str = "*") -> Split:
        return sorted((self.data / folder / "train").glob(pattern)), sorted((self.data / folder / "test").glob(pattern))

    def car(self, number: str = "*") -> Split:
        return self.split("dcase2020-logmel/ToyCar", f"*id_{number}_*")

    def gear(self, snr: int, seed: str = "0") -> Path:
        """The gear recordings under factory noise, with their activity.csv."""
        gear, mixed = self.data / "gear-activity", self.jobs.scratch / f"gear{snr}-{seed}"
        for part in ("train", "test"):
            options = ["--snr", str(snr), "--seed", seed, "--activity", str(gear / "activity.csv")]
            noise = self.data / "factory-noise" / part
            self.jobs.run(
                "mix", gear / part, "--noise", noise, "--reference", gear / "train", *options, "-o", mixed / part
            )
        logs = [(part, (mixed / part / "activity.csv").read_text().splitlines()[1:]) for part in ("train", "test")]
        rows = [f"{part}/{row}\n" for part, rows in logs for row in rows]
        (mixed / "activity.csv").write_text("".join(["file,start,end\n", *rows]))
        return mixed


def cars_and_valve(study: Study, *options: str) -> Rows:
    cars = [study.trial(study.car(car), *options) for car in CARS]
    yield from zip((f"car {car}" for car in CARS), cars, strict=True)
    yield "mean of the cars", mean(cars)
    yield "valve", study.trial(study.split("dcase2023/valve"), *options)


def autoencoder(study: Study) -> Rows:
    for rule in ("gamma", "calibrated"):
        for name, figures in cars_and_valve(study, "--method", "autoencoder", "--threshold", rule):
            yield f"{name}, {rule}", figures


def profile(study: Study) -> Rows:
    yield from cars_and_valve(study)
    draws = [study.trial(study.split(study.gear(0, seed), "*.wav")) for seed in "01234"]
    yield from ((f"gear at 0 dB, noise draw {seed}", figures) for seed, figures in enumerate(draws))
    yield "gear at 0 dB, mean", mean(draws)
    machines = []
    for unit in sorted(study.data.glob("mimii/*/id_*")):
        normal = sorted((unit / "normal").iterdir())
        turns = [([clip for clip in normal if clip != left], [left, unit / "abnormal"]) for left in normal]
        machines.append(mean([study.trial(turn) for turn in turns]))
        yield f"MIMII {unit.parent.name} {unit.name}", machines[-1]
    yield "MIMII, mean", mean(machines)


def update(study: Study) -> Rows:
    train, test = study.split("dcase2023/valve", "*_target_*")
    for added in (0, 3, 10):
        study.fit(study.split("dcase2023/valve", "*_source_*")[0])
        if added:
            study.jobs.run("update", study.model, *train[:added])
        yield f"valve, target domain, {added} clips added", study.figures(test)


def codecs(study: Study) -> Rows:
    """Needs ffmpeg."""
    forms = {"44.1 kHz": ("wav", "-ar", "44100"), "MP3": ("mp3",), "Ogg Vorbis": ("ogg",), "AAC": ("m4a",)}
    train, test = study.split("dcase2023/valve")
    yield "valve, FLAC", study.trial((train, test))
    for name, (extension, *options) in forms.items():
        copies = [study.jobs.scratch / f"{clip.stem}.{extension}" for clip in test]
        for clip, copy in zip(test, copies, strict=True):
            subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", clip, *options, copy], check=True)
        yield f"valve, {name}", study.figures(copies)


def frame_labels(log: str, names: list[str]) -> np.ndarray:
    times, labels = np.arange(313) * 512 / RATE, {name: np.zeros(313, bool) for name in names}
    for row in csv.DictReader(io.StringIO(log)):
        if row["start"] and (name := Path(row["file"]).name) in labels:
            labels[name] |= (times >= float(row["start"])) & (times < float(row["end"]))
    return np.array(list(labels.values()))


def activity(study: Study) -> Rows:
    """The table over all ratios comes from examples/."""
    mixed = study.gear(0)
    log, normal = mixed / "activity.csv", study.split(mixed, "normal*")[1]
    study.fit([mixed / "train"], "--method", "autoencoder-active+activity", "--activity", log)
    yield "gear at 0 dB, (i)+(ii) with the default epsilon", study.figures([mixed / "test"], "--activity", log)
    names, truth = [clip.name for clip in normal], (mixed / "test/activity.csv").read_text()
    found = frame_labels(study.jobs.run("activity", study.model, *normal), names)
    yield "frame accuracy on normal test clips", (100 * float(np.mean(found == frame_labels(truth, names))),)


def si_sdr(estimate: Path, clean: Path) -> float:
    heard, reference = soundfile.read(estimate)[0], soundfile.read(clean)[0]
    target = heard @ reference / (reference @ reference) * reference
    return float(10 * np.log10(target @ target / np.sum((heard - target) ** 2)))


def denoiser(study: Study) -> Rows:
    gear, mixed, scratch = study.data / "gear-activity", study.gear(0), study.jobs.scratch
    denoisers: dict[str, str | Path] = {
        "clean": scratch / "clean",
        "activity": scratch / "activity",
        "classical": "classical",
    }
    study.jobs.run(
        "denoise", "fit", gear / "train", "--noise", study.data / "factory-noise/train", "-o", denoisers["clean"]
    )
    study.jobs.run("denoise", "fit", mixed / "train", "--activity", mixed / "activity.csv", "-o", denoisers["activity"])
    for name, file in denoisers.items():
        study.jobs.run("denoise", "apply", file, mixed / "test", "-o", scratch / "denoised")
        pairs = [(f"{clean.stem}.wav", clean) for clean in (gear / "test").iterdir()]
        gains = [
            si_sdr(scratch / "denoised" / wav, clean) - si_sdr(mixed / "test" / wav, clean) for wav, clean in pairs
        ]
        yield f"SI-SDR gain in dB, denoiser {name}", (statistics.mean(gains),)
    recordings = study.split(mixed, "*.wav")
    yield "gear, profile, no denoiser", study.trial(recordings)
    for name, file in denoisers.items():
        yield f"gear, profile, denoiser {name}", study.trial(recordings, "--denoiser", file)
    baseline = ["--method", "autoencoder", "--threshold", "gamma"]
    yield "gear, autoencoder, no denoiser", study.trial(recordings, *baseline)
    for name in ("clean", "classical"):
        yield f"gear, autoencoder, denoiser {name}", study.trial(recordings, *baseline, "--denoiser", denoisers[name])
    yield "valve, profile, denoiser classical", study.trial(study.split("dcase2023/valve"), "--denoiser", "classical")


def monitor(study: Study) -> Rows:
    """Each figure is a count of alarms, or the seconds from the fault's start to its alarm."""
    mixed, stream = study.gear(12), study.jobs.scratch / "stream.wav"
    study.fit([mixed / "train"])
    healthy, faulty = (
        np.concatenate([soundfile.read(clip)[0] for clip in study.split(mixed, f"{label}*")[1]])
        for label in ("normal", "anomaly")
    )

    def alarms(samples: np.ndarray) -> list[float]:
        soundfile.write(stream, samples, RATE, subtype="FLOAT")
        events = map(json.loads, study.jobs.run("monitor", study.model, stream).splitlines())
        return [event["time"] for event in events if event["event"] == "alarm"]

    sounds = sorted((study.data / "intrusions").glob("*.ogg"))
    yield "alarms in 400 s of healthy sound", (len(alarms(healthy)),)
    for excess in (0, 10):
        count = 0
        for index, sound in enumerate(sounds):
            passing, start = librosa.load(sound, sr=RATE)[0], int((25 + 12.3 * index) * RATE)
            disturbed = healthy.copy()
            disturbed[start : start + len(passing)] += passing * healthy.std() / passing.std() * 10 ** (excess / 20)
            count += len(alarms(disturbed))
        yield f"alarms from {len(sounds)} passing sounds, {excess} dB over the stream", (count,)
    onsets = range(60, 360, 30)
    trials = [alarms(np.concatenate([healthy[: onset * RATE], np.roll(faulty, -onset * RATE)])) for onset in onsets]
    delays = [times[0] - onset if times else float("inf") for times, onset in zip(trials, onsets, strict=True)]
    yield "alarms in ten lasting faults", (sum(map(len, trials)),)
    yield "seconds to the alarm: least, most", (min(delays), max(delays))


def classifier(study: Study, method: str, seeds: tuple[str, ...]) -> Rows:
    everything = []
    for seed in seeds:
        study.fit(study.car()[0], "--method", method, "--threshold", "gamma", "--seed", seed)
        for car in CARS:
            everything.append(study.figures(study.car(car)[1]))
            yield f"car {car}, seed {seed}", everything[-1]
    yield "mean", mean(everything)


STUDIES: dict[str, Callable[[Study], Rows]] = {
    "profile": profile,
    "update": update,
    "codecs": codecs,
    "monitor": monitor,
    "autoencoder": autoencoder,
    "activity": activity,
    "denoiser": denoiser,
    "mobilenet-embedding": lambda study: classifier(study, "mobilenet-embedding", SEEDS),
    "mobilenet-baseline": lambda study: classifier(study, "mobilenet-baseline", SEEDS[:1]),
    "mobilenet-mixed": lambda study: classifier(study, "mobilenet", SEEDS[:1]),
}


def main() -> None:
    binaries, is_wanted = command_line(__doc__)
    if "STETHOS_DATA" not in os.environ:
        raise SystemExit("set STETHOS_DATA to the folder of recordings that docs/benchmarks.md describes")
    with tempfile.TemporaryDirectory() as scratch:
        study = Study(Jobs(binaries, Path(scratch)), Path(os.environ["STETHOS_DATA"]).resolve())
        for name in filter(is_wanted, STUDIES):
            print(f"\n| {name} | AUC | pAUC | Faults found | False alarms |\n|---|---|---|---|---|")
            for row, figures in STUDIES[name](study):
                print(f"| {row} | {' | '.join(f'{figure:.1f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main()

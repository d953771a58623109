"""Simulated inputs of the kinds that people have, made when first asked for."""

import shutil
from collections.abc import Callable
from pathlib import Path

import numpy as np
import soundfile
import soxr

from jobs import Jobs
from pipelines import RATE


def minute(jobs: Jobs, rate: int, channels: int) -> np.ndarray:
    sound = soxr.resample(soundfile.read(jobs.recording(1))[0], RATE, rate)
    return np.stack([np.roll(sound, 99 * channel) for channel in range(channels)], axis=1)


def copies(jobs: Jobs, folder: Path) -> None:
    """Each is a clip of its own: a thousand are simulated, and each is turned to ten starting points."""
    folder.mkdir()
    for path in jobs.clips(1000).glob("*.wav"):
        sound = soundfile.read(path, dtype="int16")[0]
        for turn in range(10):
            soundfile.write(folder / f"{path.stem}_{turn}.wav", np.roll(sound, 7919 * turn), RATE)


def dataset(jobs: Jobs, folder: Path) -> None:
    for index, path in enumerate(sorted(jobs.clips(1000).glob("*.wav"))):
        split, label = [("train", "normal"), ("train", "normal"), ("test", "normal"), ("test", "anomaly")][index % 4]
        (folder / "fan" / split).mkdir(parents=True, exist_ok=True)
        shutil.copy(path, folder / "fan" / split / f"{label}_{path.name}")


def scores(_: Jobs, path: Path) -> None:
    values = np.random.default_rng(0).random(100_000)
    rows = (f"{('normal', 'anomaly')[n % 2]}_id_0{n % 7}_{n}.wav,{value}\n" for n, value in enumerate(values))
    path.write_text("file,score\n" + "".join(rows))


# Names begin with a section, for the methods that need one.
MADE: dict[str, tuple[str, Callable[[Jobs, Path], object]]] = {
    "a 1 s clip": ("id_00_second.wav", lambda jobs, to: soundfile.write(to, minute(jobs, RATE, 1)[:RATE], RATE)),
    "a minute of stereo MP3": ("id_00.mp3", lambda jobs, to: soundfile.write(to, minute(jobs, 44_100, 2), 44_100)),
    "a minute of 8-channel WAV": (
        "id_00_eight.wav",
        lambda jobs, to: soundfile.write(to, minute(jobs, 96_000, 8), 96_000, "PCM_24"),
    ),
    "5 minutes": ("id_00_five.wav", lambda jobs, to: jobs.recording(5).rename(to)),
    "12 minutes": ("id_00_twelve.wav", lambda jobs, to: jobs.recording(12).rename(to)),
    "2 hours": ("id_00_hours.wav", lambda jobs, to: jobs.recording(120).rename(to)),
    "10,000 clips": ("copies", copies),
    "a data set of 1,000 clips": ("dataset", dataset),
    "100,000 scores": ("scores.csv", scores),
}


def find(jobs: Jobs, name: str) -> Path:
    """One of MADE, or so many clips, as in "30 clips" or "200 FLAC clips"."""
    if name not in MADE:
        count = int(name.split()[0].replace(",", ""))
        return jobs.flac(count) if "FLAC" in name else jobs.clips(count)
    file, make = MADE[name]
    if not (jobs.scratch / file).exists():
        make(jobs, jobs.scratch / file)
    return jobs.scratch / file

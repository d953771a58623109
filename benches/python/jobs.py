"""Whole jobs through the command line, on simulated recordings."""

import argparse
import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from timing import THREADS

FLAC_CLIPS = 200

# A child starts with its parent's peak, and this process holds PyTorch; so a small one stands between.
MEASURE_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


def command_line(description: str) -> tuple[Path, Callable[[str], bool]]:
    """The folder of the binaries, and a test of whether a part was asked for."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--binaries", type=Path, required=True, help="the folder of the release build")
    parser.add_argument("words", nargs="*", help="keep the parts whose names hold one of these words")
    arguments = parser.parse_args()
    return arguments.binaries, lambda name: not arguments.words or any(word in name for word in arguments.words)


@dataclass
class Jobs:
    binaries: Path
    scratch: Path

    def command(self, *arguments: str | Path) -> list[str]:
        return [str(self.binaries / "stethos"), "--threads", str(THREADS), *map(str, arguments)]

    def run(self, *arguments: str | Path) -> str:
        done = subprocess.run(self.command(*arguments), check=False, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(done.stderr)
        return done.stdout

    def peak_megabytes(self, *arguments: str | Path) -> float:
        return int(subprocess.check_output([sys.executable, "-c", MEASURE_PEAK, *self.command(*arguments)])) / 1e6

    def clips(self, count: int) -> Path:
        """A folder of ten-second WAV files, with their activity.csv."""
        folder = self.scratch / str(count)
        if not folder.exists():
            subprocess.run([self.binaries / "stethos-timer", "simulate", folder, str(count)], check=True)
        return folder

    def flac(self, count: int = FLAC_CLIPS) -> Path:
        folder = self.scratch / f"flac-{count}"
        if not folder.exists():
            folder.mkdir()
            for path in self.clips(count).glob("*.wav"):
                soundfile.write(folder / f"{path.stem}.flac", *soundfile.read(path, dtype="int16"))
        return folder

    def model(self, method: str) -> Path:
        path = self.scratch / f"{method}.stethos"
        clips = self.clips(15)
        log = ["--activity", str(clips / "activity.csv")] if "activ" in method else []
        self.run("fit", clips, "-o", path, "--method", method, "--epochs", "1", *log)
        return path

    def fit_peak(self, method: str, count: int) -> float:
        clips, model = self.clips(count), self.scratch / "model"
        options = ["--method", method, "--epochs", "1", "--activity", str(clips / "activity.csv")]
        return self.peak_megabytes("fit", clips, "-o", model, *options)

    def size_megabytes(self, count: int) -> float:
        self.run("fit", self.clips(count), "-o", self.scratch / "model")
        return (self.scratch / "model").stat().st_size / 1e6

    def denoiser_fit_peak(self, count: int) -> float:
        clips = self.clips(count)
        options = ["--activity", str(clips / "activity.csv"), "--epochs", "1"]
        return self.peak_megabytes("denoise", "fit", clips, "-o", self.scratch / "denoiser", *options)

    def recording(self, minutes: int) -> Path:
        """One minute of sound, repeated."""
        path, clips = self.scratch / "long.wav", sorted(self.clips(6).glob("*.wav"))
        minute = np.concatenate([soundfile.read(clip, dtype="int16")[0] for clip in clips])
        with soundfile.SoundFile(path, "w", 16_000, 1, "PCM_16", format="RF64") as file:
            for _ in range(minutes):
                file.write(minute)
        return path

    def denoiser(self) -> Path:
        clips, path = self.clips(6), self.scratch / "denoiser"
        self.run("denoise", "fit", clips, "--noise", clips, "--epochs", "1", "-o", path)
        return path

    def denoise_peak(self, minutes: int) -> float:
        return self.peak_megabytes(
            "denoise", "apply", self.denoiser(), self.recording(minutes), "-o", self.scratch / "denoised"
        )

    def score_peak(self, minutes: int) -> float:
        return self.peak_megabytes("score", self.model("profile"), self.recording(minutes))

    def monitor_peak(self, hours: int) -> float:
        return self.peak_megabytes("monitor", self.model("profile"), self.recording(60 * hours))

    def monitor_seconds(self, minutes: int) -> float:
        """Processor time, which is the time on one core."""
        model, recording, before = self.model("profile"), self.recording(minutes), os.times()
        self.run("monitor", model, recording)
        return sum(os.times()[2:4]) - sum(before[2:4])

"""Whole jobs through the command line, on simulated recordings."""

import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import soundfile

from timing import THREADS

FLAC_CLIPS = 200

# A child starts with its parent's peak, and this process holds PyTorch; so a small one stands between.
MEASURE_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024))
"""


@dataclass
class Jobs:
    binaries: Path
    scratch: Path

    def command(self, *arguments: str | Path) -> list[str]:
        return [str(self.binaries / "stethos"), "--threads", str(THREADS), *map(str, arguments)]

    def run(self, *arguments: str | Path) -> None:
        subprocess.run(self.command(*arguments), check=True, capture_output=True)

    def peak_megabytes(self, *arguments: str | Path) -> float:
        return int(subprocess.check_output([sys.executable, "-c", MEASURE_PEAK, *self.command(*arguments)])) / 1e6

    def clips(self, count: int) -> Path:
        """A folder of ten-second WAV files, with their activity.csv."""
        folder = self.scratch / str(count)
        if not folder.exists():
            subprocess.run([self.binaries / "stethos-timer", "simulate", folder, str(count)], check=True)
        return folder

    @cached_property
    def flac(self) -> Path:
        folder = self.scratch / "flac"
        folder.mkdir()
        for path in self.clips(FLAC_CLIPS).glob("*.wav"):
            soundfile.write(folder / f"{path.stem}.flac", *soundfile.read(path, dtype="int16"))
        return folder

    def model(self, method: str) -> Path:
        path = self.scratch / f"{method}.stethos"
        self.run("fit", self.flac, "-o", path, "--method", method, "--epochs", "1")
        return path

    def fit_peak(self, method: str, count: int) -> float:
        clips, model = self.clips(count), self.scratch / "model"
        options = ["--method", method, "--epochs", "1", "--activity", str(clips / "activity.csv")]
        return self.peak_megabytes("fit", clips, "-o", model, *options)

    def denoiser_fit_peak(self, count: int) -> float:
        clips = self.clips(count)
        options = ["--activity", str(clips / "activity.csv"), "--epochs", "1"]
        return self.peak_megabytes("denoise", "fit", clips, "-o", self.scratch / "denoiser", *options)

    def denoise_peak(self, minutes: int) -> float:
        clips, denoiser, recording = self.clips(6), self.scratch / "denoiser", self.scratch / "long.wav"
        self.run("denoise", "fit", clips, "--noise", clips, "--epochs", "1", "-o", denoiser)
        minute = np.concatenate([soundfile.read(path, dtype="int16")[0] for path in sorted(clips.glob("*.wav"))])
        soundfile.write(recording, np.tile(minute, minutes), 16_000)
        return self.peak_megabytes("denoise", "apply", denoiser, recording, "-o", self.scratch / "denoised")

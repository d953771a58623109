"""Denoisers, as the command's `denoise fit` writes them."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from . import _native
from ._clips import StrPath


class Denoiser:
    """The denoiser in a file, or `"classical"`, which needs no training but takes any steady sound for noise.

    `gain` replaces the stored one, as in `"wiener"`; the default is `"mmse-lsa"`.
    """

    def __init__(self, source: StrPath | _native.Denoiser = "classical", *, gain: str | None = None) -> None:
        if not isinstance(source, _native.Denoiser):
            source = _native.Denoiser.classical() if source == "classical" else _native.Denoiser.load(source)
        self._native = source if gain is None else source.with_gain(gain)

    def save(self, path: StrPath) -> None:
        """Write the denoiser to one file."""
        self._native.save(path)

    def __repr__(self) -> str:
        return f"<Denoiser: {self._native.describe()}>"

    def __reduce__(self) -> tuple[Callable[[bytes], "Denoiser"], tuple[bytes]]:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "denoiser")
            self.save(path)
            return _from_bytes, (path.read_bytes(),)


def _from_bytes(data: bytes) -> Denoiser:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "denoiser")
        path.write_bytes(data)
        return Denoiser(path)


def native_denoiser(denoiser: Denoiser | StrPath) -> _native.Denoiser:
    return (denoiser if isinstance(denoiser, Denoiser) else Denoiser(denoiser))._native

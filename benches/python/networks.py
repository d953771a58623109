"""The four networks in PyTorch, and their fastest training steps and inference."""

import io
import os
import warnings
from collections.abc import Callable

import numpy as np
import onnxruntime
import torch
from torch import Tensor, nn
from torch.nn import functional

from timing import THREADS, Peers, Work

BANDS, FRAMES = int(os.environ.get("STETHOS_BANDS", 128)), 313
BINS, SPECTRA = 257, 625
SECTIONS = 6


class Residual(nn.Sequential):
    def forward(self, x: Tensor) -> Tensor:
        return x + super().forward(x)


class Apply(nn.Module):
    def __init__(self, function: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.function = function

    def forward(self, x: Tensor) -> Tensor:
        return self.function(x)


def autoencoder() -> nn.Module:
    widths = [5 * BANDS, 128, 128, 128, 128, 8, 128, 128, 128, 128]
    layers: list[nn.Module] = []
    for inputs, outputs in zip(widths, widths[1:], strict=False):
        layers += [nn.Linear(inputs, outputs), nn.BatchNorm1d(outputs, eps=1e-3), nn.ReLU(inplace=True)]
    return nn.Sequential(*layers, nn.Linear(128, 5 * BANDS))


def activity() -> nn.Module:
    def conv(inputs: int) -> nn.Module:
        return nn.Conv2d(inputs, 32, 3, padding=1)

    layers = [conv(1), nn.ReLU(inplace=True)]
    for _ in range(3):
        layers += [Residual(conv(32), nn.ReLU(inplace=True), conv(32)), nn.ReLU(inplace=True)]
    per_frame = Apply(lambda x: x.permute(0, 2, 3, 1).reshape(-1, BANDS * 32))
    return nn.Sequential(*layers, per_frame, nn.Linear(BANDS * 32, 64), nn.Linear(64, 2, bias=False))


def mobilenet() -> nn.Module:
    """With one input channel, like ours, and with even padding, which spares the peers a copy."""

    def conv(inputs: int, outputs: int, size: int = 1, stride: int = 1, groups: int = 1) -> list[nn.Module]:
        layer = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
        return [layer, nn.BatchNorm2d(outputs, eps=1e-3), nn.ReLU6(inplace=True)]

    layers, channels = conv(1, 16, 3, 2) + conv(16, 16, 3, 1, 16) + conv(16, 8)[:2], 8
    for outputs, blocks, stride in [(16, 2, 2), (16, 3, 2), (32, 4, 2), (48, 3, 1), (80, 3, 2), (160, 1, 1)]:
        for index in range(blocks):
            wide = 6 * channels
            block = conv(channels, wide) + conv(wide, wide, 3, 1 if index else stride, wide) + conv(wide, outputs)[:2]
            layers.append(Residual(*block) if index else nn.Sequential(*block))
            channels = outputs
    return nn.Sequential(*layers, *conv(160, 1280), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(1280, SECTIONS))


def deep_xi() -> nn.Module:
    """Channels last, with each convolution as a matrix product, so that nothing is transposed."""

    def unit(inputs: int, outputs: int, dilation: int = 0) -> list[nn.Module]:
        def taps(x: Tensor) -> Tensor:
            padded = functional.pad(x, (0, 0, 2 * dilation, 0))
            return torch.cat([padded[:, :SPECTRA], padded[:, dilation : SPECTRA + dilation], x], dim=2)

        linear = [Apply(taps), nn.Linear(3 * inputs, outputs)] if dilation else [nn.Linear(inputs, outputs)]
        return [nn.ReLU(), nn.LayerNorm(inputs, eps=1e-6, elementwise_affine=False), *linear]

    blocks = [Residual(*unit(256, 64), *unit(64, 64, 2 ** (index % 5)), *unit(64, 256)) for index in range(40)]
    stem = [nn.Linear(BINS, 256), nn.LayerNorm(256, eps=1e-6, bias=False), nn.ReLU()]
    return nn.Sequential(*stem, *blocks, nn.Linear(256, BINS))


def in_layout(network: nn.Module, x: Tensor) -> tuple[nn.Module, Tensor]:
    if x.dim() < 4:
        return network, x
    return network.to(memory_format=torch.channels_last), x.contiguous(memory_format=torch.channels_last)


def batch(usual: int) -> int:
    return int(os.environ.get("STETHOS_BATCH", usual))


def step(network: nn.Module, shape: tuple[int, ...], loss: Callable[[Tensor, Tensor], Tensor]) -> Peers:
    network, x = in_layout(network, torch.rand(batch(shape[0]), *shape[1:]))
    target = torch.rand_like(network(x))
    optimiser = torch.optim.Adam(network.parameters(), fused=True)

    def run() -> None:
        optimiser.zero_grad()
        loss(network(x), target).backward()
        optimiser.step()

    return {"PyTorch": run}


def export(network: nn.Module, x: Tensor, any_batch: bool = False) -> bytes:
    model = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        axes = {"x": {0: "batch"}} if any_batch else None
        torch.onnx.export(network.eval(), (x,), model, input_names=["x"], dynamic_axes=axes, dynamo=False)
    return model.getvalue()


def session(model: bytes, threads: int = THREADS) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    # Its threads spin within a run, as by default, but then stop, or they would slow the other side.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def inference(network: nn.Module, shape: tuple[int, ...], batches: list[int]) -> Peers:
    x = torch.rand(shape)
    runtime = session(export(network, x, any_batch=len(batches) > 1))
    network, laid_out = in_layout(network, x)

    def with_runtime(parts: list[np.ndarray]) -> Work:
        return lambda: [runtime.run(None, {"x": part}) for part in parts]

    def with_torch(parts: tuple[Tensor, ...]) -> Work:
        return torch.inference_mode()(lambda: [network(part) for part in parts])

    peers: Peers = {}
    for size in batches:
        peers[f"ONNX Runtime, batch {size}"] = with_runtime([part.numpy() for part in x.split(size)])
        peers[f"PyTorch, batch {size}"] = with_torch(laid_out.split(size))
    return peers


def gemm() -> Peers:
    """Each library's product at the shapes that suit it, all of 2 x 1536 x 128 x 128 x 32 operations."""
    left, right = np.ones((768, 1024), np.float32), np.ones((1024, 1024), np.float32)
    wide, deep = nn.Linear(1024, 1024, bias=False), nn.Sequential(*(nn.Linear(256, 256, bias=False) for _ in range(8)))
    return {"NumPy": lambda: left @ right} | inference(wide, (768, 1024), [768]) | inference(deep, (1536, 256), [1536])

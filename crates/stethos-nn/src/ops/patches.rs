use candle_core::Tensor;

use super::{Gradients, Op, Pass, plain_neighbours};
use crate::architecture::Shape;
use crate::kernel::{Finish, Matrix};
use crate::plan::Taps;

/// Turns each 3×3 patch of the spectrogram into nine channels, for a dense layer to convolve.
#[derive(Debug)]
pub(crate) struct Patches {
    bands: usize,
    taps: Taps,
}

impl Patches {
    pub(crate) fn new(input: Shape, stride: usize) -> Self {
        Self { bands: input.channels, taps: Taps::same(stride) }
    }
}

impl Op for Patches {
    fn output(&self) -> Shape {
        Shape { width: self.taps.output_lines(self.bands), channels: 9 }
    }

    fn taps(&self) -> Option<Taps> {
        Some(self.taps)
    }

    fn plain(&self, input: &Tensor, _: &Tensor) -> candle_core::Result<Tensor> {
        Tensor::cat(&plain_neighbours(&input.transpose(2, 3)?, self.taps.stride)?, 3)
    }

    fn forward(&self, pass: Pass, _: Finish, output: &mut Matrix) {
        let (width, before) = (self.output().width, self.taps.zeros_before(self.bands));
        let [padded, ..] = pass.scratch;
        padded.zero(3, self.bands + 3);
        for (line, sources) in pass.sources.chunks_exact(3).enumerate() {
            for (tap, source) in sources.iter().enumerate() {
                let bands = &mut padded.row_mut(tap)[before..before + self.bands];
                match source {
                    Some(source) => bands.copy_from_slice(pass.input.row(*source as usize)),
                    None => bands.fill(0.0),
                }
            }
            let frames = [padded.row(0), padded.row(1), padded.row(2)];
            for (position, patch) in output.line_mut(line, width).iter_mut().enumerate() {
                for (tap, frame) in frames.iter().enumerate() {
                    // Four values are one move; the fourth is overwritten or lands in the padding.
                    patch.0[3 * tap..][..4].copy_from_slice(&frame[position * self.taps.stride..][..4]);
                }
            }
        }
    }

    /// Patches come first in a network, so nothing needs their gradient.
    fn backward(&self, _: Pass, _: Gradients) {}
}

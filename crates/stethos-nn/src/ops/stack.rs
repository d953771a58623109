use candle_core::Tensor;

use super::{Gradients, Op, Pass, plain_taps};
use crate::architecture::Shape;
use crate::builder::Padding;
use crate::kernel::{Finish, Matrix};
use crate::plan::Taps;

/// Sets several frames side by side, so that a dense layer after it is a convolution along time.
#[derive(Debug)]
pub(crate) struct Stack {
    channels: usize,
    taps: Taps,
}

impl Stack {
    pub(crate) fn whole(input: Shape, lines: usize) -> Self {
        Self { channels: input.channels, taps: Taps::whole(lines) }
    }

    pub(crate) fn dilated(input: Shape, dilation: usize, padding: Padding) -> Self {
        let before = match padding {
            Padding::Causal => 2 * dilation,
            Padding::Centred => dilation,
        };
        Self { channels: input.channels, taps: Taps { dilation, before: Some(before), ..Taps::same(1) } }
    }
}

impl Op for Stack {
    fn output(&self) -> Shape {
        Shape { width: 1, channels: self.channels * self.taps.count }
    }

    fn taps(&self) -> Option<Taps> {
        Some(self.taps)
    }

    fn plain(&self, input: &Tensor, _: &Tensor) -> candle_core::Result<Tensor> {
        Tensor::cat(&plain_taps(input, 1, self.taps)?, 3)
    }

    fn forward(&self, pass: Pass, _: Finish, output: &mut Matrix) {
        for (line, sources) in pass.sources.chunks_exact(self.taps.count).enumerate() {
            for (part, source) in output.row_mut(line).chunks_exact_mut(self.channels).zip(sources) {
                match source {
                    Some(source) => part.copy_from_slice(pass.input.row(*source as usize)),
                    None => part.fill(0.0),
                }
            }
        }
    }

    fn backward(&self, pass: Pass, gradients: Gradients) {
        let Some(input) = gradients.input else { return };
        input.floats_mut().fill(0.0);
        for (line, sources) in pass.sources.chunks_exact(self.taps.count).enumerate() {
            for (part, source) in gradients.output.row(line).chunks_exact(self.channels).zip(sources) {
                if let Some(source) = source {
                    input.row_mut(*source as usize).iter_mut().zip(part).for_each(|(sum, term)| *sum += term);
                }
            }
        }
    }
}

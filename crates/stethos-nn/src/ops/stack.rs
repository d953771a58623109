use candle_core::Tensor;
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{Gradients, Op, Pass, plain_taps};
use crate::architecture::Shape;
use crate::builder::Padding;
use crate::kernel::{Finish, LANES, Matrix, Vector, level};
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
        dispatch!(level(), simd => gather(simd, self, &pass, output));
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

#[simd]
fn gather<S: Simd>(simd: S, op: &Stack, pass: &Pass, output: &mut Matrix) {
    for (line, sources) in pass.sources.chunks_exact(op.taps.count).enumerate() {
        for (part, source) in output.row_mut(line).chunks_exact_mut(op.channels).zip(sources) {
            let Some(source) = source else {
                part.fill(0.0);
                continue;
            };
            // A row is a few vectors, so a call to `memcpy` would cost more than the copy.
            let ((to, to_rest), (from, from_rest)) =
                (part.as_chunks_mut::<LANES>(), pass.input.row(*source as usize).as_chunks());
            for (to, from) in to.iter_mut().zip(from) {
                Vector::load_array_ref(simd, from).store_array(to);
            }
            if !to_rest.is_empty() {
                to_rest.copy_from_slice(from_rest);
            }
        }
    }
}

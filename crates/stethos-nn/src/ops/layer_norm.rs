use candle_core::Tensor;
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{Gradients, Op, Pass};
use crate::architecture::Shape;
use crate::kernel::{Activation, Finish, LANES, Lanes, Matrix, Vector, level, splat};

const EPSILON: f32 = 1e-6;
/// Rows normalised together, so that the slow sums across lanes overlap.
const GROUP: usize = 8;

/// Normalises the channels of each position.
#[derive(Debug)]
pub(crate) struct LayerNorm {
    shape: Shape,
    scaled: bool,
    before: Activation,
}

impl LayerNorm {
    pub(crate) fn scaled(shape: Shape) -> Self {
        Self { shape, scaled: true, before: Activation::NONE }
    }

    pub(crate) fn rectified(shape: Shape) -> Self {
        Self { shape, scaled: false, before: Activation::RELU }
    }
}

impl Op for LayerNorm {
    fn output(&self) -> Shape {
        self.shape
    }

    fn weight_rows(&self) -> usize {
        usize::from(self.scaled)
    }

    fn plain(&self, input: &Tensor, weights: &Tensor) -> candle_core::Result<Tensor> {
        let zeros = Tensor::zeros(self.shape.channels, input.dtype(), input.device())?;
        let scale = if self.scaled { weights.flatten_all()? } else { zeros.ones_like()? };
        // candle's quick layer norm has no gradient.
        candle_nn::ops::layer_norm_slow(&crate::plain::activate(input, self.before)?, &scale, &zeros, EPSILON)
    }

    fn forward(&self, pass: Pass, finish: Finish, output: &mut Matrix) {
        dispatch!(level(), simd => forward(simd, self, &pass, finish, output));
    }

    fn backward(&self, pass: Pass, mut gradients: Gradients) {
        gradients.weights.fill(Lanes::default());
        dispatch!(level(), simd => backward(simd, self, &pass, &mut gradients));
    }
}

/// The mean and the reciprocal deviation of each row in a group.
#[inline(always)]
fn moments<S: Simd>(simd: S, before: Activation, group: &[Lanes], stride: usize) -> [(f32, f32); GROUP] {
    let (mut sums, mut squares) = ([0.0; GROUP], [0.0; GROUP]);
    for (row, (total, total_squares)) in group.chunks_exact(stride).zip(sums.iter_mut().zip(&mut squares)) {
        let (mut sum, mut square) = (splat(simd, 0.0), splat(simd, 0.0));
        for value in row {
            let value = before.apply_floor(value.load(simd));
            (sum, square) = (sum + value, value.mul_add(value, square));
        }
        (*total, *total_squares) = (sum.reduce_sum(), square.reduce_sum());
    }
    // Channels spread about as far as their mean lies from zero, so one pass loses no precision.
    let (share, mut moments) = (1.0 / (stride * LANES) as f32, [(0.0, 0.0); GROUP]);
    for ((moments, sum), square) in moments.iter_mut().zip(sums).zip(squares) {
        let mean = sum * share;
        *moments = (mean, ((square * share - mean * mean).max(0.0) + EPSILON).sqrt().recip());
    }
    moments
}

#[inline(always)]
fn scaled<S: Simd>(value: Vector<S>, scales: &[Lanes], vector: usize) -> Vector<S> {
    match scales.get(vector) {
        Some(scale) => value * scale.load(value.simd),
        None => value,
    }
}

#[simd]
fn forward<S: Simd>(simd: S, op: &LayerNorm, pass: &Pass, finish: Finish, output: &mut Matrix) {
    let (stride, scales, before) = (output.stride(), pass.weights.forward.lanes(), op.before);
    for (inputs, outputs) in
        pass.input.lanes().chunks(GROUP * stride).zip(output.lanes_mut().chunks_mut(GROUP * stride))
    {
        let rows = inputs.chunks_exact(stride).zip(outputs.chunks_exact_mut(stride));
        for ((input, output), (mean, gain)) in rows.zip(moments(simd, before, inputs, stride)) {
            for (vector, (input, output)) in input.iter().zip(output).enumerate() {
                let normalised = (before.apply_floor(input.load(simd)) - mean) * gain;
                if op.scaled {
                    finish.store(scaled(normalised, scales, vector) + finish.bias(simd, vector), output);
                } else {
                    output.store(normalised);
                }
            }
        }
    }
}

#[simd]
fn backward<S: Simd>(simd: S, op: &LayerNorm, pass: &Pass, gradients: &mut Gradients) {
    let (stride, scales, before) = (pass.input.stride(), pass.weights.forward.lanes(), op.before);
    let share = 1.0 / op.shape.channels as f32;
    for (group, inputs) in pass.input.lanes().chunks(GROUP * stride).enumerate() {
        let rows = inputs.chunks_exact(stride).zip(moments(simd, before, inputs, stride));
        for (row, (input, (mean, gain))) in (group * GROUP..).zip(rows) {
            let output = gradients.output.line(row, 1);
            let (mut sum, mut weighted) = (splat(simd, 0.0), splat(simd, 0.0));
            for (vector, (input, output)) in input.iter().zip(output).enumerate() {
                let normalised = (before.apply_floor(input.load(simd)) - mean) * gain;
                if let Some(scale) = gradients.weights.get_mut(vector) {
                    scale.add(output.load(simd) * normalised);
                }
                let gradient = scaled(output.load(simd), scales, vector);
                sum += gradient;
                weighted += gradient * normalised;
            }
            let Some(results) = &mut gradients.input else { continue };
            let (offset, slope) = (sum.reduce_sum() * share, weighted.reduce_sum() * share * gain);
            for (vector, ((input, output), result)) in
                input.iter().zip(output).zip(results.line_mut(row, 1)).enumerate()
            {
                let value = before.apply_floor(input.load(simd));
                let gradient = scaled(output.load(simd), scales, vector) - offset - (value - mean) * slope;
                result.store(before.pass(gradient * gain, value));
            }
        }
    }
}

use candle_core::Tensor;
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{Gradients, Init, Op, Pass, plain_neighbours};
use crate::architecture::Shape;
use crate::kernel::{Finish, Lanes, Matrix, Vector, level, splat};
use crate::plan::Taps;

/// A 3×3 convolution of each channel alone.
#[derive(Debug)]
pub(crate) struct Depthwise {
    input: Shape,
    taps: Taps,
}

impl Depthwise {
    pub(crate) fn new(input: Shape, stride: usize) -> Self {
        Self { input, taps: Taps::same(stride) }
    }
}

impl Op for Depthwise {
    fn output(&self) -> Shape {
        Shape { width: self.taps.output_lines(self.input.width), ..self.input }
    }

    fn taps(&self) -> Option<Taps> {
        Some(self.taps)
    }

    fn weight_rows(&self) -> usize {
        9
    }

    fn init(&self) -> Init {
        Init::Glorot { fans: 9 * self.input.channels + 9 }
    }

    fn plain(&self, input: &Tensor, weights: &Tensor) -> candle_core::Result<Tensor> {
        let neighbours = Tensor::stack(&plain_neighbours(input, self.taps.stride)?, 3)?;
        neighbours.broadcast_mul(weights)?.sum(3)
    }

    fn forward(&self, mut pass: Pass, finish: Finish, output: &mut Matrix) {
        dispatch!(level(), simd => match self.taps.stride {
            1 => forward::<_, 1>(simd, self, &mut pass, finish, output),
            _ => forward::<_, 2>(simd, self, &mut pass, finish, output),
        });
    }

    fn backward(&self, mut pass: Pass, mut gradients: Gradients) {
        dispatch!(level(), simd => match self.taps.stride {
            1 => backward::<_, 1>(simd, self, &mut pass, &mut gradients),
            _ => backward::<_, 2>(simd, self, &mut pass, &mut gradients),
        });
    }
}

#[inline(always)]
fn kernel<S: Simd>(simd: S, weights: &Matrix, vector: usize) -> [[Vector<S>; 3]; 3] {
    let (lanes, stride) = (weights.lanes(), weights.stride());
    let mut kernel = [[splat(simd, 0.0); 3]; 3];
    for (tap, weight) in kernel.as_flattened_mut().iter_mut().enumerate() {
        *weight = lanes[tap * stride + vector].load(simd);
    }
    kernel
}

/// One position of three lines of equal length; zeros past either end.
#[inline(always)]
fn column<S: Simd>(simd: S, lines: [&[Lanes]; 3], index: usize) -> [Vector<S>; 3] {
    match (lines[0].get(index), lines[1].get(index), lines[2].get(index)) {
        (Some(a), Some(b), Some(c)) => [a.load(simd), b.load(simd), c.load(simd)],
        _ => [splat(simd, 0.0); 3],
    }
}

/// The kernel stays in registers and slides along the line, so each input is loaded once a line.
#[simd]
fn forward<S: Simd, const STRIDE: usize>(
    simd: S,
    op: &Depthwise,
    pass: &mut Pass,
    finish: Finish,
    output: &mut Matrix,
) {
    let (width, vectors, output_width) = (op.input.width, output.stride(), op.output().width);
    let before = op.taps.zeros_before(width) * vectors;
    let [zeros, ..] = pass.scratch;
    zeros.zero(width, op.input.channels);
    for (line, sources) in pass.sources.chunks_exact(3).enumerate() {
        let lines = [sources[0], sources[1], sources[2]]
            .map(|source| source.map_or(zeros.lanes(), |source| pass.input.line(source as usize, width)));
        let lines = [&lines[0][..width * vectors], &lines[1][..width * vectors], &lines[2][..width * vectors]];
        let results = output.line_mut(line, output_width);
        for vector in 0..vectors {
            let (kernel, bias) = (kernel(simd, &pass.weights.forward, vector), finish.bias(simd, vector));
            let mut index = vector.wrapping_sub(before);
            let mut left = column(simd, lines, index);
            let mut middle = column(simd, lines, index.wrapping_add(vectors));
            for position in 0..output_width {
                let right = column(simd, lines, index.wrapping_add(2 * vectors));
                let mut sums = [bias, splat(simd, 0.0), splat(simd, 0.0)];
                for tap in 0..3 {
                    let [a, b, c] = kernel[tap];
                    sums[tap] = c.mul_add(right[tap], b.mul_add(middle[tap], a.mul_add(left[tap], sums[tap])));
                }
                finish.store(sums[0] + sums[1] + sums[2], &mut results[position * vectors + vector]);
                index = index.wrapping_add(STRIDE * vectors);
                (left, middle) = if STRIDE == 1 {
                    (middle, right)
                } else {
                    (right, column(simd, lines, index.wrapping_add(vectors)))
                };
            }
        }
    }
}

/// Works input line by input line, so that each input gradient is written once.
#[simd]
fn backward<S: Simd, const STRIDE: usize>(simd: S, op: &Depthwise, pass: &mut Pass, gradients: &mut Gradients) {
    let (width, vectors, output_width) = (op.input.width, pass.input.stride(), op.output().width);
    let before = op.taps.zeros_before(width);
    let [zeros, unwanted, _] = pass.scratch;
    zeros.zero(output_width, op.input.channels);
    let results = gradients.input.as_deref_mut().unwrap_or(unwanted);
    results.reshape(pass.input.rows(), op.input.channels);
    gradients.weights.fill(Lanes::default());

    // In training no line is shared, so each tap of at most one output line reads a given line.
    let mut readers = vec![[zeros.lanes(); 3]; pass.input.rows() / width];
    for (index, source) in pass.sources.iter().enumerate() {
        if let Some(source) = source {
            readers[*source as usize][index % 3] = gradients.output.line(index / 3, output_width);
        }
    }
    for (line, readers) in readers.into_iter().enumerate() {
        let length = output_width * vectors;
        let readers = [&readers[0][..length], &readers[1][..length], &readers[2][..length]];
        let (inputs, results) = (pass.input.line(line, width), results.line_mut(line, width));
        for vector in 0..vectors {
            let kernel = kernel(simd, &pass.weights.forward, vector);
            let mut weights = [[splat(simd, 0.0); 3]; 3];
            for position in 0..width {
                let input = inputs[position * vectors + vector].load(simd);
                let mut sums = [splat(simd, 0.0); 3];
                for across in 0..3 {
                    let reach = (position + before).wrapping_sub(across);
                    if reach % STRIDE == 0 && reach / STRIDE < output_width {
                        let outputs = column(simd, readers, reach / STRIDE * vectors + vector);
                        for tap in 0..3 {
                            sums[tap] = kernel[tap][across].mul_add(outputs[tap], sums[tap]);
                            weights[tap][across] = input.mul_add(outputs[tap], weights[tap][across]);
                        }
                    }
                }
                results[position * vectors + vector].store(sums[0] + sums[1] + sums[2]);
            }
            for (tap, weight) in weights.as_flattened().iter().enumerate() {
                gradients.weights[tap * vectors + vector].add(*weight);
            }
        }
    }
}

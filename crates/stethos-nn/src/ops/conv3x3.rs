use candle_core::Tensor;
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::winograd::{INPUT, KERNEL, KERNEL_ADJOINT, OUTPUT, OUTPUT_ADJOINT, Transform};
use super::{Gradients, Init, Op, Pass, plain_neighbours, plain_product};
use crate::architecture::Shape;
use crate::kernel::{Destination, Finish, LANES, Lanes, Left, Matrix, Right, level, multiply};

/// Outputs along frequency in a tile.
const TILE: usize = 4;
/// A transformed tile has 7 × 6 points.
const POINTS: usize = 42;
/// Vectors in a position. With that fixed, every address in a transform is a constant offset.
const VECTORS: usize = Conv3x3::CHANNELS / LANES;

type Position = [Lanes; VECTORS];

const fn point(time: usize, frequency: usize) -> usize {
    6 * time + frequency
}

/// A zero-padded 3×3 convolution of a window of five lines and 32 channels, by Winograd's method.
///
/// Transformed windows lie tile by tile, then point by point; transformed weights lie point by
/// point, then input channel by input channel.
#[derive(Debug)]
pub(crate) struct Conv3x3 {
    shape: Shape,
}

impl Conv3x3 {
    pub(crate) const LINES: usize = 5;
    pub(crate) const CHANNELS: usize = 32;

    pub(crate) fn new(shape: Shape) -> Self {
        Self { shape }
    }

    fn tiles(&self) -> usize {
        self.shape.width.div_ceil(TILE)
    }

    fn window_length(&self) -> usize {
        Self::LINES * self.shape.width * VECTORS
    }

    /// The channels of every tile at one point.
    fn at_point<'a>(&self, transformed: &'a Matrix, point: usize) -> Left<'a> {
        let lanes = &transformed.lanes()[point * VECTORS..];
        Left::new(lanes, self.tiles(), Self::CHANNELS, POINTS * VECTORS)
    }

    /// Convolves one window, and leaves its transform in `transformed`.
    fn convolve(
        &self,
        window: &[Lanes],
        kernel: &Matrix,
        scratch: [&mut Matrix; 2],
        finish: Finish,
        output: &mut [Lanes],
    ) {
        let [transformed, products] = scratch;
        let channels = Self::CHANNELS;
        transformed.reshape(self.tiles() * POINTS, channels);
        products.reshape(self.tiles() * POINTS, channels);
        dispatch!(level(), simd => transform_input(simd, window, transformed));
        for point in 0..POINTS {
            let lanes = &mut products.lanes_mut()[point * VECTORS..];
            multiply(
                self.at_point(transformed, point),
                Right::Rows(kernel.line(point, channels), VECTORS),
                Destination { lanes, vectors: VECTORS, stride: POINTS * VECTORS },
                Finish::STORE,
            );
        }
        dispatch!(level(), simd => transform_output(simd, products, finish, output));
    }

    /// Swaps the two channel axes and turns the kernel by half a circle, which makes the kernel of
    /// the input's gradient from the forward one, and the other way round.
    fn reverse(&self, from: &[f32], to: &mut [f32]) {
        let (channels, stride) = (Self::CHANNELS, VECTORS * LANES);
        for (from, to) in from.chunks_exact(channels * stride).zip(to.chunks_exact_mut(channels * stride).rev()) {
            for (input, row) in from.chunks_exact(stride).enumerate() {
                for (output, value) in row.iter().enumerate() {
                    to[output * stride + input] = *value;
                }
            }
        }
    }
}

impl Op for Conv3x3 {
    fn output(&self) -> Shape {
        self.shape
    }

    fn needs_whole_windows(&self) -> bool {
        true
    }

    fn weight_rows(&self) -> usize {
        9 * Self::CHANNELS
    }

    fn init(&self) -> Init {
        Init::Glorot { fans: 2 * self.weight_rows() }
    }

    fn plain(&self, input: &Tensor, weights: &Tensor) -> candle_core::Result<Tensor> {
        plain_product(&Tensor::cat(&plain_neighbours(input, 1)?, 3)?, weights)
    }

    fn prepare(&self, weights: &Matrix, forward: &mut Matrix) {
        forward.reshape(POINTS * Self::CHANNELS, Self::CHANNELS);
        dispatch!(level(), simd => transform_kernel(simd, weights.lanes(), forward.lanes_mut()));
    }

    fn prepare_reverse(&self, weights: &Matrix, reverse: &mut Matrix) {
        let mut reversed = weights.clone();
        self.reverse(bytemuck::cast_slice(weights.lanes()), reversed.floats_mut());
        self.prepare(&reversed, reverse);
    }

    fn forward(&self, pass: Pass, finish: Finish, output: &mut Matrix) {
        let [transformed, products, _] = pass.scratch;
        let length = self.window_length();
        for (input, output) in pass.input.lanes().chunks_exact(length).zip(output.lanes_mut().chunks_exact_mut(length))
        {
            self.convolve(input, &pass.weights.forward, [transformed, products], finish, output);
        }
    }

    /// The input's gradient is a convolution of the output's by the reversed kernel. That kernel's
    /// gradient needs the same transform of the output's gradient, so one transform serves both.
    fn backward(&self, pass: Pass, gradients: Gradients) {
        let [transformed, products, sums] = pass.scratch;
        let (channels, length) = (Self::CHANNELS, self.window_length());
        let Some(results) = gradients.input else { return };
        sums.zero(POINTS * channels, channels);
        let windows = pass.input.lanes().chunks_exact(length).zip(gradients.output.lanes().chunks_exact(length));
        for ((input, gradient), result) in windows.zip(results.lanes_mut().chunks_exact_mut(length)) {
            self.convolve(gradient, &pass.weights.reverse, [transformed, products], Finish::STORE, result);
            dispatch!(level(), simd => transform_output_adjoint(simd, input, products));
            for point in 0..POINTS {
                multiply(
                    self.at_point(transformed, point).transposed(),
                    Right::Rows(&products.lanes()[point * VECTORS..], POINTS * VECTORS),
                    Destination { lanes: sums.line_mut(point, channels), vectors: VECTORS, stride: VECTORS },
                    Finish::ADD,
                );
            }
        }
        products.reshape(self.weight_rows(), channels);
        dispatch!(level(), simd => transform_kernel_adjoint(simd, sums.lanes(), products.lanes_mut()));
        self.reverse(products.floats_mut(), bytemuck::cast_slice_mut(gradients.weights));
    }
}

#[simd]
fn transform_input<S: Simd>(simd: S, window: &[Lanes], transformed: &mut Matrix) {
    transform_tiles(simd, &INPUT, 1, window, transformed);
}

#[simd]
fn transform_output_adjoint<S: Simd>(simd: S, window: &[Lanes], transformed: &mut Matrix) {
    transform_tiles(simd, &OUTPUT_ADJOINT, 0, window, transformed);
}

/// Transforms each tile of a window, reading from `before` positions in front of it.
#[inline(always)]
fn transform_tiles<S: Simd, const WIDTH: usize>(
    simd: S,
    transform: &Transform<5, WIDTH, 7, 6>,
    before: usize,
    window: &[Lanes],
    transformed: &mut Matrix,
) {
    let positions: &[Position] = window.as_chunks().0;
    let width = positions.len() / Conv3x3::LINES;
    let tiles: &mut [[Position; POINTS]] = transformed.lanes_mut().as_chunks_mut().0.as_chunks_mut().0;
    let mut padded = [[Position::default(); WIDTH]; Conv3x3::LINES];
    for (tile, points) in tiles.iter_mut().enumerate() {
        let first = (tile * TILE).wrapping_sub(before);
        let mut inputs = [&const { [[Lanes([0.0; LANES]); VECTORS]; WIDTH] }; Conv3x3::LINES];
        for ((input, padded), line) in inputs.iter_mut().zip(&mut padded).zip(positions.chunks_exact(width)) {
            *input = line.get(first..).and_then(|rest| rest.first_chunk()).unwrap_or_else(|| {
                *padded =
                    std::array::from_fn(|offset| line.get(first.wrapping_add(offset)).copied().unwrap_or_default());
                padded
            });
        }
        for vector in 0..VECTORS {
            transform.apply(
                simd,
                #[inline(always)]
                |time, frequency| inputs[time][frequency][vector].load(simd),
                #[inline(always)]
                |time, frequency, value| points[point(time, frequency)][vector].store(value),
            );
        }
    }
}

#[simd]
fn transform_output<S: Simd>(simd: S, products: &Matrix, finish: Finish, window: &mut [Lanes]) {
    let positions: &mut [Position] = window.as_chunks_mut().0;
    let width = positions.len() / Conv3x3::LINES;
    let tiles: &[[Position; POINTS]] = products.lanes().as_chunks().0.as_chunks().0;
    for (tile, points) in tiles.iter().enumerate() {
        let mut lines = positions.chunks_exact_mut(width).map(|line| &mut line[tile * TILE..]);
        let outputs: [&mut [Position]; Conv3x3::LINES] = std::array::from_fn(|_| lines.next().unwrap_or_default());
        for vector in 0..VECTORS {
            let bias = finish.bias(simd, vector);
            OUTPUT.apply(
                simd,
                #[inline(always)]
                |time, frequency| points[point(time, frequency)][vector].load(simd),
                #[inline(always)]
                |time, frequency, value| {
                    if let Some(position) = outputs[time].get_mut(frequency) {
                        finish.store(value + bias, &mut position[vector]);
                    }
                },
            );
        }
    }
}

#[simd]
fn transform_kernel<S: Simd>(simd: S, taps: &[Lanes], points: &mut [Lanes]) {
    let pairs = taps.len() / 9;
    for pair in 0..pairs {
        KERNEL.apply(
            simd,
            #[inline(always)]
            |time, frequency| taps[(3 * time + frequency) * pairs + pair].load(simd),
            #[inline(always)]
            |time, frequency, value| points[point(time, frequency) * pairs + pair].store(value),
        );
    }
}

#[simd]
fn transform_kernel_adjoint<S: Simd>(simd: S, points: &[Lanes], taps: &mut [Lanes]) {
    let pairs = taps.len() / 9;
    for pair in 0..pairs {
        KERNEL_ADJOINT.apply(
            simd,
            #[inline(always)]
            |time, frequency| points[point(time, frequency) * pairs + pair].load(simd),
            #[inline(always)]
            |time, frequency, value| taps[(3 * time + frequency) * pairs + pair].store(value),
        );
    }
}

use candle_core::Tensor;
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::winograd::{INPUT, KERNEL, KERNEL_ADJOINT, OUTPUT, OUTPUT_ADJOINT};
use super::{Gradients, Init, Op, Pass, plain_neighbours, plain_product};
use crate::architecture::Shape;
use crate::kernel::{Destination, Finish, LANES, Lanes, Left, Matrix, Right, level, multiply, splat};

/// Outputs along frequency in a tile.
const TILE: usize = 4;
/// A transformed tile has 7 × 6 points.
const POINTS: usize = 42;

const fn point(time: usize, frequency: usize) -> usize {
    6 * time + frequency
}

/// A zero-padded 3×3 convolution of a five-line window, by Winograd's method.
///
/// Transformed windows lie tile by tile, then point by point; transformed weights lie point by
/// point, then input channel by input channel.
#[derive(Debug)]
pub(crate) struct Conv3x3 {
    shape: Shape,
}

impl Conv3x3 {
    pub(crate) const LINES: usize = 5;

    pub(crate) fn new(shape: Shape) -> Self {
        Self { shape }
    }

    fn tiles(&self) -> usize {
        self.shape.width.div_ceil(TILE)
    }

    fn vectors(&self) -> usize {
        self.shape.channels.div_ceil(LANES)
    }

    fn window_length(&self) -> usize {
        Self::LINES * self.shape.width * self.vectors()
    }

    /// The channels of every tile at one point.
    fn at_point<'a>(&self, transformed: &'a Matrix, point: usize) -> Left<'a> {
        let lanes = &transformed.lanes()[point * self.vectors()..];
        Left::new(lanes, self.tiles(), self.shape.channels, POINTS * self.vectors())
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
        let (channels, vectors) = (self.shape.channels, self.vectors());
        transformed.reshape(self.tiles() * POINTS, channels);
        products.reshape(self.tiles() * POINTS, channels);
        dispatch!(level(), simd => transform_input(simd, self, window, transformed));
        for point in 0..POINTS {
            let lanes = &mut products.lanes_mut()[point * vectors..];
            multiply(
                self.at_point(transformed, point),
                Right::Rows(kernel.line(point, channels), vectors),
                Destination { lanes, vectors, stride: POINTS * vectors },
                Finish::STORE,
            );
        }
        dispatch!(level(), simd => transform_output(simd, self, products, finish, output));
    }

    /// Swaps the two channel axes and turns the kernel by half a circle, which makes the kernel of
    /// the input's gradient from the forward one, and the other way round.
    fn reverse(&self, from: &[f32], to: &mut [f32]) {
        let (channels, stride) = (self.shape.channels, self.vectors() * LANES);
        to.fill(0.0);
        for (from, to) in from.chunks_exact(channels * stride).zip(to.chunks_exact_mut(channels * stride).rev()) {
            for (input, row) in from.chunks_exact(stride).enumerate() {
                for (output, value) in row[..channels].iter().enumerate() {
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
        9 * self.shape.channels
    }

    fn init(&self) -> Init {
        Init::Glorot { fans: 2 * self.weight_rows() }
    }

    fn plain(&self, input: &Tensor, weights: &Tensor) -> candle_core::Result<Tensor> {
        plain_product(&Tensor::cat(&plain_neighbours(input, 1)?, 3)?, weights)
    }

    fn prepare(&self, weights: &Matrix, forward: &mut Matrix) {
        forward.reshape(POINTS * self.shape.channels, self.shape.channels);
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
        let (channels, vectors, length) = (self.shape.channels, self.vectors(), self.window_length());
        let Some(results) = gradients.input else { return };
        sums.zero(POINTS * channels, channels);
        let windows = pass.input.lanes().chunks_exact(length).zip(gradients.output.lanes().chunks_exact(length));
        for ((input, gradient), result) in windows.zip(results.lanes_mut().chunks_exact_mut(length)) {
            self.convolve(gradient, &pass.weights.reverse, [transformed, products], Finish::STORE, result);
            dispatch!(level(), simd => transform_output_adjoint(simd, self, input, products));
            for point in 0..POINTS {
                multiply(
                    self.at_point(transformed, point).transposed(),
                    Right::Rows(&products.lanes()[point * vectors..], POINTS * vectors),
                    Destination { lanes: sums.line_mut(point, channels), vectors, stride: vectors },
                    Finish::ADD,
                );
            }
        }
        products.reshape(self.weight_rows(), channels);
        dispatch!(level(), simd => transform_kernel_adjoint(simd, sums.lanes(), products.lanes_mut()));
        self.reverse(products.floats_mut(), bytemuck::cast_slice_mut(gradients.weights));
    }
}

/// The lines of a window. An index past either end of a line is zero padding.
#[inline(always)]
fn lines(window: &[Lanes]) -> [&[Lanes]; Conv3x3::LINES] {
    let length = window.len() / Conv3x3::LINES;
    std::array::from_fn(|line| &window[line * length..][..length])
}

/// Applies a transform to each tile of a window, reading from `$before` positions in front of it.
macro_rules! transform_tiles {
    ($name:ident, $transform:ident, $before:literal) => {
        #[simd]
        fn $name<S: Simd>(simd: S, op: &Conv3x3, window: &[Lanes], transformed: &mut Matrix) {
            let (lines, vectors) = (lines(window), op.vectors());
            for (tile, points) in transformed.lanes_mut().chunks_exact_mut(POINTS * vectors).enumerate() {
                for vector in 0..vectors {
                    let first = (tile * TILE * vectors + vector).wrapping_sub($before * vectors);
                    $transform.apply(
                        simd,
                        #[inline(always)]
                        |time, frequency| match lines[time].get(first.wrapping_add(frequency * vectors)) {
                            Some(value) => value.load(simd),
                            None => splat(simd, 0.0),
                        },
                        #[inline(always)]
                        |time, frequency, value| points[point(time, frequency) * vectors + vector].store(value),
                    );
                }
            }
        }
    };
}
transform_tiles!(transform_input, INPUT, 1);
transform_tiles!(transform_output_adjoint, OUTPUT_ADJOINT, 0);

#[simd]
fn transform_output<S: Simd>(simd: S, op: &Conv3x3, products: &Matrix, finish: Finish, window: &mut [Lanes]) {
    let (vectors, line) = (op.vectors(), op.shape.width * op.vectors());
    for (tile, points) in products.lanes().chunks_exact(POINTS * vectors).enumerate() {
        for vector in 0..vectors {
            let bias = finish.bias(simd, vector);
            OUTPUT.apply(
                simd,
                #[inline(always)]
                |time, frequency| points[point(time, frequency) * vectors + vector].load(simd),
                #[inline(always)]
                |time, frequency, value| {
                    let index = (tile * TILE + frequency) * vectors + vector;
                    if index < line {
                        finish.store(value + bias, &mut window[time * line + index]);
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

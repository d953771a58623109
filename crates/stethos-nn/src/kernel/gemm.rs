//! The matrix product.
//!
//! A general library packs both operands on every call and cannot fuse a bias or an activation.
//! With 8 to 128 channels that costs as much as the product, so here the left operand is read where
//! it lies and weights are packed once.

#![allow(unsafe_code)]

use bytemuck::cast_slice;
use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{Activation, Finish, LANES, Lanes, level, splat};

/// The most vectors of a row that one tile holds.
const PANEL: usize = 4;
/// Keeps a panel of the right operand within the first-level cache.
const DEPTH_BLOCK: usize = 128;
/// Keeps a block of the left operand within the second-level cache; a multiple of every tile height.
const ROW_BLOCK: usize = 96;

/// The left operand, `rows` by `depth`. Strides count floats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Left<'a> {
    values: &'a [f32],
    rows: usize,
    depth: usize,
    row_stride: usize,
    depth_stride: usize,
}

impl<'a> Left<'a> {
    /// Rows that start `stride` vectors apart.
    pub(crate) fn new(lanes: &'a [Lanes], rows: usize, depth: usize, stride: usize) -> Self {
        Self { values: cast_slice(lanes), rows, depth, row_stride: stride * LANES, depth_stride: 1 }
    }

    pub(crate) fn transposed(self) -> Self {
        Self {
            rows: self.depth,
            depth: self.rows,
            row_stride: self.depth_stride,
            depth_stride: self.row_stride,
            ..self
        }
    }
}

/// The right operand.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Right<'a> {
    /// As [`pack`] leaves it.
    Packed(&'a [Lanes]),
    /// Rows that start so many vectors apart.
    Rows(&'a [Lanes], usize),
}

/// Where the product goes: rows of `vectors` vectors that start `stride` vectors apart.
#[derive(Debug)]
pub(crate) struct Destination<'a> {
    pub(crate) lanes: &'a mut [Lanes],
    pub(crate) vectors: usize,
    pub(crate) stride: usize,
}

/// Cuts a row into panels of nearly equal width, as (first vector, width).
fn panels(vectors: usize) -> impl Iterator<Item = (usize, usize)> {
    let width = vectors.div_ceil(vectors.div_ceil(PANEL).max(1)).max(1);
    (0..vectors).step_by(width).map(move |first| (first, width.min(vectors - first)))
}

/// Lays out a right operand panel by panel. `source` gets a row and the index of a vector in it.
#[inline(always)]
pub(crate) fn pack(packed: &mut [Lanes], depth: usize, vectors: usize, source: impl Fn(usize, usize) -> Lanes) {
    for (first, width) in panels(vectors) {
        let panel = &mut packed[first * depth..(first + width) * depth];
        for (row, slots) in panel.chunks_exact_mut(width).enumerate() {
            for (offset, slot) in slots.iter_mut().enumerate() {
                *slot = source(row, first + offset);
            }
        }
    }
}

/// `destination = finish(left · right)`. A row's bits do not depend on how many rows there are.
pub(crate) fn multiply(left: Left, right: Right, destination: Destination, finish: Finish) {
    let depth_block = left.depth.div_ceil(left.depth.div_ceil(DEPTH_BLOCK).max(1)).max(1);
    let level = level();
    for row in (0..left.rows).step_by(ROW_BLOCK) {
        for start in (0..left.depth).step_by(depth_block) {
            let depth = depth_block.min(left.depth - start);
            let block = Left {
                values: &left.values[row * left.row_stride + start * left.depth_stride..],
                rows: ROW_BLOCK.min(left.rows - row),
                depth,
                ..left
            };
            let is_last = start + depth == left.depth;
            for (first, width) in panels(destination.vectors) {
                let (right, right_stride) = match right {
                    Right::Packed(lanes) => (&lanes[first * left.depth + start * width..], width),
                    Right::Rows(lanes, stride) => (&lanes[start * stride + first..], stride),
                };
                let mut panel = Panel {
                    left: block,
                    right,
                    right_stride,
                    output: &mut destination.lanes[row * destination.stride + first..],
                    output_stride: destination.stride,
                    finish: Finish {
                        bias: finish.bias.filter(|_| start == 0).map(|bias| &bias[first..]),
                        accumulate: finish.accumulate || start > 0,
                        activation: if is_last { finish.activation } else { Activation::NONE },
                    },
                };
                dispatch!(level, simd => multiply_panel(simd, &mut panel, width));
            }
        }
    }
}

struct Panel<'a> {
    left: Left<'a>,
    right: &'a [Lanes],
    right_stride: usize,
    output: &'a mut [Lanes],
    output_stride: usize,
    finish: Finish<'a>,
}

/// Picks the tile that fills the registers of the instruction set.
#[inline(always)]
fn multiply_panel<S: Simd>(simd: S, panel: &mut Panel, width: usize) {
    if S::f32s::LEN < LANES {
        for vector in 0..width {
            tiles::<S, 6, 1>(simd, panel, vector);
        }
        return;
    }
    match width {
        1 => tiles::<S, 8, 1>(simd, panel, 0),
        2 => tiles::<S, 8, 2>(simd, panel, 0),
        3 => tiles::<S, 8, 3>(simd, panel, 0),
        _ => tiles::<S, 6, PANEL>(simd, panel, 0),
    }
}

#[simd]
fn tiles<S: Simd, const HEIGHT: usize, const WIDTH: usize>(simd: S, panel: &mut Panel, vector: usize) {
    let rows = panel.left.rows;
    let mut row = 0;
    while row + HEIGHT <= rows {
        tile::<S, HEIGHT, WIDTH>(simd, panel, row, vector);
        row += HEIGHT;
    }
    while row + 2 <= rows {
        tile::<S, 2, WIDTH>(simd, panel, row, vector);
        row += 2;
    }
    if row < rows {
        tile::<S, 1, WIDTH>(simd, panel, row, vector);
    }
}

#[inline(always)]
fn tile<S: Simd, const HEIGHT: usize, const WIDTH: usize>(simd: S, panel: &mut Panel, row: usize, vector: usize) {
    let Left { values, depth, row_stride, depth_stride, .. } = panel.left;
    let (right_stride, output_stride, finish) = (panel.right_stride, panel.output_stride, panel.finish);
    let left = &values[row * row_stride..][..=(HEIGHT - 1) * row_stride + (depth - 1) * depth_stride];
    let right = &panel.right[vector..][..(depth - 1) * right_stride + WIDTH];
    let output = &mut panel.output[row * output_stride + vector..][..(HEIGHT - 1) * output_stride + WIDTH];

    let mut factors = [splat(simd, 0.0); WIDTH];
    for (j, factor) in factors.iter_mut().enumerate() {
        *factor = finish.bias(simd, vector + j);
    }
    let mut sums = [factors; HEIGHT];
    // Bounds checks in these loops would take as many instructions as the arithmetic.
    for k in 0..depth {
        for (j, factor) in factors.iter_mut().enumerate() {
            // SAFETY: k < depth and j < WIDTH, and `right` was cut to hold the largest such index.
            *factor = unsafe { right.get_unchecked(k * right_stride + j) }.load(simd);
        }
        for (i, sums) in sums.iter_mut().enumerate() {
            // SAFETY: i < HEIGHT and k < depth, and `left` was cut to hold the largest such index.
            let value = splat(simd, *unsafe { left.get_unchecked(i * row_stride + k * depth_stride) });
            for (sum, factor) in sums.iter_mut().zip(factors) {
                *sum = factor.mul_add(value, *sum);
            }
        }
    }
    for (i, sums) in sums.iter().enumerate() {
        for (j, sum) in sums.iter().enumerate() {
            // SAFETY: i < HEIGHT and j < WIDTH, and `output` was cut to hold the largest such index.
            finish.store(*sum, unsafe { output.get_unchecked_mut(i * output_stride + j) });
        }
    }
}

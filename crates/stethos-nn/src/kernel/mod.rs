//! Single-threaded arithmetic, written once over 16 lanes and compiled for each instruction set.

mod columns;
mod finish;
mod gemm;
mod matrix;
mod simd;

pub(crate) use columns::column_sums;
pub(crate) use finish::{Activation, Finish};
pub(crate) use gemm::{Destination, Left, Right, multiply, pack};
pub(crate) use matrix::Matrix;
#[cfg(test)]
pub(crate) use simd::at_each_level;
pub(crate) use simd::{LANES, Lanes, Vector, level, splat};

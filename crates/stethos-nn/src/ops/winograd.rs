//! The transforms of Winograd's convolution, F(5, 3) along time by F(4, 3) along frequency.
//!
//! A tile of 5 × 4 outputs then takes 42 products for each pair of channels, in place of 180. The
//! matrices follow from the Toom-Cook construction on a few small points and infinity.

use fearless_simd::prelude::*;

use crate::kernel::{Vector, splat};

type Table<const ROWS: usize, const COLUMNS: usize> = [[f32; COLUMNS]; ROWS];

const TIME_POINTS: [f32; 6] = [0.0, 1.0, -1.0, 2.0, -2.0, 0.5];
const FREQUENCY_POINTS: [f32; 5] = [0.0, 1.0, -1.0, 2.0, -2.0];

/// A linear map of a tile: one matrix along time and one along frequency.
pub(super) struct Transform<const T: usize, const F: usize, const TO_T: usize, const TO_F: usize> {
    time: Table<TO_T, T>,
    frequency: Table<TO_F, F>,
}

/// The first and last of the seven input lines are zero padding, so their columns are left out.
pub(super) const INPUT: Transform<5, 6, 7, 6> =
    Transform { time: polynomials(&TIME_POINTS, 1), frequency: polynomials(&FREQUENCY_POINTS, 0) };
pub(super) const KERNEL: Transform<3, 3, 7, 6> =
    Transform { time: powers(&TIME_POINTS, true), frequency: powers(&FREQUENCY_POINTS, true) };
pub(super) const KERNEL_ADJOINT: Transform<7, 6, 3, 3> = KERNEL.adjoint();
pub(super) const OUTPUT_ADJOINT: Transform<5, 4, 7, 6> =
    Transform { time: powers(&TIME_POINTS, false), frequency: powers(&FREQUENCY_POINTS, false) };
pub(super) const OUTPUT: Transform<7, 6, 5, 4> = OUTPUT_ADJOINT.adjoint();

/// Repeats the body for each index below a constant of at most seven. The optimiser drops the
/// zeros of a table only where its loops are sure to be unrolled, and `for` is not allowed in a
/// `const fn`.
macro_rules! each {
    ($index:ident < $count:expr, $body:block) => {
        each!($index < $count, $body, 0 1 2 3 4 5 6)
    };
    ($index:ident < $count:expr, $body:block, $($value:literal)*) => {
        $(if $value < $count {
            // Hides the value from the lint on constant indices, which ignores the test above.
            let $index: usize = std::convert::identity($value);
            $body
        })*
    };
}

/// Row j holds the powers of point j, on request divided by its distances to the other points.
const fn powers<const N: usize, const C: usize>(points: &[f32], divided: bool) -> Table<N, C> {
    let mut table = [[0.0; C]; N];
    each!(row < points.len(), {
        table[row][0] = 1.0;
        each!(other < points.len(), {
            if divided && other != row {
                table[row][0] /= points[row] - points[other];
            }
        });
        each!(power < C - 1, { table[row][power + 1] = table[row][power] * points[row] });
    });
    table[N - 1][C - 1] = 1.0;
    table
}

/// Row j holds the coefficients, from degree `first` on, of the polynomial whose roots are all the
/// points but point j.
const fn polynomials<const N: usize, const C: usize>(points: &[f32], first: usize) -> Table<N, C> {
    let mut table = [[0.0; C]; N];
    each!(row < N, {
        let mut coefficients = [0.0; N];
        coefficients[0] = 1.0;
        each!(root < points.len(), {
            if root != row {
                let lower = coefficients;
                each!(degree < N, { coefficients[degree] *= -points[root] });
                each!(degree < N - 1, { coefficients[degree + 1] += lower[degree] });
            }
        });
        each!(column < C, { table[row][column] = coefficients[first + column] });
    });
    table
}

const fn transpose<const R: usize, const C: usize>(table: &Table<R, C>) -> Table<C, R> {
    let mut transposed = [[0.0; R]; C];
    each!(row < R, {
        each!(column < C, { transposed[column][row] = table[row][column] });
    });
    transposed
}

impl<const T: usize, const F: usize, const TO_T: usize, const TO_F: usize> Transform<T, F, TO_T, TO_F> {
    const fn adjoint(&self) -> Transform<TO_T, TO_F, T, F> {
        Transform { time: transpose(&self.time), frequency: transpose(&self.frequency) }
    }

    /// Transforms the tile that `read` gives and hands each result to `write`, by time and frequency.
    #[inline(always)]
    pub(super) fn apply<S: Simd>(
        &self,
        simd: S,
        read: impl Fn(usize, usize) -> Vector<S>,
        mut write: impl FnMut(usize, usize, Vector<S>),
    ) {
        let zero = splat(simd, 0.0);
        let mut half = [[zero; F]; TO_T];
        each!(frequency < F, {
            let mut column = [zero; T];
            each!(time < T, { column[time] = read(time, frequency) });
            each!(time < TO_T, { half[time][frequency] = dot(&self.time[time], &column) });
        });
        each!(time < TO_T, {
            each!(frequency < TO_F, { write(time, frequency, dot(&self.frequency[frequency], &half[time])) });
        });
    }
}

#[inline(always)]
fn dot<S: Simd, const N: usize>(coefficients: &[f32; N], values: &[Vector<S>; N]) -> Vector<S> {
    // Adding to minus zero changes nothing, so the optimiser drops that step.
    let mut sum = splat(values[0].simd, -0.0);
    for (&coefficient, &value) in coefficients.iter().zip(values) {
        if coefficient == 1.0 {
            sum += value;
        }
    }
    for (&coefficient, &value) in coefficients.iter().zip(values) {
        if coefficient == -1.0 {
            sum -= value;
        } else if coefficient != 0.0 && coefficient != 1.0 {
            sum = value.mul_add(coefficient, sum);
        }
    }
    sum
}

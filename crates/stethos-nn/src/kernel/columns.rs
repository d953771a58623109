use fearless_simd::prelude::*;

use super::{Matrix, Vector, splat};

/// Rows summed in registers before the total is touched, which also limits rounding drift.
const BLOCK: usize = 16;

/// Sums two terms down the columns of a matrix of `rows` rows, adding to the two rows of `totals`.
///
/// `terms` gets the index of a vector in that matrix, and its index within its row.
#[inline(always)]
pub(crate) fn column_sums<S: Simd>(
    simd: S,
    rows: usize,
    totals: &mut Matrix,
    mut terms: impl FnMut(usize, usize) -> [Vector<S>; 2],
) {
    let stride = totals.stride();
    let (firsts, seconds) = totals.span_mut(0..2).split_at_mut(stride);
    for start in (0..rows).step_by(BLOCK) {
        for vector in 0..stride {
            let mut sums = [splat(simd, 0.0); 2];
            for row in start..rows.min(start + BLOCK) {
                let [first, second] = terms(row * stride + vector, vector);
                sums = [sums[0] + first, sums[1] + second];
            }
            firsts[vector].add(sums[0]);
            seconds[vector].add(sums[1]);
        }
    }
}

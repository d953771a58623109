//! Arithmetic on rows of levels, in forms that vectorise.

use std::ops::Range;

pub(super) fn rows(values: &[f32], width: usize, rows: Range<usize>) -> &[f32] {
    &values[rows.start * width..rows.end * width]
}

pub(super) fn refill(values: &mut Vec<f32>, length: usize, value: f32) {
    values.clear();
    values.resize(length, value);
}

#[inline(always)]
pub(super) fn band_means(cells: &[f32], bands: usize, means: &mut Vec<f32>) {
    refill(means, bands, 0.0);
    for frame in cells.chunks_exact(bands) {
        means.iter_mut().zip(frame).for_each(|(sum, level)| *sum += level);
    }
    means.iter_mut().for_each(|sum| *sum /= (cells.len() / bands) as f32);
}

/// Unlike `f32::max`, this is one vector instruction. No value here is NaN.
#[inline(always)]
pub(super) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Eight sums side by side, which the compiler may not arrange by itself.
#[inline(always)]
pub(super) fn sum(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let ((chunks, rest), mut sums) = (values.as_chunks::<8>(), [0.0; 8]);
    for chunk in chunks {
        sums.iter_mut().zip(chunk).for_each(|(sum, &value)| *sum += term(value));
    }
    sums.into_iter().chain(rest.iter().map(|&value| term(value))).sum()
}

pub(super) fn mean(values: Option<&[f32]>) -> f32 {
    values.map_or(0.0, |values| sum(values, |value| value) / values.len().max(1) as f32)
}

pub(super) fn position_of_largest(values: impl IntoIterator<Item = f32>) -> usize {
    values.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(position, _)| position)
}

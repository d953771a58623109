use linfa_linalg::cholesky::Cholesky;
use ndarray::{Array1, Array2, ArrayView2};

use crate::error::{Error, Result, check_values};

/// The least variance in any direction, as a share of the mean variance of the columns.
pub(crate) const VARIANCE_FLOOR: f64 = 1e-6;
/// Stands in for the mean variance of identical rows.
const VARIANCE_OF_IDENTICAL_ROWS: f64 = 1e-6;

/// Views row-major values as at least one row of finite numbers.
pub(crate) fn checked_rows<'a, T: Copy + Into<f64>>(
    what: &'static str,
    values: &'a [T],
    dimension: usize,
) -> Result<ArrayView2<'a, T>> {
    check_values(what, values)?;
    let ragged = Error::Ragged { what, values: values.len(), dimension };
    if !values.len().is_multiple_of(dimension) {
        return Err(ragged);
    }
    ArrayView2::from_shape((values.len() / dimension, dimension), values).map_err(|_| ragged)
}

/// Where rows lie and how far they scatter.
pub(crate) struct Spread {
    pub(crate) mean: Array1<f64>,
    /// The population variance, averaged over the columns. Above 0.
    pub(crate) variance: f64,
}

impl Spread {
    pub(crate) fn of(rows: ArrayView2<'_, f32>) -> Self {
        let mut mean = Array1::<f64>::zeros(rows.ncols());
        for row in rows.rows() {
            mean.zip_mut_with(&row, |sum, &value| *sum += f64::from(value));
        }
        mean /= rows.nrows() as f64;
        let mut squares = 0.0;
        for row in rows.rows() {
            let offsets = row.iter().zip(&mean).map(|(&value, mean)| f64::from(value) - mean);
            squares += sum_of_squares(offsets);
        }
        let variance = if squares > 0.0 { squares / rows.len() as f64 } else { VARIANCE_OF_IDENTICAL_ROWS };
        Self { mean, variance }
    }
}

pub(crate) fn sum_of_squares(values: impl IntoIterator<Item = f64>) -> f64 {
    values.into_iter().map(|value| value * value).sum()
}

pub(crate) fn add_to_diagonal(matrix: &mut Array2<f64>, amount: f64) {
    matrix.diag_mut().mapv_inplace(|value| value + amount);
}

/// The lower triangular W with WᵀW = covariance⁻¹, so that ‖Wx‖² is the squared Mahalanobis distance.
pub(crate) fn whitener(covariance: ArrayView2<'_, f64>) -> Result<Array2<f64>> {
    covariance
        .cholesky()
        .ok()
        .and_then(|factor| invert_lower(&factor))
        .filter(|whitener| whitener.iter().all(|value| value.is_finite()))
        .ok_or(Error::NotPositiveDefinite)
}

/// Row by row. linfa's solver walks down columns and over the zeros, and took most of the time of a small fit.
fn invert_lower(factor: &Array2<f64>) -> Option<Array2<f64>> {
    let size = factor.nrows();
    let mut inverse = vec![0.0; size * size];
    for (index, weights) in factor.rows().into_iter().enumerate() {
        let (above, rest) = inverse.split_at_mut(index * size);
        rest[index] = 1.0;
        for (column, (earlier, weight)) in above.chunks_exact(size).zip(weights).enumerate() {
            rest.iter_mut().zip(&earlier[..=column]).for_each(|(value, earlier)| *value -= weight * earlier);
        }
        rest[..=index].iter_mut().for_each(|value| *value /= weights[index]);
    }
    Array2::from_shape_vec((size, size), inverse).ok()
}

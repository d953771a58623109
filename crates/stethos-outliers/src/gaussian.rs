use ndarray::{Array1, Array2, aview1};

use crate::error::{Result, check_length, check_values, positive};
use crate::matrix::{Spread, VARIANCE_FLOOR, add_to_diagonal, checked_rows, sum_of_squares, whitener};

/// One Gaussian with a Ledoit-Wolf covariance, which needs no tuning and works with fewer rows than columns.
///
/// With n rows of dimension D it stores `min(n, D) × D` numbers, and a distance takes as many multiplications.
#[derive(Debug, Clone, PartialEq)]
pub struct Gaussian {
    mean: Vec<f64>,
    projection: Vec<f64>,
    ridge: Option<f64>,
}

impl Gaussian {
    /// Fits row-major `rows` of `dimension` values each.
    pub fn fit(rows: &[f32], dimension: usize) -> Result<Self> {
        let rows = checked_rows("rows", rows, dimension)?;
        let Spread { mean, variance } = Spread::of(rows);
        let centred = rows.mapv(f64::from) - &mean;
        let count = rows.nrows() as f64;

        // ZZᵀ and ZᵀZ have the same non-zero eigenvalues, so the smaller one serves.
        let is_wide = rows.nrows() < dimension;
        let mut scatter = if is_wide { centred.dot(&centred.t()) } else { centred.t().dot(&centred) };
        let shrinkage = shrinkage(&centred, &scatter, variance);
        let (weight, ridge) = ((1.0 - shrinkage) / count, shrinkage * variance);
        scatter *= weight;
        add_to_diagonal(&mut scatter, ridge);

        let mut projection = whitener(scatter.view())?;
        if is_wide {
            // Woodbury: (rI + wZᵀZ)⁻¹ = (I − wZᵀ(rI + wZZᵀ)⁻¹Z)/r.
            projection = projection.dot(&centred) * weight.sqrt();
        }
        Ok(Self {
            mean: mean.to_vec(),
            projection: projection.iter().copied().collect(),
            ridge: is_wide.then_some(ridge),
        })
    }

    /// Rebuilds a Gaussian from its [`mean`](Self::mean), [`projection`](Self::projection) and [`ridge`](Self::ridge).
    pub fn from_parts(mean: &[f64], projection: &[f64], ridge: Option<f64>) -> Result<Self> {
        check_values("means", mean)?;
        let directions = checked_rows("projection rows", projection, mean.len())?.nrows();
        if let Some(ridge) = ridge {
            positive("ridge", ridge)?;
        } else {
            check_length("projection's columns", directions, mean.len())?;
        }
        Ok(Self { mean: mean.to_vec(), projection: projection.to_vec(), ridge })
    }

    /// The squared Mahalanobis distance of a row from the mean.
    ///
    /// NaN if the row holds NaN or its length is not [`dimension`](Self::dimension).
    pub fn distance(&self, row: &[f32]) -> f64 {
        if row.len() != self.dimension() {
            return f64::NAN;
        }
        let offset: Array1<f64> = row.iter().zip(&self.mean).map(|(&value, mean)| f64::from(value) - mean).collect();
        let directions = self.projection.chunks_exact(row.len());
        let projected = sum_of_squares(directions.map(|direction| aview1(direction).dot(&offset)));
        match self.ridge {
            Some(ridge) => (offset.dot(&offset) - projected) / ridge,
            None => projected,
        }
    }

    /// The length of a row.
    pub fn dimension(&self) -> usize {
        self.mean.len()
    }

    /// The mean row μ.
    pub fn mean(&self) -> &[f64] {
        &self.mean
    }

    /// A row-major matrix P of [`dimension`](Self::dimension) columns. With no ridge the distance is `‖P(x − μ)‖²`.
    pub fn projection(&self) -> &[f64] {
        &self.projection
    }

    /// The variance r outside the span of the training rows, if there were fewer rows than columns.
    /// The distance is then `(‖x − μ‖² − ‖P(x − μ)‖²)/r`.
    pub fn ridge(&self) -> Option<f64> {
        self.ridge
    }
}

/// Ledoit and Wolf's weight of `variance × I` against the sample covariance S.
/// The floor matters for two rows, where their estimate is 0 though S is singular.
pub(crate) fn shrinkage(centred: &Array2<f64>, scatter: &Array2<f64>, variance: f64) -> f64 {
    let (count, dimension) = (centred.nrows() as f64, centred.ncols() as f64);
    let squared_norm = sum_of_squares(scatter.iter().map(|value| value / count));
    let fourth_moment = sum_of_squares(centred.rows().into_iter().map(|row| row.dot(&row))) / count;
    let distance_to_target = squared_norm - dimension * variance * variance;
    let sampling_error = (fourth_moment - squared_norm) / count;
    if distance_to_target > 0.0 { (sampling_error / distance_to_target).clamp(VARIANCE_FLOOR, 1.0) } else { 1.0 }
}

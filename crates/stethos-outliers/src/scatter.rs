use ndarray::{Array1, Array2, Axis};

use crate::Gaussian;
use crate::error::{Result, check_length};
use crate::matrix::{VARIANCE_FLOOR, add_to_diagonal, checked_rows, whitener};

/// The sums behind a sample covariance, for more rows than fit in memory.
#[derive(Debug, Clone, PartialEq)]
pub struct Scatter {
    count: f64,
    sums: Array1<f64>,
    products: Array2<f64>,
}

impl Scatter {
    /// No rows yet, of `dimension` values each.
    pub fn new(dimension: usize) -> Self {
        Self { count: 0.0, sums: Array1::zeros(dimension), products: Array2::zeros((dimension, dimension)) }
    }

    /// Takes row-major rows.
    pub fn add(&mut self, rows: &[f32]) -> Result<()> {
        let rows = checked_rows("rows", rows, self.sums.len())?.mapv(f64::from);
        self.count += rows.nrows() as f64;
        self.sums += &rows.sum_axis(Axis(0));
        self.products += &rows.t().dot(&rows);
        Ok(())
    }

    /// The rows of all `parts`.
    pub fn pooled(parts: &[Self]) -> Result<Self> {
        let mut all = Self::new(parts.first().map_or(0, |part| part.sums.len()));
        for part in parts {
            check_length("a part's columns", part.sums.len(), all.sums.len())?;
            all.count += part.count;
            all.sums += &part.sums;
            all.products += &part.products;
        }
        Ok(all)
    }

    /// The Gaussian of mean zero with the rows' unbiased covariance, which is not shrunk. A floor of
    /// a millionth of the mean variance keeps it invertible.
    pub fn gaussian_about_zero(&self) -> Result<Gaussian> {
        let sums = self.sums.view().insert_axis(Axis(0));
        let mut covariance = (&self.products - sums.t().dot(&sums) / self.count) / (self.count - 1.0);
        let floor = VARIANCE_FLOOR * covariance.diag().mean().unwrap_or(0.0).max(VARIANCE_FLOOR);
        add_to_diagonal(&mut covariance, floor);
        let projection: Vec<f64> = whitener(covariance.view())?.iter().copied().collect();
        Gaussian::from_parts(&vec![0.0; self.sums.len()], &projection, None)
    }
}

#[cfg(test)]
mod tests {
    use super::Scatter;

    #[test]
    fn distances_match_numpy() {
        let part = |rows: &[f32]| {
            let mut scatter = Scatter::new(2);
            scatter.add(rows).unwrap();
            scatter
        };
        let all = Scatter::pooled(&[part(&[1.0, 2.0, 3.0, 1.0]), part(&[4.0, 7.0, 0.0, -1.0, 2.0, 2.0])]).unwrap();
        // x @ inv(cov(rows.T)) @ x for x = (1, -2).
        approx::assert_relative_eq!(
            all.gaussian_about_zero().unwrap().distance(&[1.0, -2.0]),
            4.38374,
            max_relative = 1e-4
        );
    }
}

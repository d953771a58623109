//! The expectation step, which is also how rows are scored.

use std::f64::consts::TAU;

use ndarray::{Array1, Array2, Axis};

use super::Component;
use crate::error::Result;
use crate::matrix::whitener;

/// Rows handled at once: few enough that their whitened forms stay in cache.
pub(super) const BLOCK_ROWS: usize = 96;
/// A component this far, in log density, under a row's likeliest one is lost in the rounding of their sum.
const NEGLIGIBLE_LOG_RATIO: f64 = -37.0;

/// A mixture's components, laid out so that one matrix product whitens a block of rows for all of them.
#[derive(Debug, Clone)]
pub(super) struct Density {
    /// Each component's whitener, one under the other.
    whiteners: Array2<f64>,
    /// Components × dimension.
    whitened_means: Array2<f64>,
    /// The log of each component's weighted density at its own mean.
    log_peaks: Vec<f64>,
}

pub(super) struct Posterior {
    pub(super) log_likelihoods: Vec<f64>,
    /// Components × rows; each column sums to 1.
    pub(super) responsibilities: Array2<f64>,
}

impl Density {
    pub(super) fn new(components: &[Component], dimension: usize) -> Result<Self> {
        let mut whiteners = Array2::zeros((components.len() * dimension, dimension));
        let mut whitened_means = Array2::zeros((components.len(), dimension));
        let mut log_peaks = Vec::new();
        for (index, component) in components.iter().enumerate() {
            let whitener = whitener(component.covariance.view())?;
            let log_determinant = whitener.diag().mapv(f64::ln).sum();
            log_peaks.push(component.weight.ln() + log_determinant - 0.5 * dimension as f64 * TAU.ln());
            whitened_means.row_mut(index).assign(&whitener.dot(&component.mean));
            whiteners.slice_axis_mut(Axis(0), (index * dimension..(index + 1) * dimension).into()).assign(&whitener);
        }
        Ok(Self { whiteners, whitened_means, log_peaks })
    }

    pub(super) fn dimension(&self) -> usize {
        self.whiteners.ncols()
    }

    pub(super) fn posterior(&self, block: &Array2<f64>) -> Posterior {
        let mut responsibilities = self.weighted_log_densities(block);
        let log_likelihoods = responsibilities.columns_mut().into_iter().map(|mut column| {
            let largest = column.fold(f64::NEG_INFINITY, |largest, &value| largest.max(value));
            column.mapv_inplace(|value| match value - largest {
                ..NEGLIGIBLE_LOG_RATIO => 0.0,
                log_ratio => log_ratio.exp(),
            });
            let total = column.sum();
            column /= total;
            largest + total.ln()
        });
        Posterior { log_likelihoods: log_likelihoods.collect(), responsibilities }
    }

    /// Components × rows. The rows lie along the inner axis, so that summing squares vectorises.
    fn weighted_log_densities(&self, block: &Array2<f64>) -> Array2<f64> {
        let whitened = self.whiteners.dot(&block.t());
        let mut densities = Array2::zeros((self.log_peaks.len(), block.nrows()));
        for (index, coordinates) in whitened.axis_chunks_iter(Axis(0), self.dimension()).enumerate() {
            let mut distances = Array1::<f64>::zeros(block.nrows());
            for (coordinate, mean) in coordinates.outer_iter().zip(self.whitened_means.row(index)) {
                distances.zip_mut_with(&coordinate, |sum, value| *sum += (value - mean) * (value - mean));
            }
            densities.row_mut(index).assign(&(self.log_peaks[index] - 0.5 * distances));
        }
        densities
    }
}

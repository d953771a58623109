//! One round of expectation-maximisation over all rows, in parallel.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip};
use rayon::prelude::*;

use super::density::BLOCK_ROWS;
use super::{Component, Mixture};
use crate::matrix::add_to_diagonal;

/// Rows that one task sums. Fixed, so that the order of additions does not depend on the threads.
const TASK_ROWS: usize = 16 * BLOCK_ROWS;
/// A component that accounts for less than this many rows has no mean to speak of, and is dropped.
const LEAST_MASS: f64 = 1e-6;

pub(super) struct Round {
    pub(super) components: Vec<Component>,
    /// Under the mixture that the round started from.
    pub(super) mean_log_likelihood: f64,
}

pub(super) fn round(mixture: &Mixture, rows: ArrayView2<'_, f32>, ridge: f64) -> Round {
    let tasks: Vec<_> = rows.axis_chunks_iter(Axis(0), TASK_ROWS).collect();
    let partial_sums: Vec<_> = tasks.into_par_iter().map(|rows| Sums::over(mixture, rows)).collect();
    let total = partial_sums.iter().fold(Sums::zero(mixture), Sums::add);
    let count = rows.nrows() as f64;
    let components = (total.moments.into_iter().zip(&mixture.components))
        .filter(|(moments, _)| moments.mass >= LEAST_MASS)
        .map(|(moments, old)| moments.into_component(&old.mean, count, ridge));
    Round { components: components.collect(), mean_log_likelihood: total.log_likelihood / count }
}

struct Sums {
    log_likelihood: f64,
    moments: Vec<Moments>,
}

impl Sums {
    fn zero(mixture: &Mixture) -> Self {
        let dimension = mixture.dimension();
        let zero =
            Moments { mass: 0.0, first: Array1::zeros(dimension), second: Array2::zeros((dimension, dimension)) };
        Self { log_likelihood: 0.0, moments: vec![zero; mixture.components.len()] }
    }

    fn over(mixture: &Mixture, rows: ArrayView2<'_, f32>) -> Self {
        let mut sums = Self::zero(mixture);
        let mut scratch = Array2::zeros((BLOCK_ROWS, rows.ncols()));
        for block in rows.axis_chunks_iter(Axis(0), BLOCK_ROWS) {
            let block = block.mapv(f64::from);
            let posterior = mixture.density.posterior(&block);
            sums.log_likelihood += posterior.log_likelihoods.iter().sum::<f64>();
            for (index, moments) in sums.moments.iter_mut().enumerate() {
                let shares = posterior.responsibilities.row(index);
                moments.include(&block, shares, &mixture.components[index].mean, &mut scratch);
            }
        }
        sums
    }

    fn add(mut self, other: &Self) -> Self {
        self.log_likelihood += other.log_likelihood;
        for (sum, part) in self.moments.iter_mut().zip(&other.moments) {
            sum.mass += part.mass;
            sum.first += &part.first;
            sum.second += &part.second;
        }
        self
    }
}

/// Weighted moments about a component's old mean, which is near enough to the new one
/// that a single pass loses nothing to cancellation.
#[derive(Clone)]
struct Moments {
    mass: f64,
    first: Array1<f64>,
    second: Array2<f64>,
}

impl Moments {
    fn include(
        &mut self,
        block: &Array2<f64>,
        shares: ArrayView1<'_, f64>,
        origin: &Array1<f64>,
        scratch: &mut Array2<f64>,
    ) {
        let mut members = 0;
        for (row, &share) in block.outer_iter().zip(shares).filter(|(_, share)| **share > 0.0) {
            let root = share.sqrt();
            Zip::from(scratch.row_mut(members)).and(&mut self.first).and(row).and(origin).for_each(
                |weighted, first, value, origin| {
                    *weighted = root * (value - origin);
                    *first += root * *weighted;
                },
            );
            self.mass += share;
            members += 1;
        }
        let weighted = scratch.slice_axis(Axis(0), (..members).into());
        general_mat_mul(1.0, &weighted.t(), &weighted, 1.0, &mut self.second);
    }

    fn into_component(self, origin: &Array1<f64>, row_count: f64, ridge: f64) -> Component {
        let shift = self.first / self.mass;
        let column = shift.view().insert_axis(Axis(1));
        let mut covariance = self.second / self.mass - column.dot(&column.t());
        add_to_diagonal(&mut covariance, ridge);
        Component { weight: self.mass / row_count, mean: origin + shift, covariance }
    }
}

//! The first fit, by linfa on a sample: its rounds run on one thread and are too slow for all rows.

use std::collections::HashSet;

use linfa::DatasetBase;
use linfa::traits::Fit;
use linfa_clustering::{GaussianMixtureModel, GmmError};
use ndarray::{Array2, ArrayView2, Axis};
use rand::SeedableRng;
use rand::seq::index;
use rand_chacha::ChaCha8Rng;

use super::{Component, MixtureSettings};
use crate::matrix::{Spread, VARIANCE_FLOOR};

const LEAST_SAMPLE_ROWS: usize = 2048;
/// Sample rows for each component and column, so that every covariance has full rank.
const OVERSAMPLING: usize = 4;
const MAX_ROUNDS: u64 = 20;
/// Loose, since a closer fit would only follow the sample's noise.
const TOLERANCE: f64 = 0.05;

/// Fits as many components as the sample supports, up to the number asked for.
pub(super) fn fit_sample(rows: ArrayView2<'_, f32>, spread: &Spread, settings: MixtureSettings) -> Vec<Component> {
    let sample = draw_sample(rows, settings);
    let most = settings.components.min(count_distinct(&sample));
    // linfa's tolerances are absolute, so it gets rows of unit variance.
    let deviation = spread.variance.sqrt();
    let sample = (sample.mapv(f64::from) - &spread.mean) / deviation;

    let Some(model) = (2..=most).rev().find_map(|components| fit_with_linfa(&sample, components).ok()) else {
        let covariance = Array2::eye(rows.ncols()) * spread.variance;
        return vec![Component { weight: 1.0, mean: spread.mean.clone(), covariance }];
    };
    (model.weights().iter().zip(model.means().outer_iter()))
        .zip(model.covariances().outer_iter())
        .map(|((&weight, mean), covariance)| Component {
            weight,
            mean: &mean * deviation + &spread.mean,
            covariance: &covariance * spread.variance,
        })
        .collect()
}

/// The sample comes in random order, so the seed also decides where linfa's k-means starts.
fn draw_sample(rows: ArrayView2<'_, f32>, settings: MixtureSettings) -> Array2<f32> {
    let wanted = settings.components.saturating_mul(OVERSAMPLING * rows.ncols());
    let size = wanted.max(LEAST_SAMPLE_ROWS).min(rows.nrows());
    let mut rng = ChaCha8Rng::seed_from_u64(settings.seed);
    rows.select(Axis(0), &index::sample(&mut rng, rows.nrows(), size).into_vec())
}

fn count_distinct(rows: &Array2<f32>) -> usize {
    rows.outer_iter().map(|row| row.mapv(f32::to_bits)).collect::<HashSet<_>>().len()
}

/// Repeatable on any pool: linfa's threads only assign rows to centres, and its sums are sequential.
fn fit_with_linfa(sample: &Array2<f64>, components: usize) -> Result<GaussianMixtureModel<f64>, GmmError> {
    let fit = |tolerance| {
        GaussianMixtureModel::params(components)
            .reg_covariance(VARIANCE_FLOOR)
            .max_n_iterations(MAX_ROUNDS)
            .tolerance(tolerance)
            .fit(&DatasetBase::from(sample.view()))
    };
    match fit(TOLERANCE) {
        // linfa discards a fit that has not converged; with no tolerance to meet it keeps its second round.
        Err(GmmError::NotConverged(_)) => fit(f64::INFINITY),
        outcome => outcome,
    }
}

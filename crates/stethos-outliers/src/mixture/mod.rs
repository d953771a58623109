mod density;
mod refine;
mod start;

use ndarray::{Array1, Array2, ArrayView2, Axis, aview1};
use rayon::prelude::*;

use crate::error::{Result, check_length, check_values, in_range, not_negative, positive};
use crate::matrix::{Spread, VARIANCE_FLOOR, checked_rows};
use density::{BLOCK_ROWS, Density};

/// How far stored weights may sum from 1, which leaves room for storing them as `f32`.
const WEIGHT_SLACK: f64 = 1e-5;

/// How to fit a [`Mixture`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct MixtureSettings {
    /// How many Gaussians to fit; rows that cannot support so many get fewer. Default 5.
    pub components: usize,
    /// Chooses the rows that the fit starts from. Default 0.
    pub seed: u64,
    /// The most rounds of expectation-maximisation over all rows. Default 100.
    pub max_rounds: usize,
    /// The fit stops once a round moves the mean log-likelihood by less than this,
    /// so 0 forces `max_rounds` rounds. Default 0.001.
    pub tolerance: f64,
}

impl Default for MixtureSettings {
    fn default() -> Self {
        Self { components: 5, seed: 0, max_rounds: 100, tolerance: 1e-3 }
    }
}

/// How a fit ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Convergence {
    /// The rounds run over all rows.
    pub rounds: usize,
    /// Whether the tolerance was met. The mixture is usable either way.
    pub converged: bool,
}

#[derive(Debug, Clone)]
struct Component {
    weight: f64,
    mean: Array1<f64>,
    covariance: Array2<f64>,
}

/// A Gaussian mixture with full covariances.
///
/// Fitting and scoring run on the current rayon pool and give the same bits at any thread count.
#[derive(Debug, Clone)]
pub struct Mixture {
    components: Vec<Component>,
    density: Density,
    convergence: Option<Convergence>,
}

impl Mixture {
    /// Fits row-major `rows` of `dimension` values each.
    ///
    /// linfa fits a seeded sample of the rows, and parallel rounds over all of them refine that fit.
    /// A millionth of the columns' mean variance is added to each covariance's diagonal.
    pub fn fit(rows: &[f32], dimension: usize, settings: MixtureSettings) -> Result<Self> {
        positive("number of components", settings.components as f64)?;
        not_negative("tolerance", settings.tolerance)?;
        let rows = checked_rows("rows", rows, dimension)?;
        let spread = Spread::of(rows);
        let ridge = VARIANCE_FLOOR * spread.variance;

        let mut mixture = Self::new(start::fit_sample(rows, &spread, settings), dimension)?;
        let mut progress = Convergence { rounds: 0, converged: false };
        let mut previous = f64::NEG_INFINITY;
        while progress.rounds < settings.max_rounds && !progress.converged {
            let round = refine::round(&mixture, rows, ridge);
            mixture = Self::new(round.components, dimension)?;
            progress.rounds += 1;
            progress.converged = (round.mean_log_likelihood - previous).abs() < settings.tolerance;
            previous = round.mean_log_likelihood;
        }
        mixture.convergence = Some(progress);
        Ok(mixture)
    }

    /// Rebuilds a mixture from its [`weights`](Self::weights), [`means`](Self::means) and
    /// [`covariances`](Self::covariances), of which only the lower triangles count.
    pub fn from_parts(weights: &[f64], means: &[f64], covariances: &[f64]) -> Result<Self> {
        check_values("weights", weights)?;
        let is_one = |sum: f64| (sum - 1.0).abs() < WEIGHT_SLACK;
        in_range("sum of the weights", weights.iter().sum(), "1", is_one)?;
        check_values("means", means)?;
        let dimension = means.len().div_ceil(weights.len());
        check_length("means", means.len(), weights.len() * dimension)?;
        check_length("covariances", covariances.len(), means.len().saturating_mul(dimension))?;
        let covariances = checked_rows("covariances", covariances, dimension)?;

        let components = (weights.iter().zip(means.chunks(dimension)))
            .zip(covariances.axis_chunks_iter(Axis(0), dimension))
            .map(|((&weight, mean), covariance)| {
                Ok(Component {
                    weight: positive("weight of a component", weight)?,
                    mean: aview1(mean).to_owned(),
                    covariance: covariance.to_owned(),
                })
            });
        Self::new(components.collect::<Result<_>>()?, dimension)
    }

    fn new(components: Vec<Component>, dimension: usize) -> Result<Self> {
        let density = Density::new(&components, dimension)?;
        Ok(Self { components, density, convergence: None })
    }

    /// `−ln p(row)` for each of the row-major `rows`. A row that holds NaN, or a last one that is cut short, gets NaN.
    pub fn negative_log_likelihoods(&self, rows: &[f32]) -> Vec<f64> {
        let dimension = self.dimension();
        let mut scores = vec![f64::NAN; rows.len().div_ceil(dimension)];
        let blocks = rows.par_chunks(BLOCK_ROWS * dimension);
        scores.par_chunks_mut(BLOCK_ROWS).zip(blocks).for_each(|(scores, block)| {
            if let Ok(block) = ArrayView2::from_shape((block.len() / dimension, dimension), block) {
                let posterior = self.density.posterior(&block.mapv(f64::from));
                for (score, log_likelihood) in scores.iter_mut().zip(posterior.log_likelihoods) {
                    *score = -log_likelihood;
                }
            }
        });
        scores
    }

    /// The length of a row.
    pub fn dimension(&self) -> usize {
        self.density.dimension()
    }

    /// How the fit ended; `None` for a mixture rebuilt from its parts.
    pub fn convergence(&self) -> Option<Convergence> {
        self.convergence
    }

    /// One weight for each component. They sum to 1.
    pub fn weights(&self) -> Vec<f64> {
        self.components.iter().map(|component| component.weight).collect()
    }

    /// The means, components × dimension.
    pub fn means(&self) -> Vec<f64> {
        self.components.iter().flat_map(|component| &component.mean).copied().collect()
    }

    /// The covariances, components × dimension × dimension.
    pub fn covariances(&self) -> Vec<f64> {
        self.components.iter().flat_map(|component| &component.covariance).copied().collect()
    }
}

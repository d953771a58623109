//! What can judge the activity detector's embeddings.

use stethos_models::autoencoder::{architecture, recipe_for};
use stethos_nn::Example;
use stethos_outliers::{Mixture, MixtureSettings};

use super::autoencoder::reconstruction_errors;
use super::trained::Trained;
use crate::{Event, Result, State, Training};

/// A model of healthy embeddings, for an [`ActivityEmbedding`](super::ActivityEmbedding).
/// Embeddings come as row-major rows of `dimension` values.
pub trait OutlierDetector: Send + Sync + 'static {
    /// What is learned.
    type Model: Send + Sync + 'static;

    /// The second half of the method's name.
    fn name(&self) -> &str;

    /// Learns healthy embeddings.
    fn fit(&self, rows: &[f32], dimension: usize, training: &Training) -> Result<Self::Model>;

    /// How anomalous each row is.
    fn scores(&self, model: &Self::Model, rows: &[f32]) -> Result<Vec<f64>>;

    /// All that [`load`](Self::load) needs.
    fn save(&self, model: &Self::Model) -> Result<State>;

    /// Restores a model.
    fn load(&self, state: &State, dimension: usize) -> Result<Self::Model>;
}

/// The negative log-likelihood under a Gaussian mixture.
#[derive(Clone, Copy, Debug)]
pub struct Gmm {
    /// The number of Gaussians. The paper has five.
    pub components: usize,
}

impl Default for Gmm {
    fn default() -> Self {
        Self { components: 5 }
    }
}

impl OutlierDetector for Gmm {
    type Model = Mixture;

    fn name(&self) -> &str {
        "gmm"
    }

    fn fit(&self, rows: &[f32], dimension: usize, training: &Training) -> Result<Mixture> {
        let settings =
            MixtureSettings { components: self.components, seed: training.seed, ..MixtureSettings::default() };
        let mixture = Mixture::fit(rows, dimension, settings)?;
        if let Some(end) = mixture.convergence().filter(|end| !end.converged) {
            training.report(Event::Notice(&format!(
                "the mixture was still moving after {} rounds; it is used as it is",
                end.rounds
            )))?;
        }
        Ok(mixture)
    }

    fn scores(&self, model: &Mixture, rows: &[f32]) -> Result<Vec<f64>> {
        Ok(model.negative_log_likelihoods(rows))
    }

    fn save(&self, model: &Mixture) -> Result<State> {
        let state = State::default().with_f64s("weights", model.weights()).with_f64s("means", model.means());
        Ok(state.with_f64s("covariances", model.covariances()))
    }

    fn load(&self, state: &State, _: usize) -> Result<Mixture> {
        Ok(Mixture::from_parts(state.f64s("weights")?, state.f64s("means")?, state.f64s("covariances")?)?)
    }
}

/// The error with which an autoencoder, shaped like the baseline, rebuilds an embedding.
#[derive(Clone, Copy, Debug)]
pub struct EmbeddingAutoencoder;

impl OutlierDetector for EmbeddingAutoencoder {
    type Model = Trained;

    fn name(&self) -> &str {
        "autoencoder"
    }

    fn fit(&self, rows: &[f32], dimension: usize, training: &Training) -> Result<Trained> {
        let example = |index: usize| {
            let row = &rows[index * dimension..][..dimension];
            Example::new(row, row)
        };
        let count = rows.len() / dimension;
        Trained::fit(architecture(1, dimension)?, recipe_for(count), training, count, example)
    }

    fn scores(&self, model: &Trained, rows: &[f32]) -> Result<Vec<f64>> {
        let starts: Vec<usize> = (0..rows.len() / model.frozen.architecture().bands()).collect();
        reconstruction_errors(model, rows, &starts)
    }

    fn save(&self, model: &Trained) -> Result<State> {
        model.save()
    }

    fn load(&self, state: &State, dimension: usize) -> Result<Trained> {
        Trained::load(architecture(1, dimension)?, state)
    }
}

use std::fmt::Debug;
use std::sync::Arc;

use super::plain::Plain;
use super::tuned::Tuned;
use super::{Checkpoints, Example, Recipe};
use crate::{Error, Network, Result};

/// Trains a [`Network`] on its [device](Network::on).
#[derive(Debug)]
pub struct Trainer {
    pub(super) network: Network,
    pub(super) recipe: Recipe,
    pub(super) steps: u64,
    pub(super) engine: Box<dyn Engine>,
    pub(super) checkpoints: Option<Arc<dyn Checkpoints>>,
}

/// The arithmetic of training on one kind of device.
pub(super) trait Engine: Debug + Send + Sync {
    /// Takes step `number`, from 1, and gives the batch's loss before it.
    fn step(&mut self, network: &Network, recipe: &Recipe, number: u64, batch: &[Example]) -> Result<f32>;

    /// For each layer, the means and then the unbiased variances that its batch norm sees in `batch`.
    fn statistics(&mut self, network: &Network, recipe: &Recipe, batch: &[Example]) -> Result<Vec<Vec<f64>>>;

    /// Brings the network up to date, if the engine works on a copy of its weights.
    fn write_weights(&self, _network: &Network) -> Result<()> {
        Ok(())
    }

    /// For each layer, Adam's means and then its squares.
    fn moments(&self) -> Result<Vec<f32>>;
}

pub(super) fn engine(network: &Network, moments: &[f32]) -> Result<Box<dyn Engine>> {
    Error::check_length("the optimiser's state", 2 * network.architecture.parameters(), moments.len())?;
    Ok(match network.device.plain()? {
        Some(device) => Box::new(Plain::new(network, moments, device)?),
        None => Box::new(Tuned::new(network, moments)?),
    })
}

impl Trainer {
    /// Starts from the network's present weights.
    pub fn new(network: Network, recipe: Recipe) -> Result<Self> {
        if recipe.epochs == 0 || recipe.batch == 0 || recipe.shard == 0 {
            return Err(Error::Usage("the epochs, the batch and the shard must each be at least 1"));
        }
        if !(recipe.learning_rate > 0.0 && recipe.learning_rate.is_finite() && recipe.gradient_limit > 0.0) {
            return Err(Error::Usage("the learning rate and the gradient limit must be above 0"));
        }
        let engine = engine(&network, &vec![0.0; 2 * network.architecture.parameters()])?;
        Ok(Self { network, recipe, steps: 0, engine, checkpoints: None })
    }

    /// Makes [`Trainer::fit`] keep its progress there, and go on from what it finds there.
    #[must_use]
    pub fn with_checkpoints(self, checkpoints: Option<Arc<dyn Checkpoints>>) -> Self {
        Self { checkpoints, ..self }
    }

    /// Takes one optimiser step, and gives the batch's loss before it.
    pub fn step(&mut self, batch: &[Example]) -> Result<f32> {
        self.check(batch)?;
        self.steps += 1;
        self.engine.step(&self.network, &self.recipe, self.steps, batch)
    }

    pub(super) fn check(&self, batch: &[Example]) -> Result<()> {
        if batch.is_empty() {
            return Err(Error::Usage("there are no examples to train on"));
        }
        let architecture = &self.network.architecture;
        let mut known = (0, 0);
        for example in batch {
            let frames = architecture.window.unwrap_or((example.input.len() / architecture.bands).max(1));
            if known.0 != frames {
                known = (frames, architecture.output_length(frames));
            }
            Error::check_length("an input", frames * architecture.bands, example.input.len())?;
            Error::check_length("a target", known.1, example.target.len())?;
        }
        Ok(())
    }
}

use rayon::prelude::*;

use super::adam::Adam;
use super::batch_norm::Norm;
use super::shard::{Shard, Shared, Step, Workspace};
use super::{Example, Recipe};
use crate::ops::Prepared;
use crate::pool::Pool;
use crate::{Error, Network, Result};

/// Trains a [`Network`] with the tuned layers, on the current rayon pool.
#[derive(Debug)]
pub struct Trainer {
    pub(super) network: Network,
    pub(super) recipe: Recipe,
    pub(super) steps: u64,
    pub(super) norms: Vec<Norm>,
    pub(super) shards: Vec<Shard>,
    prepared: Vec<Prepared>,
    optimisers: Vec<Adam>,
    workspaces: Pool<Workspace>,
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
        let layers = &network.architecture.layers;
        let mut prepared: Vec<Prepared> = layers.iter().map(|_| Prepared::default()).collect();
        for ((layer, weights), prepared) in layers.iter().zip(&network.weights).zip(&mut prepared) {
            layer.prepare(&weights.values()?, prepared, true);
        }
        Ok(Self {
            recipe,
            steps: 0,
            norms: layers.iter().map(|_| Norm::default()).collect(),
            shards: Vec::new(),
            prepared,
            optimisers: layers.iter().map(|layer| Adam::new(layer.parameter_rows(), layer.output.channels)).collect(),
            workspaces: Pool::default(),
            network,
        })
    }

    /// Takes one optimiser step, and gives the batch's loss before it.
    pub fn step(&mut self, batch: &[Example]) -> Result<f32> {
        // Inside the pool, threads stay awake between the many short parallel parts.
        rayon::scope(|_| {
            self.pass(batch, true)?;
            self.steps += 1;
            let loss = self.shards.iter().map(|shard| shard.loss).sum::<f64>() as f32;
            if !loss.is_finite() {
                return Err(Error::Diverged { step: self.steps });
            }
            self.update()?;
            Ok(loss)
        })
    }

    /// The forward pass, and on request the loss and its gradients.
    pub(super) fn pass(&mut self, batch: &[Example], with_backward: bool) -> Result<()> {
        self.check(batch)?;
        let architecture = &self.network.architecture;
        let normed = |index: usize| architecture.layers[index].batch_norm;
        let loss_scale = 1.0 / self.recipe.loss.divisor(batch) as f32;
        self.shards.resize_with(batch.len().div_ceil(self.recipe.shard), Shard::default);
        let steps = Step::list(&architecture.layers, with_backward);
        for run in steps
            .split_inclusive(|step| matches!(*step, Step::Forward(index) | Step::Deactivate(index) if normed(index)))
        {
            let shared = Shared {
                architecture,
                prepared: &self.prepared,
                norms: &self.norms,
                workspaces: &self.workspaces,
                loss: self.recipe.loss,
                loss_scale,
            };
            let shards = self.shards.par_iter_mut().zip(batch.par_chunks(self.recipe.shard)).with_max_len(1);
            shards.for_each(|(shard, examples)| run.iter().for_each(|&step| shard.run(step, examples, &shared)));

            let sums: Vec<_> = self.shards.iter().map(|shard| &shard.sums).collect();
            match run.last() {
                Some(&Step::Forward(index)) => {
                    let (vectors, scale) =
                        (&self.prepared[index].vectors, usize::from(architecture.layers[index].bias));
                    self.norms[index].pool_values(&sums, vectors.row(scale), vectors.row(scale + 1));
                }
                Some(&Step::Deactivate(index)) => self.norms[index].pool_gradients(&sums),
                _ => {}
            }
        }
        Ok(())
    }

    /// Sums, steps and lays out each layer in one go, while it is in the cache.
    fn update(&mut self) -> Result<()> {
        let states = self.optimisers.par_iter_mut().zip(&mut self.prepared).zip(&self.network.weights);
        states.enumerate().with_max_len(1).try_for_each(|(index, ((adam, prepared), weights))| {
            let layer = &self.network.architecture.layers[index];
            let gradients: Vec<_> = self.shards.iter().map(|shard| shard.gradients[index].lanes()).collect();
            weights.modify(|parameters| {
                adam.step(&self.recipe, self.steps, &gradients, parameters);
                layer.prepare(parameters, prepared, true);
            })
        })
    }

    fn check(&self, batch: &[Example]) -> Result<()> {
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

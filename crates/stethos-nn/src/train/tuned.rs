//! Training with the tuned layers: a batch is cut into a fixed number of shards, which threads work
//! on side by side.
//!
//! Shards meet only to pool batch-norm sums and gradients, always in the same order, so the result
//! has the same bits on any number of threads.

use rayon::prelude::*;

use super::adam::Adam;
use super::batch_norm::Norm;
use super::shard::{Shard, Shared, Step, Workspace};
use super::trainer::Engine;
use super::{Example, Recipe};
use crate::ops::Prepared;
use crate::pool::Pool;
use crate::{Error, Network, Result};

#[derive(Debug, Default)]
pub(super) struct Tuned {
    pub(super) shards: Vec<Shard>,
    norms: Vec<Norm>,
    prepared: Vec<Prepared>,
    optimisers: Vec<Adam>,
    workspaces: Pool<Workspace>,
}

impl Tuned {
    pub(super) fn new(network: &Network, mut moments: &[f32]) -> Result<Self> {
        let mut tuned = Self::default();
        for (layer, weights) in network.architecture.layers.iter().zip(&network.weights) {
            let mut prepared = Prepared::default();
            layer.prepare(&weights.values()?, &mut prepared, true);
            tuned.prepared.push(prepared);
            let own = moments.split_off(..2 * weights.parameters.elem_count()).unwrap_or_default();
            tuned.optimisers.push(Adam::new(layer.output.channels, own));
            tuned.norms.push(Norm::default());
        }
        Ok(tuned)
    }

    /// The forward pass, and on request the loss and its gradients.
    pub(super) fn pass(&mut self, network: &Network, recipe: &Recipe, batch: &[Example], with_backward: bool) {
        let architecture = &network.architecture;
        let normed = |index: usize| architecture.layers[index].batch_norm;
        let loss_scale = 1.0 / recipe.loss.divisor(batch) as f32;
        self.shards.resize_with(batch.len().div_ceil(recipe.shard), Shard::default);
        let steps = Step::list(&architecture.layers, with_backward);
        for run in steps
            .split_inclusive(|step| matches!(*step, Step::Forward(index) | Step::Deactivate(index) if normed(index)))
        {
            let shared = Shared {
                architecture,
                prepared: &self.prepared,
                norms: &self.norms,
                workspaces: &self.workspaces,
                loss: recipe.loss,
                loss_scale,
            };
            let shards = self.shards.par_iter_mut().zip(batch.par_chunks(recipe.shard)).with_max_len(1);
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
    }

    /// Sums, steps and lays out each layer in one go, while it is in the cache.
    fn update(&mut self, network: &Network, recipe: &Recipe, step: u64) -> Result<()> {
        let states = self.optimisers.par_iter_mut().zip(&mut self.prepared).zip(&network.weights);
        states.enumerate().with_max_len(1).try_for_each(|(index, ((adam, prepared), weights))| {
            let layer = &network.architecture.layers[index];
            let gradients: Vec<_> = self.shards.iter().map(|shard| shard.gradients[index].lanes()).collect();
            weights.modify(|parameters| {
                adam.step(recipe, step, &gradients, parameters);
                layer.prepare(parameters, prepared, true);
            })
        })
    }
}

impl Engine for Tuned {
    fn step(&mut self, network: &Network, recipe: &Recipe, number: u64, batch: &[Example]) -> Result<f32> {
        // Inside the pool, threads stay awake between the many short parallel parts.
        rayon::scope(|_| {
            self.pass(network, recipe, batch, true);
            let loss = self.shards.iter().map(|shard| shard.loss).sum::<f64>() as f32;
            if !loss.is_finite() {
                return Err(Error::Diverged { step: number });
            }
            self.update(network, recipe, number)?;
            Ok(loss)
        })
    }

    fn statistics(&mut self, network: &Network, recipe: &Recipe, batch: &[Example]) -> Result<Vec<Vec<f64>>> {
        self.pass(network, recipe, batch, false);
        let layers = network.architecture.layers.iter().zip(&self.norms);
        Ok(layers
            .map(|(layer, norm)| if layer.batch_norm { norm.statistics().collect() } else { Vec::new() })
            .collect())
    }

    fn moments(&self) -> Result<Vec<f32>> {
        Ok(self.optimisers.iter().flat_map(Adam::moments).collect::<Vec<_>>().concat())
    }
}

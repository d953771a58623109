//! The training loop.

use std::ops::ControlFlow;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::checkpoint::{Keeper, digest};
use super::{Example, Recipe, Trainer};
use crate::{Error, Network, Result};

/// Batches over which batch norm's statistics are measured after training.
const SETTLING_BATCHES: usize = 100;

/// How far training has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// Steps taken.
    pub step: u64,
    /// Steps in all.
    pub steps: u64,
    /// The last batch's loss.
    pub loss: f32,
}

impl Trainer {
    /// Trains on `count` examples, shuffled anew for each epoch, and gives the last weights.
    ///
    /// `example(epoch, index)` may make its example on the fly. `watch` is called after each step,
    /// and can cancel the run.
    ///
    /// Batch norm's statistics are measured after the last step, with the weights held still. A
    /// running average would need thousands of steps to forget its start.
    pub fn fit<'a, E: From<Error> + Send>(
        mut self,
        count: usize,
        seed: u64,
        example: impl Fn(usize, usize) -> std::result::Result<Example<'a>, E> + Sync,
        mut watch: impl FnMut(Progress) -> ControlFlow<()> + Send,
    ) -> std::result::Result<Network, E> {
        if count == 0 {
            return Err(Error::Usage("there are no examples to train on").into());
        }
        let Recipe { epochs, batch, shard, learning_rate, anneals, .. } = self.recipe;
        let epoch_steps = batches(count, batch).count() as u64;
        let steps = epoch_steps.saturating_mul(epochs as u64);
        let keeper = self.checkpoints.take().map(|checkpoints| {
            let digests = (0..count).into_par_iter().map(|index| Ok(digest(&example(0, index)?)));
            Ok::<_, E>(Keeper::new(checkpoints, &self, seed, &digests.collect::<std::result::Result<Vec<_>, E>>()?)?)
        });
        let mut keeper = keeper.transpose()?;
        let done = keeper.as_ref().map_or(Ok(0), |keeper| keeper.resume(&mut self))?.min(epochs);
        self.steps += epoch_steps * done as u64;
        let load = |epoch, indices: &[usize]| -> std::result::Result<Vec<_>, E> {
            indices.par_iter().with_min_len(shard).map(|&index| example(epoch, index)).collect()
        };
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        // The starting weights may come from the same seed.
        random.set_stream(1);
        let mut order: Vec<usize> = (0..count).collect();
        rayon::scope(move |_| {
            (0..done).for_each(|_| order.shuffle(&mut random));
            for epoch in done..epochs {
                order.shuffle(&mut random);
                for range in batches(count, batch) {
                    if anneals {
                        self.recipe.learning_rate = learning_rate * (1.0 - self.steps as f32 / steps as f32);
                    }
                    let loss = self.step(&load(epoch, &order[range])?)?;
                    if watch(Progress { step: self.steps, steps, loss }).is_break() {
                        return Err(Error::Cancelled.into());
                    }
                }
                keeper.iter_mut().try_for_each(|keeper| keeper.keep(&self, epoch + 1))?;
            }
            if self.network.architecture.has_batch_norm() {
                order.shuffle(&mut random);
                let mut seen = 0;
                for range in batches(count, batch).take(SETTLING_BATCHES) {
                    seen += range.len();
                    self.settle(&load(epochs, &order[range.clone()])?, range.len() as f64 / seen as f64)?;
                }
            }
            Ok(self.finish()?)
        })
    }

    /// Moves the stored statistics towards those of `batch`, by `share` of the way.
    fn settle(&mut self, batch: &[Example], share: f64) -> Result<()> {
        self.check(batch)?;
        let measured = self.engine.statistics(&self.network, &self.recipe, batch)?;
        for (weights, measured) in self.network.weights.iter_mut().zip(measured) {
            for (stored, measured) in weights.statistics.iter_mut().zip(measured) {
                *stored = (f64::from(*stored) * (1.0 - share) + measured * share) as f32;
            }
        }
        Ok(())
    }

    fn finish(self) -> Result<Network> {
        self.engine.write_weights(&self.network)?;
        let is_finite = self.network.to_values()?.iter().all(|value| value.is_finite());
        if is_finite { Ok(self.network) } else { Err(Error::Diverged { step: self.steps }) }
    }
}

/// Batches of at most `size`, as even as can be: a last batch of two or three examples would give
/// batch norm wild statistics.
fn batches(count: usize, size: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let batches = count.div_ceil(size);
    let (each, extra) = (count / batches, count % batches);
    let start = move |batch: usize| batch * each + batch.min(extra);
    (0..batches).map(move |batch| start(batch)..start(batch + 1))
}

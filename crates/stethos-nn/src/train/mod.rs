//! Training, with the tuned layers or the plain forms.

mod adam;
mod batch_norm;
mod checkpoint;
mod epochs;
mod loss;
mod plain;
mod shard;
#[cfg(test)]
mod tests;
mod trainer;
mod tuned;

use std::borrow::Cow;

pub use checkpoint::{Checkpoints, Snapshot};
pub use epochs::Progress;
pub use loss::Loss;
pub use trainer::Trainer;

/// One member of a batch. Borrowed slices let a window be a view into its spectrogram.
#[derive(Clone, Debug)]
pub struct Example<'a> {
    /// Frames, row-major.
    pub input: Cow<'a, [f32]>,
    /// As many values as the network gives for that input.
    pub target: Cow<'a, [f32]>,
    /// The factor on this example's loss.
    pub weight: f32,
}

impl<'a> Example<'a> {
    /// An example of weight one.
    pub fn new(input: impl Into<Cow<'a, [f32]>>, target: impl Into<Cow<'a, [f32]>>) -> Self {
        Self { input: input.into(), target: target.into(), weight: 1.0 }
    }
}

/// How a network is trained. The optimiser is Adam, in Keras's form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Recipe {
    /// What is minimised.
    pub loss: Loss,
    /// Passes over the examples.
    pub epochs: usize,
    /// Examples in a step.
    pub batch: usize,
    /// Examples that one thread works on at a time. It changes only the last bits of the result.
    pub shard: usize,
    /// Adam's step size.
    pub learning_rate: f32,
    /// Whether [`Trainer::fit`] lowers the rate steadily to zero, so that the last weights have settled.
    pub anneals: bool,
    /// The limit on each element of the gradient.
    pub gradient_limit: f32,
}

impl Recipe {
    /// Keras's defaults, for one epoch: batches of 32, a rate of 0.001 and no limit on gradients.
    pub const fn new(loss: Loss) -> Self {
        Self {
            loss,
            epochs: 1,
            batch: 32,
            shard: 4,
            learning_rate: 1e-3,
            anneals: false,
            gradient_limit: f32::INFINITY,
        }
    }
}

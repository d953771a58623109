use fearless_simd::{dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::Example;
use crate::kernel::{LANES, Vector, level, splat};

/// What training minimises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// The mean squared difference.
    SquaredError,
    /// Softmax cross-entropy of logits against class probabilities: summed over the frames of an
    /// example, then averaged over examples.
    CrossEntropy,
    /// The mean cross-entropy of each logit's sigmoid against a target between 0 and 1.
    BinaryCrossEntropy,
}

impl Loss {
    /// The loss of one frame's output, summed over its channels.
    pub fn of(self, output: &[f32], target: &[f32]) -> f32 {
        match self {
            Self::SquaredError => dispatch!(level(), simd => squared_distance(simd, output, target)),
            Self::CrossEntropy => {
                let (peak, excess) = log_sum_exp(output);
                output.iter().zip(target).map(|(logit, share)| share * (peak - logit + excess)).sum()
            }
            Self::BinaryCrossEntropy => {
                let losses =
                    output.iter().zip(target).map(|(z, share)| z.max(0.0) - z * share + (-z.abs()).exp().ln_1p());
                losses.sum()
            }
        }
    }

    /// What a batch's summed loss is divided by.
    pub(super) fn divisor(self, batch: &[Example]) -> usize {
        match self {
            Self::CrossEntropy => batch.len(),
            Self::SquaredError | Self::BinaryCrossEntropy => batch.iter().map(|example| example.target.len()).sum(),
        }
    }

    /// The gradient of `scale` times [`Loss::of`].
    pub(super) fn gradient(self, output: &[f32], target: &[f32], scale: f32, gradient: &mut [f32]) {
        let slots = gradient.iter_mut().zip(output.iter().zip(target));
        match self {
            Self::SquaredError => slots.for_each(|(slot, (value, target))| *slot = 2.0 * scale * (value - target)),
            Self::CrossEntropy => {
                let ((peak, excess), total) = (log_sum_exp(output), target.iter().sum::<f32>());
                slots.for_each(|(slot, (z, share))| *slot = scale * (total * probability(z - peak - excess) - share));
            }
            Self::BinaryCrossEntropy => {
                slots.for_each(|(slot, (z, share))| *slot = scale * (1.0 / (1.0 + (-z).exp()) - share))
            }
        }
    }
}

/// Smaller probabilities than this teach nothing, and would fill the backward pass with slow
/// subnormal numbers.
fn probability(log: f32) -> f32 {
    if log < -40.0 { 0.0 } else { log.exp() }
}

/// The largest logit, and how far the log of the summed exponentials lies above it. Kept apart,
/// they preserve the tiny loss of a confident answer.
fn log_sum_exp(logits: &[f32]) -> (f32, f32) {
    let Some((top, &peak)) = logits.iter().enumerate().max_by(|a, b| a.1.total_cmp(b.1)) else {
        return (0.0, 0.0);
    };
    let others = logits.iter().enumerate().filter(|(index, _)| *index != top);
    (peak, others.map(|(_, logit)| (logit - peak).exp()).sum::<f32>().ln_1p())
}

#[simd]
fn squared_distance<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sum = splat(simd, 0.0);
    for (a, b) in a.iter().zip(b) {
        let difference = Vector::load_array_ref(simd, a) - Vector::load_array_ref(simd, b);
        sum += difference * difference;
    }
    sum.reduce_sum() + a_rest.iter().zip(b_rest).map(|(a, b)| (a - b) * (a - b)).sum::<f32>()
}

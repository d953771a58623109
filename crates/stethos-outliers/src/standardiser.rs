use crate::error::{Result, finite, not_negative, positive};
use crate::scores::Scores;

/// Puts the scores of different detectors on one scale, so that they can be summed:
/// `(score − μ) / √(σ² + ε)`, equation 9 of Nishida et al.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Standardiser {
    mean: f64,
    scale: f64,
}

impl Standardiser {
    /// Takes μ and the population variance σ² from healthy scores.
    ///
    /// Where σ² + ε is 0 there is no scale to learn, and scores are only shifted.
    pub fn fit(scores: &[f64], epsilon: f64) -> Result<Self> {
        let scores = Scores::new(scores)?;
        let scale = (scores.variance + not_negative("epsilon", epsilon)?).sqrt();
        Self::from_parts(scores.mean, if scale > 0.0 { scale } else { 1.0 })
    }

    /// Rebuilds a standardiser from its [`mean`](Self::mean) and [`scale`](Self::scale).
    pub fn from_parts(mean: f64, scale: f64) -> Result<Self> {
        Ok(Self { mean: finite("mean", mean)?, scale: positive("scale", scale)? })
    }

    /// Standardises one score.
    pub fn apply(&self, score: f64) -> f64 {
        (score - self.mean) / self.scale
    }

    /// What is subtracted.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// What is divided by.
    pub fn scale(&self) -> f64 {
        self.scale
    }
}

use crate::error::{Result, check_values, finite};

/// At least one finite score, in rising order, so that no sum depends on the caller's order.
pub(crate) struct Scores {
    pub(crate) sorted: Vec<f64>,
    pub(crate) mean: f64,
    /// The population variance: exactly 0 when all scores are equal.
    pub(crate) variance: f64,
}

impl Scores {
    pub(crate) fn new(scores: &[f64]) -> Result<Self> {
        check_values("scores", scores)?;
        let mut sorted = scores.to_vec();
        sorted.sort_by(f64::total_cmp);
        let least = sorted[0];
        let mean = least + mean_of(&sorted, |score| score - least);
        let variance = mean_of(&sorted, |score| (score - mean).powi(2));
        let variance = finite("variance of the scores", variance)?;
        Ok(Self { sorted, mean, variance })
    }

    /// The empirical quantile, interpolated linearly between neighbours.
    pub(crate) fn quantile(&self, level: f64) -> f64 {
        let position = level * (self.sorted.len() - 1) as f64;
        let below = self.sorted[position.floor() as usize];
        let above = self.sorted[position.ceil() as usize];
        below + position.fract() * (above - below)
    }
}

pub(crate) fn mean_of(values: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    values.iter().map(|&value| term(value)).sum::<f64>() / values.len() as f64
}

use statrs::function::gamma::{checked_gamma_ur, digamma, ln_gamma};

use crate::error::{Result, finite};
use crate::rate::FalseAlarmRate;
use crate::scores::{Scores, mean_of};

/// Fewer scores say too little about three parameters.
const FEWEST_SCORES: usize = 5;
/// Bounds on log₁₀ of the gap from the location up to the least score, in standard deviations.
/// Without them the likelihood has no maximum for heavy-tailed or left-skewed scores.
const LOG_GAP_BOUNDS: (f64, f64) = (-3.0, 2.0);
const SCAN_STEPS: u32 = 50;
const SCANS: u32 = 4;
const BISECTIONS: u32 = 64;

/// The DCASE baselines' threshold: the `1 − rate` quantile of a three-parameter gamma
/// distribution fitted to healthy scores by maximum likelihood. They use a rate of 0.1.
///
/// It agrees with SciPy's fit on regular scores, and stays sound where that one degenerates:
/// heavy tails, outliers and left skew. Fewer than five scores, or equal ones, give their
/// empirical quantile.
pub fn gamma_threshold(scores: &[f64], rate: FalseAlarmRate) -> Result<f64> {
    let scores = Scores::new(scores)?;
    if scores.sorted.len() < FEWEST_SCORES || scores.variance == 0.0 {
        return Ok(scores.quantile(1.0 - rate.get()));
    }
    let (least, deviation) = (scores.sorted[0], scores.variance.sqrt());
    let rises: Vec<f64> = scores.sorted.iter().map(|score| (score - least) / deviation).collect();
    let fit = Fit::best(&rises);
    let rise = fit.scale * upper_quantile(fit.shape, rate.get()) - 10f64.powf(fit.log_gap);
    finite("threshold", least + deviation * rise)
}

/// The likeliest gamma distribution with a given location.
struct Fit {
    log_gap: f64,
    shape: f64,
    scale: f64,
    mean_log_likelihood: f64,
}

impl Fit {
    /// Scans the locations, then ever more finely around the best: the profile can have two peaks.
    fn best(rises: &[f64]) -> Self {
        let (mut low, mut high) = LOG_GAP_BOUNDS;
        let mut best = Self::at(low, rises);
        for _ in 0..SCANS {
            let step = (high - low) / f64::from(SCAN_STEPS);
            for index in 0..=SCAN_STEPS {
                let fit = Self::at(low + step * f64::from(index), rises);
                if fit.mean_log_likelihood > best.mean_log_likelihood {
                    best = fit;
                }
            }
            (low, high) = (low.max(best.log_gap - step), high.min(best.log_gap + step));
        }
        best
    }

    fn at(log_gap: f64, rises: &[f64]) -> Self {
        let gap = 10f64.powf(log_gap);
        let mean = mean_of(rises, |rise| rise + gap);
        let mean_log = mean_of(rises, |rise| (rise + gap).ln());
        let log_ratio = mean.ln() - mean_log;
        // ln a − ψ(a) lies between 1/(2a) and 1/a, which brackets the shape.
        let shape = bisect(0.5 / log_ratio, 1.0 / log_ratio, |a| a.ln() - digamma(a) > log_ratio);
        let scale = mean / shape;
        let mean_log_likelihood = (shape - 1.0) * mean_log - shape - ln_gamma(shape) - shape * scale.ln();
        Self { log_gap, shape, scale, mean_log_likelihood }
    }
}

/// The value that a gamma variable of scale 1 exceeds with probability `tail`.
/// Solving on the upper tail keeps the precision that `1 − tail` would lose.
fn upper_quantile(shape: f64, tail: f64) -> f64 {
    // Chernoff's bound: P(X > x) ≤ 2^shape · e^(−x/2).
    let beyond = 2.0 * (shape - tail.ln());
    bisect(0.0, beyond, |x| checked_gamma_ur(shape, x).is_ok_and(|above| above > tail))
}

/// The point between `low` and `high` at which `is_too_low` turns false.
fn bisect(mut low: f64, mut high: f64, is_too_low: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..BISECTIONS {
        let middle = low.midpoint(high);
        if is_too_low(middle) {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;

    use super::upper_quantile;

    #[test]
    fn quantiles_match_scipy() {
        for (shape, expected) in [(0.5, 1.352771727), (2.0, 3.889720170), (100.0, 113.010523860)] {
            assert_relative_eq!(upper_quantile(shape, 0.1), expected, max_relative = 1e-9);
        }
    }
}

use crate::error::{Result, finite};
use crate::rate::FalseAlarmRate;
use crate::scores::Scores;

/// Keeps a product such as 100 × 0.29 from rounding to just under a whole rank.
const RANK_SLACK: f64 = 1e-9;

/// A threshold, and what is certain about it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Calibration {
    /// Scores strictly above this are anomalous.
    pub threshold: f64,
    /// The bound on the expected false-alarm rate that holds for any distribution of scores.
    /// It exceeds the rate asked for when there were too few scores and the tail was extended.
    pub promised_rate: f64,
}

/// Sets a threshold from the scores of healthy clips that the model has not seen.
///
/// With `n ≥ 1/rate − 1` scores this is split conformal prediction: the threshold is the
/// `⌈(n + 1)(1 − rate)⌉`-th smallest. With fewer it lies above the largest score, by a margin that
/// grows with their spread and with the uncertainty of that spread. A single score, or equal
/// ones, show no spread and are their own threshold.
pub fn calibrated_threshold(held_out: &[f64], rate: FalseAlarmRate) -> Result<Calibration> {
    let scores = Scores::new(held_out)?;
    let count = scores.sorted.len();
    // A new healthy score is equally likely to land in each gap around the held-out ones.
    let gaps = (count + 1) as f64;
    let gaps_allowed = (gaps * rate.get() + RANK_SLACK) as usize;
    let gaps_above = gaps_allowed.clamp(1, count);
    let mut threshold = scores.sorted[count - gaps_above];
    if gaps_allowed == 0 && scores.variance > 0.0 {
        threshold += tail_margin(&scores, gaps * rate.get());
    }
    Ok(Calibration { threshold: finite("threshold", threshold)?, promised_rate: gaps_above as f64 / gaps })
}

/// The distance beyond the largest score that only `share` of the scores above it reach.
///
/// The tail is taken as exponential, between the normal's and the log-normal's, with the sample
/// deviation s as its scale. Averaging over the error of a scale known to ν degrees of freedom
/// gives the Lomax prediction bound P(excess > x) = (1 + x/(νs))^−ν, which is solved for x.
fn tail_margin(scores: &Scores, share: f64) -> f64 {
    let count = scores.sorted.len() as f64;
    let freedom = count - 1.0;
    let deviation = (scores.variance * count / freedom).sqrt();
    freedom * deviation * (share.powf(-1.0 / freedom) - 1.0)
}

/// The conformal p-value: how likely a healthy clip is to score at least this high.
///
/// `sorted_held_out` must be in rising order. The least possible value is `1/(n + 1)`; a NaN score gives NaN.
pub fn p_value(sorted_held_out: &[f64], score: f64) -> f64 {
    if score.is_nan() {
        return f64::NAN;
    }
    let gaps = sorted_held_out.len() + 1;
    let below = sorted_held_out.partition_point(|&held_out| held_out < score);
    (gaps - below) as f64 / gaps as f64
}

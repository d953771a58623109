use serde::Serialize;

use crate::error::{Error, Result};
use crate::roc::refuse_nan;

/// How good a detector's decisions are. With no clip flagged, all three are 0.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct DecisionMetrics {
    /// The share of flagged clips that are anomalous.
    pub precision: f64,
    /// The share of anomalous clips that are flagged.
    pub recall: f64,
    /// The harmonic mean of the two.
    pub f1: f64,
}

/// Precision, recall and F1 of flagging the `(score, is anomalous)` pairs strictly above `threshold`.
///
/// `None` unless both classes are present. NaN is an error.
pub fn decision_metrics(clips: &[(f64, bool)], threshold: f64) -> Result<Option<DecisionMetrics>> {
    refuse_nan(clips)?;
    if threshold.is_nan() {
        return Err(Error::NanThreshold);
    }
    let decisions = clips.iter().map(|&(score, anomalous)| (Some(score > threshold), anomalous));
    Ok(Counts::of(decisions).metrics())
}

/// How many clips there are of each class, and how many of them were flagged.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Counts {
    /// Normal clips.
    pub normal: usize,
    /// Anomalous clips.
    pub anomalous: usize,
    /// Normal clips that were flagged; `None` without decisions.
    pub false_alarms: Option<usize>,
    /// Anomalous clips that were flagged; `None` without decisions.
    pub detected: Option<usize>,
}

impl Counts {
    /// Counts `(is flagged, is anomalous)` pairs.
    pub(crate) fn of(clips: impl Iterator<Item = (Option<bool>, bool)>) -> Self {
        let (mut sizes, mut flags, mut decided) = ([0; 2], [0; 2], true);
        for (flagged, anomalous) in clips {
            sizes[usize::from(anomalous)] += 1;
            flags[usize::from(anomalous)] += usize::from(flagged == Some(true));
            decided &= flagged.is_some();
        }
        let [normal, anomalous] = sizes;
        let [false_alarms, detected] = flags.map(|count| decided.then_some(count));
        Self { normal, anomalous, false_alarms, detected }
    }

    pub(crate) fn metrics(self) -> Option<DecisionMetrics> {
        let detected = self.detected?;
        let flagged = detected + self.false_alarms?;
        (self.normal > 0 && self.anomalous > 0).then(|| DecisionMetrics {
            precision: detected as f64 / flagged.max(1) as f64,
            recall: detected as f64 / self.anomalous as f64,
            f1: 2.0 * detected as f64 / (flagged + self.anomalous) as f64,
        })
    }
}

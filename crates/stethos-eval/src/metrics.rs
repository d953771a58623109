use serde::Serialize;

use crate::clip::{ScoredClip, ranking};
use crate::decisions::Counts;
use crate::error::Result;
use crate::roc::{DCASE_MAX_FPR, auc, partial_auc};

/// The five figures of a DCASE table, as fractions.
///
/// All are `None` unless both classes are present, and the last three also without decisions.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Metrics {
    /// See [`auc`].
    pub auc: Option<f64>,
    /// See [`partial_auc`]; up to [`DCASE_MAX_FPR`].
    pub pauc: Option<f64>,
    /// The share of flagged clips that are anomalous.
    pub precision: Option<f64>,
    /// The share of anomalous clips that are flagged.
    pub recall: Option<f64>,
    /// The harmonic mean of precision and recall.
    pub f1: Option<f64>,
}

impl Metrics {
    pub(crate) fn of<'a>(clips: impl Iterator<Item = &'a ScoredClip> + Clone) -> Result<(Self, Counts)> {
        let counts = Counts::of(clips.clone().map(|clip| (clip.flagged, clip.is_anomalous())));
        let (ranking, decisions) = (ranking(clips), counts.metrics());
        let metrics = Self {
            auc: auc(&ranking)?,
            pauc: partial_auc(&ranking, DCASE_MAX_FPR)?,
            precision: decisions.map(|decisions| decisions.precision),
            recall: decisions.map(|decisions| decisions.recall),
            f1: decisions.map(|decisions| decisions.f1),
        };
        Ok((metrics, counts))
    }

    pub(crate) fn mean(all: &[Self], mean: Mean) -> Self {
        let over = |figure: fn(&Self) -> Option<f64>| mean.of(all.iter().map(figure));
        Self {
            auc: over(|metrics| metrics.auc),
            pauc: over(|metrics| metrics.pauc),
            precision: over(|metrics| metrics.precision),
            recall: over(|metrics| metrics.recall),
            f1: over(|metrics| metrics.f1),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Mean {
    Arithmetic,
    Harmonic,
}

impl Mean {
    /// Undefined if any value is, since leaving it out would pass for a mean over everything.
    pub(crate) fn of(self, values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
        let values: Vec<f64> = values.collect::<Option<_>>()?;
        let count = values.len() as f64;
        (!values.is_empty()).then(|| match self {
            Self::Arithmetic => values.iter().sum::<f64>() / count,
            // The official evaluators raise zeros to machine epsilon.
            Self::Harmonic => count / values.iter().map(|value| value.max(f64::EPSILON).recip()).sum::<f64>(),
        })
    }
}

use std::ops::Range;

use stethos_audio::Warning;

use crate::{Reason, Score};

/// What a [`Detector`](crate::Detector) makes of a clip.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// Higher is more anomalous. For a long clip, the highest level that lasted long enough to
    /// raise an alarm.
    pub score: f64,
    /// The highest score that counts as healthy.
    pub threshold: f64,
    /// Whether the score is above the threshold.
    pub anomalous: bool,
    /// The chance that a healthy clip scores this high, which means the same for every machine.
    /// With `n` calibration clips it is at least `1/(n + 1)`. The gamma rule gives none.
    pub p_value: Option<f64>,
    /// The largest change from healthy sound, for a method that can tell, as `profile` can.
    pub reason: Option<Reason>,
    /// For an ensemble, each member's standardised score. They add up to the whole.
    pub parts: Vec<f64>,
    /// If a codec has emptied the top of the spectrum and the method left it out, where that begins.
    pub judged_below_hz: Option<f64>,
    /// Of an anomalous clip, the seconds covered by each run of anomalous windows that lasted long enough
    /// for an alarm. The sound itself may begin and end up to a window's length within that.
    pub stretches: Vec<Range<f64>>,
    /// Every window that was scored, in order. A short clip is one window.
    pub windows: Vec<WindowScore>,
    /// About how much of a long clip was digital silence, and could not be judged.
    pub silent_seconds: f64,
    /// Faults of the file that did not keep it from being read.
    pub warnings: Vec<Warning>,
}

/// The score of one stretch of a clip.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WindowScore {
    /// Seconds from the start of the clip.
    pub start: f64,
    /// Seconds from the start of the clip.
    pub end: f64,
    /// What the method gave.
    pub score: Score,
    /// Whether this window alone is above the threshold.
    pub anomalous: bool,
    /// As [`Verdict::p_value`], for this window.
    pub p_value: Option<f64>,
    /// As [`Verdict::reason`], for this window.
    pub reason: Option<Reason>,
}

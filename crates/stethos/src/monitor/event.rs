use serde::Serialize;

use crate::Reason;

/// Something that a [`Monitor`](super::Monitor) has heard.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Observation {
    /// What it is.
    #[serde(flatten)]
    pub event: Heard,
    /// Seconds of sound since the start. For a window, its end.
    pub time: f64,
}

/// The kinds of [`Observation`].
///
/// From `NoSignal` on they are states, in which the machine is neither healthy nor faulty. A state is
/// reported once, and lasts until the next `Window` or the next state.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Heard {
    /// A window was scored.
    Window {
        /// As [`Verdict::score`](crate::Verdict::score).
        score: f64,
        /// The highest score that counts as healthy.
        threshold: f64,
        /// Whether this window alone is above it.
        anomalous: bool,
        /// Whether an alarm stands.
        in_alarm: bool,
    },
    /// A fault has begun.
    Alarm {
        /// The score of the window that raised it.
        score: f64,
        /// The highest score that counts as healthy.
        threshold: f64,
        /// What has changed, if the method can tell.
        reason: Option<Reason>,
    },
    /// The fault has ended.
    Clear,
    /// The samples are zero or stuck at one value.
    NoSignal,
    /// The samples hit full scale, so the sound is distorted.
    Clipping,
    /// Samples were lost.
    Gap,
    /// The source has stopped delivering.
    SourceLost,
    /// The machine did not run in a whole window. Only a model that detects activity can tell.
    MachineOff,
}

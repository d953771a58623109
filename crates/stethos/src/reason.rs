use std::fmt;

use serde::Serialize;

/// The largest change from healthy sound. It prints as a phrase.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Reason {
    /// Whether it lasts or comes in bursts.
    pub change: Change,
    /// How much louder it is than healthy sound; negative if quieter.
    pub decibels: f64,
    /// The lower end of its frequencies.
    pub low_hz: f64,
    /// The upper end of its frequencies.
    pub high_hz: f64,
    /// When it is clearest, in seconds from the start of the clip.
    pub time: f64,
}

/// The character of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// It lasts, like a whine or a hiss.
    Steady,
    /// It comes and goes, like a click or a rattle.
    Impulsive,
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { change, decibels, low_hz, high_hz, time } = self;
        let change = if *change == Change::Steady { "steady" } else { "impulsive" };
        write!(formatter, "{change} {decibels:+.1} dB at {low_hz:.0}-{high_hz:.0} Hz, clearest at {time:.1} s")
    }
}

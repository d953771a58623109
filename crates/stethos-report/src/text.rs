//! Numbers, times and names as a reader sees them. The templates do the escaping.

use std::fmt::Display;
use std::ops::Range;

use stethos::{Change, Reason};

use crate::limits::{CHARACTERS, ROWS};

/// The first rows of a list, and how many more there are.
pub(crate) struct Abridged<T> {
    pub(crate) shown: Vec<T>,
    pub(crate) more: usize,
}

impl<T> FromIterator<T> for Abridged<T> {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        let mut rows = rows.into_iter().fuse();
        Self { shown: rows.by_ref().take(ROWS).collect(), more: rows.count() }
    }
}

/// Text from outside, without control characters. Both ends of a long one are kept, since a path
/// ends with its name and a message with its cause.
pub(crate) fn tidy(text: impl Display) -> String {
    let visible = |character: char| if character.is_control() { char::REPLACEMENT_CHARACTER } else { character };
    let mut characters: Vec<char> = text.to_string().chars().map(visible).collect();
    if characters.len() > CHARACTERS {
        characters.splice(CHARACTERS / 3..=characters.len() - CHARACTERS * 2 / 3, ['…']);
    }
    characters.into_iter().collect()
}

/// Four significant digits, since methods score on very different scales.
pub(crate) fn number(value: f64) -> String {
    let magnitude = if value.is_normal() { value.abs().log10().floor() } else { 0.0 };
    if (-4.0..7.0).contains(&magnitude) {
        format!("{value:.*}", (3.0 - magnitude).max(0.0) as usize)
    } else {
        format!("{value:.3e}")
    }
}

/// `m:ss`, or `h:mm:ss` from an hour on.
pub(crate) fn clock(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    match (whole / 3600, whole / 60 % 60, whole % 60) {
        (0, minutes, seconds) => format!("{minutes}:{seconds:02}"),
        (hours, minutes, seconds) => format!("{hours}:{minutes:02}:{seconds:02}"),
    }
}

pub(crate) fn span(seconds: &Range<f64>) -> String {
    format!("{} to {}", clock(seconds.start), clock(seconds.end))
}

pub(crate) fn sentence(reason: &Reason) -> String {
    let Reason { change, decibels, low_hz, high_hz, time } = *reason;
    let sound = match change {
        Change::Steady => "The steady sound",
        Change::Impulsive => "Sound that comes in bursts",
    };
    let direction = if decibels < 0.0 { "quieter" } else { "louder" };
    let time = if time < 60.0 { format!("{time:.1} s") } else { clock(time) };
    format!(
        "{sound} between {low_hz:.0} and {high_hz:.0} Hz is {:.1} dB {direction} than when healthy, most clearly at {time}.",
        decibels.abs()
    )
}

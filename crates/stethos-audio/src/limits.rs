//! The limits on recordings, and their checks.

use std::ops::RangeInclusive;

use crate::{Error, Origin, Result};

/// The supported sample rates, in Hz.
pub const SAMPLE_RATES: RangeInclusive<u32> = 1_000..=768_000;

/// The largest number of channels.
pub const MAX_CHANNELS: usize = 256;

/// The largest magnitude of a sample. Floats scaled like 32-bit integers fit, and sums cannot overflow.
pub const MAX_AMPLITUDE: f32 = 1e12;

/// The most samples that one call returns: 4 GiB, or 18 hours at 16 kHz. Reading in pieces has no limit.
pub const MAX_SAMPLES_IN_MEMORY: usize = 1 << 30;

pub(crate) fn check_rate(origin: &Origin, rate: u32) -> Result<()> {
    if SAMPLE_RATES.contains(&rate) { Ok(()) } else { Err(Error::InvalidRate { origin: origin.clone(), rate }) }
}

pub(crate) fn check_channels(origin: &Origin, channels: usize) -> Result<()> {
    match channels {
        1..=MAX_CHANNELS => Ok(()),
        _ => Err(Error::InvalidChannelCount { origin: origin.clone(), channels }),
    }
}

pub(crate) fn check_length(origin: &Origin, samples: usize) -> Result<()> {
    if samples <= MAX_SAMPLES_IN_MEMORY { Ok(()) } else { Err(Error::TooLong { origin: origin.clone() }) }
}

/// Checks a piece of one channel that starts `offset` samples into its recording.
pub(crate) fn check_samples(origin: &Origin, samples: &[f32], offset: u64, rate: u32) -> Result<()> {
    let is_valid = |sample: &f32| sample.abs() <= MAX_AMPLITUDE;
    // The usual case has no early exit, so that it vectorises.
    if samples.iter().fold(true, |valid, sample| valid & is_valid(sample)) {
        return Ok(());
    }
    let index = samples.iter().take_while(|sample| is_valid(sample)).count();
    Err(Error::InvalidSample {
        origin: origin.clone(),
        seconds: (offset + index as u64) as f64 / f64::from(rate),
        value: samples[index],
    })
}

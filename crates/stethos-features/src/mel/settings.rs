use std::ops::RangeInclusive;

use crate::error::check_setting;
use crate::{Padding, Result, StftSettings, Window};

/// The shape of a log-mel spectrogram. [`LogMel::new`](crate::LogMel::new) checks it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MelSettings {
    /// Samples per second, within [`Self::SAMPLE_RATES`].
    pub sample_rate: u32,
    /// Samples in a frame, as in [`StftSettings::fft_size`].
    pub fft_size: usize,
    /// Samples from one frame to the next, as in [`StftSettings::hop`].
    pub hop: usize,
    /// Mel bands, at most [`Self::MAX_BANDS`] and few enough that each covers an FFT bin.
    pub bands: usize,
}

impl Default for MelSettings {
    /// The front end of the DCASE baselines: 16 kHz, frames of 1024, a hop of 512 and 128 bands.
    fn default() -> Self {
        Self { sample_rate: 16_000, fft_size: 1024, hop: 512, bands: 128 }
    }
}

impl MelSettings {
    /// The supported sample rates, in Hz.
    pub const SAMPLE_RATES: RangeInclusive<u32> = 1_000..=768_000;

    /// The largest number of bands.
    pub const MAX_BANDS: usize = 1024;

    /// The default scaled to `sample_rate`: frames of about 64 ms that overlap by half.
    ///
    /// There are 128 bands, or fewer below about 7 kHz, where the spectrum has too few bins.
    pub fn for_rate(sample_rate: u32) -> Self {
        let base = Self::default();
        let ideal = (base.fft_size as u64 * u64::from(sample_rate) / u64::from(base.sample_rate)) as usize;
        // Sizes of the form 2^k and 3 * 2^k have fast transforms and are never far apart.
        let fft_size = (5..=15)
            .flat_map(|exponent| [2usize << exponent, 3 << exponent])
            .min_by_key(|size| size.abs_diff(ideal))
            .unwrap_or(base.fft_size);
        Self { sample_rate, fft_size, hop: fft_size / 2, bands: base.bands.min(fft_size / 4) }
    }

    /// Checks each setting against its limits.
    pub fn validate(&self) -> Result<()> {
        let (lowest, highest) = Self::SAMPLE_RATES.into_inner();
        check_setting("sample rate", self.sample_rate as usize, lowest as usize..=highest as usize)?;
        check_setting("number of mel bands", self.bands, 1..=Self::MAX_BANDS)?;
        self.stft().validate()
    }

    /// The time from one frame to the next.
    pub fn frame_seconds(&self) -> f64 {
        self.hop as f64 / f64::from(self.sample_rate)
    }

    /// The number of frames in a clip of `samples` samples.
    pub fn frame_count(&self, samples: usize) -> usize {
        self.stft().frame_count(samples)
    }

    pub(super) fn stft(&self) -> StftSettings {
        StftSettings { fft_size: self.fft_size, hop: self.hop, window: Window::PeriodicHann, padding: Padding::Reflect }
    }
}

use std::f64::consts::TAU;

use crate::error::check_setting;
use crate::{Error, Result};

/// How a signal is cut into frames.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct StftSettings {
    /// Samples in a frame: an even number from 4 to [`Self::MAX_FFT_SIZE`].
    pub fft_size: usize,
    /// Samples from one frame to the next: from 1/64 of `fft_size` to all of it.
    pub hop: usize,
    /// The analysis window.
    pub window: Window,
    /// What happens at the ends of the signal.
    pub padding: Padding,
}

/// The window on a frame of `N` samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Window {
    /// `0.5 - 0.5 cos(2πn / N)`.
    PeriodicHann,
    /// `0.54 - 0.46 cos(2πn / (N - 1))`.
    SymmetricHamming,
}

/// How a signal of `n` samples is extended to whole frames.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Padding {
    /// Half a frame is mirrored about each end sample. Frame `t` is centred on sample `t * hop`,
    /// and there are `1 + n / hop` frames.
    Reflect,
    /// Zeros are appended. Frame `t` starts at sample `t * hop`, and there are `ceil(n / hop)` frames.
    TrailingZeros,
}

impl StftSettings {
    /// The longest frame.
    pub const MAX_FFT_SIZE: usize = 1 << 16;

    /// The framing of the Deep Xi denoiser at 16 kHz.
    pub const DEEP_XI: Self =
        Self { fft_size: 512, hop: 256, window: Window::SymmetricHamming, padding: Padding::TrailingZeros };

    /// The number of values in a spectrum, from 0 Hz to half the sample rate.
    pub fn bins(&self) -> usize {
        self.fft_size / 2 + 1
    }

    /// The number of frames in a signal of `samples` samples.
    pub fn frame_count(&self, samples: usize) -> usize {
        let hop = self.hop.max(1);
        match self.padding {
            Padding::Reflect => 1 + samples / hop,
            Padding::TrailingZeros => samples.div_ceil(hop),
        }
    }

    /// The number of samples by which the first frame starts before the signal.
    pub fn leading_padding(&self) -> usize {
        match self.padding {
            Padding::Reflect => self.fft_size / 2,
            Padding::TrailingZeros => 0,
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let Self { fft_size, hop, .. } = *self;
        check_setting("FFT size", fft_size, 4..=Self::MAX_FFT_SIZE)?;
        if !fft_size.is_multiple_of(2) {
            return Err(Error::OddFftSize { fft_size });
        }
        // The lower limit bounds the work that settings from a file can ask for.
        check_setting("hop", hop, fft_size.div_ceil(64)..=fft_size)
    }
}

impl Window {
    pub(crate) fn weights(self, length: usize) -> impl Iterator<Item = f32> {
        let (offset, period) = match self {
            Self::PeriodicHann => (0.5, length),
            Self::SymmetricHamming => (0.54, length - 1),
        };
        (0..length).map(move |n| (offset - (1.0 - offset) * (TAU * n as f64 / period as f64).cos()) as f32)
    }
}

use std::io;
use std::ops::RangeInclusive;
use std::path::PathBuf;

/// The result of an operation of this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why features could not be planned, computed, read or written. Indices count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("the {setting} is {value}; it must be from {} to {}", allowed.start(), allowed.end())]
    SettingOutOfRange { setting: &'static str, value: usize, allowed: RangeInclusive<usize> },

    #[error("the FFT size is {fft_size}; it must be even")]
    OddFftSize { fft_size: usize },

    #[error("mel band {band} covers no FFT bin; use fewer bands")]
    EmptyBand { band: usize },

    #[error("with a hop of {hop} the window leaves gaps, so the transform has no inverse; use a smaller hop")]
    NotInvertible { hop: usize },

    #[error("too short: {samples} samples, and one frame needs {needed}")]
    TooShort { samples: usize, needed: usize },

    #[error("a sample is NaN or infinite")]
    NonFiniteSample,

    #[error("the spectrum has {found} bins; expected {expected}")]
    WrongBinCount { found: usize, expected: usize },

    #[error("the FFT failed: {0}")]
    Fft(String),

    #[error("{values} values do not make whole frames of {bands} bands")]
    WrongShape { values: usize, bands: usize },

    #[error("the value in frame {frame}, band {band} is NaN or infinite")]
    NonFiniteValue { frame: usize, band: usize },

    #[error("the spectrogram has {found} bands; expected {expected}")]
    WrongBandCount { found: usize, expected: usize },

    #[error("the array is {rows} x {columns} and looks transposed; expected frames x {rows} bands")]
    Transposed { rows: usize, columns: usize },

    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },

    #[error("{path}: not a usable .npy spectrogram: {cause}")]
    InvalidNpy { path: PathBuf, cause: io::Error },
}

impl Error {
    pub(crate) fn fft(cause: realfft::FftError) -> Self {
        Self::Fft(cause.to_string())
    }
}

pub(crate) fn check_setting(setting: &'static str, value: usize, allowed: RangeInclusive<usize>) -> Result<()> {
    if allowed.contains(&value) { Ok(()) } else { Err(Error::SettingOutOfRange { setting, value, allowed }) }
}

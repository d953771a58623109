#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod error;
mod mel;
mod npy;
mod spectrogram;
mod stft;
mod views;

pub use error::{Error, Result};
pub use mel::{FLOOR_DB, LogMel, LogMelStream, MelSettings};
pub use realfft::num_complex::Complex32;
pub use spectrogram::Spectrogram;
pub use stft::{InverseStftStream, MAX_AMPLITUDE, Padding, Stft, StftSettings, StftStream, Window};
pub use views::{Pooling, Views};

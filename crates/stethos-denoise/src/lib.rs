#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod analysis;
mod classical;
mod curve;
#[cfg(feature = "network")]
pub mod deep_xi;
mod denoiser;
mod error;
mod gain;
mod snr;

pub use denoiser::{Denoiser, Stream, si_sdr};
pub use error::{Error, Result};
pub use gain::Gain;
pub use snr::Snr;

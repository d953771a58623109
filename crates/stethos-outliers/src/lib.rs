#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod calibration;
mod error;
mod gamma;
mod gaussian;
mod matrix;
mod mixture;
mod rate;
mod scatter;
mod scores;
mod spectral;
mod standardiser;

pub use calibration::{Calibration, calibrated_threshold, p_value};
pub use error::{Error, Result};
pub use gamma::gamma_threshold;
pub use gaussian::Gaussian;
pub use mixture::{Convergence, Mixture, MixtureSettings};
pub use rate::FalseAlarmRate;
pub use scatter::Scatter;
pub use spectral::{Bump, LevelGaussian, Locator, Probes, Residual};
pub use standardiser::Standardiser;

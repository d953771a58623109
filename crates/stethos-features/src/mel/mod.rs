//! Log-mel spectrograms.

mod decibels;
mod filter_bank;
mod log_mel;
mod scale;
mod settings;

pub use decibels::FLOOR_DB;
pub use log_mel::{LogMel, LogMelStream};
pub use settings::MelSettings;

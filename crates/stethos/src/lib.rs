#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod activity;
pub mod bench;
mod clip;
mod denoiser;
mod detector;
mod device;
mod error;
mod event;
mod excerpt;
mod files;
mod fit;
mod front_end;
mod lasting;
mod method;
pub mod methods;
mod mix;
mod model_file;
mod monitor;
mod output;
mod read_ahead;
mod reason;
mod verdict;

pub use clip::Clip;
pub use denoiser::Denoiser;
#[cfg(feature = "networks")]
pub use denoiser::DenoiserBuilder;
pub use detector::{Calibration, Detector, Scope};
pub use device::Device;
pub use error::{Error, Result};
pub use event::{Event, Stage};
pub use excerpt::Excerpt;
pub use files::{Files, find_files};
pub use fit::{DetectorBuilder, ThresholdRule};
pub use front_end::FrontEnd;
pub use method::{
    AnyMethod, DetectActivity, HeldOut, IntoMethod, Labels, Method, Needs, Registry, Score, Scorer, Training,
};
pub use mix::{Mixed, Mixer};
#[cfg(feature = "networks")]
pub use model_file::checkpoint::remove_checkpoint;
pub use model_file::{FORMAT_VERSION, State};
pub use monitor::{Heard, Monitor, Observation};
pub use reason::{Change, Reason};
pub use stethos_audio::{self as audio, Activity, ActivityLog, Channel};
pub use stethos_denoise as denoise;
pub use stethos_eval as eval;
pub use stethos_features::{self as features, Spectrogram};
pub use stethos_outliers as outliers;
pub use verdict::{Verdict, WindowScore};

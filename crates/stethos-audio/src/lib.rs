#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]

mod activity;
mod audio;
mod decode;
mod error;
mod limits;
mod mix;
mod moment;
mod mono;
mod pipe;
mod reader;
mod resampler;
mod warning;
mod wav_writer;

pub use activity::{Activity, ActivityLog, LogOptions};
pub use audio::Audio;
pub use decode::is_audio_file;
pub use error::{Error, Origin, Result};
pub use limits::{MAX_AMPLITUDE, MAX_CHANNELS, MAX_SAMPLES_IN_MEMORY, SAMPLE_RATES};
pub use mix::{NoiseBank, NoiseStretch, energy, mean_power};
pub use moment::{DateOrder, Moment, UtcOffset};
pub use mono::Channel;
pub use pipe::{Pcm, PipeReader};
pub use reader::Reader;
pub use resampler::Resampler;
pub use warning::Warning;
pub use wav_writer::{WavEncoding, WavWriter, write_wav, write_wav_16};

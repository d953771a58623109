//! From a file to blocks of samples.

mod container;
mod decoder;
mod guard;
mod signature;
mod wav;
mod wav_format;

pub(crate) use decoder::Decoder;
pub use signature::is_audio_file;

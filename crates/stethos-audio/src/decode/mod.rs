//! From a file to blocks of samples.

mod container;
mod decoder;
mod guard;
mod signature;
mod wav;
mod wav_format;
mod wav_header;

pub(crate) use decoder::Decoder;
pub use signature::is_audio_file;
pub(crate) use wav_format::WavFormat;
pub(crate) use wav_header::Header;

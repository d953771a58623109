//! From a file to blocks of samples.

mod aiff;
mod bext;
mod chunks;
mod container;
mod decoder;
mod guard;
mod mp4;
mod pcm;
mod pcm_format;
mod signature;
mod wav;
mod wav_format;
mod wav_header;

pub(crate) use bext::broadcast_start;
pub(crate) use decoder::Decoder;
pub(crate) use pcm_format::PcmFormat;
pub use signature::is_audio_file;
pub(crate) use wav_format::WavFormat;
pub(crate) use wav_header::Header;

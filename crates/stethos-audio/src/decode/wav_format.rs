//! The `fmt ` chunk of a WAV file: how its samples are encoded.

use std::path::Path;

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::{AudioCodecId, AudioCodecParameters, well_known as codecs};

use crate::limits::{check_channels, check_rate};
use crate::{Error, Pcm, Result};

/// The length of the chunk in its longest, extensible form.
pub(crate) const FORMAT_BYTES: usize = 40;

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const EXTENSIBLE: u16 = 0xFFFE;

#[derive(Debug)]
pub(crate) struct WavFormat {
    pub(crate) rate: u32,
    /// The bytes of one sample of every channel.
    pub(crate) frame_bytes: u64,
    pub(crate) is_24_in_32: bool,
    pub(crate) channels: u16,
    codec: AudioCodecId,
}

impl WavFormat {
    /// Parses the chunk, filled up with zeros.
    pub(crate) fn parse(path: &Path, chunk: &[u8; FORMAT_BYTES]) -> Result<Self> {
        let short = |at: usize| u16::from_le_bytes([chunk[at], chunk[at + 1]]);
        let long = |at: usize| u32::from(short(at)) | u32::from(short(at + 2)) << 16;
        let (channels, rate, byte_rate, block_align, bits) = (short(2), long(4), long(8), short(12), short(14));
        // The channel mask is ignored: channels are chosen by index.
        let (tag, valid_bits) = if short(0) == EXTENSIBLE { (short(24), short(18)) } else { (short(0), bits) };
        check_channels(&path.into(), channels.into())?;
        check_rate(&path.into(), rate)?;

        let is_padded = tag == PCM && bits == 24 && block_align == 4 * channels;
        let sample_bytes = if is_padded { 4 } else { bits.div_ceil(8) };
        let codec = codec(tag, sample_bytes).ok_or_else(|| Error::unsupported(path, describe(tag, bits)))?;
        let frame_bytes = sample_bytes * channels;
        // Too small an alignment cannot be true; too large a one may mean padding of an unknown kind.
        let byte_rate_agrees = byte_rate == rate * u32::from(frame_bytes);
        if block_align > frame_bytes || (block_align < frame_bytes && !byte_rate_agrees) {
            let layout = format!("WAV with {channels} channels of {bits} bits in frames of {block_align} bytes");
            return Err(Error::unsupported(path, layout));
        }
        let is_24_in_32 = tag == PCM && sample_bytes == 4 && valid_bits == 24;
        Ok(Self { rate, frame_bytes: frame_bytes.into(), is_24_in_32, channels, codec })
    }

    /// The format of samples without a header.
    pub(crate) fn raw(path: &Path, encoding: Pcm, channels: u16, rate: u32) -> Result<Self> {
        check_channels(&path.into(), channels.into())?;
        check_rate(&path.into(), rate)?;
        let (codec, sample_bytes) = match encoding {
            Pcm::S16 => (codecs::CODEC_ID_PCM_S16LE, 2),
            Pcm::S24 => (codecs::CODEC_ID_PCM_S24LE, 3),
            Pcm::S32 => (codecs::CODEC_ID_PCM_S32LE, 4),
            Pcm::F32 => (codecs::CODEC_ID_PCM_F32LE, 4),
        };
        Ok(Self { rate, frame_bytes: sample_bytes * u64::from(channels), is_24_in_32: false, channels, codec })
    }

    pub(crate) fn codec_parameters(&self, frames_per_packet: u64) -> AudioCodecParameters {
        let mut parameters = AudioCodecParameters::new();
        parameters
            .for_codec(self.codec)
            .with_sample_rate(self.rate)
            .with_channels(Channels::Discrete(self.channels))
            .with_max_frames_per_packet(frames_per_packet);
        parameters
    }
}

/// Depths between whole bytes fill their slot from the top, so the slot alone decides.
fn codec(tag: u16, sample_bytes: u16) -> Option<AudioCodecId> {
    Some(match (tag, sample_bytes) {
        (PCM, 1) => codecs::CODEC_ID_PCM_U8,
        (PCM, 2) => codecs::CODEC_ID_PCM_S16LE,
        (PCM, 3) => codecs::CODEC_ID_PCM_S24LE,
        (PCM, 4) => codecs::CODEC_ID_PCM_S32LE,
        (FLOAT, 4) => codecs::CODEC_ID_PCM_F32LE,
        (FLOAT, 8) => codecs::CODEC_ID_PCM_F64LE,
        (A_LAW, 1) => codecs::CODEC_ID_PCM_ALAW,
        (MU_LAW, 1) => codecs::CODEC_ID_PCM_MULAW,
        _ => return None,
    })
}

fn describe(tag: u16, bits: u16) -> String {
    match tag {
        PCM => format!("WAV with {bits}-bit integers"),
        FLOAT => format!("WAV with {bits}-bit floats"),
        0x02 | 0x11 => "ADPCM in WAV".to_owned(),
        0x31 => "GSM in WAV".to_owned(),
        0x50 | 0x55 => "MPEG audio in WAV".to_owned(),
        _ => format!("WAV with encoding {tag:#06x}"),
    }
}

//! The `fmt ` chunk of a WAV file: how its samples are encoded.

use std::path::Path;

use symphonia::core::codecs::audio::{AudioCodecId, well_known as codecs};

use super::pcm_format::PcmFormat;
use crate::{Error, Result};

/// The length of the chunk in its longest, extensible form.
pub(crate) const FORMAT_BYTES: usize = 40;

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const A_LAW: u16 = 6;
const MU_LAW: u16 = 7;
const EXTENSIBLE: u16 = 0xFFFE;

#[derive(Debug)]
pub(crate) struct WavFormat {
    pub(crate) pcm: PcmFormat,
    pub(super) is_24_in_32: bool,
    pub(super) is_extensible: bool,
}

impl WavFormat {
    /// Parses the chunk, filled up with zeros.
    pub(crate) fn parse(path: &Path, chunk: &[u8; FORMAT_BYTES]) -> Result<Self> {
        let short = |at: usize| u16::from_le_bytes([chunk[at], chunk[at + 1]]);
        let long = |at: usize| u32::from(short(at)) | u32::from(short(at + 2)) << 16;
        let (channels, rate, byte_rate, bits) = (short(2), long(4), u64::from(long(8)), short(14));
        let (block_align, is_extensible) = (u64::from(short(12)), short(0) == EXTENSIBLE);
        // The channel mask is ignored: channels are chosen by index.
        let (tag, valid_bits) = if is_extensible { (short(24), short(18)) } else { (short(0), bits) };

        let is_padded = tag == PCM && bits == 24 && block_align == 4 * u64::from(channels);
        let sample_bytes = if is_padded { 4 } else { bits.div_ceil(8) };
        let codec = codec(tag, sample_bytes).ok_or_else(|| Error::unsupported(path, describe(tag, bits)))?;
        let pcm = PcmFormat::new(path, codec, sample_bytes, channels, rate)?;
        // Too small an alignment cannot be true; too large a one may mean padding of an unknown kind.
        let byte_rate_agrees = byte_rate == u64::from(rate) * pcm.frame_bytes;
        if block_align > pcm.frame_bytes || (block_align < pcm.frame_bytes && !byte_rate_agrees) {
            let layout = format!("WAV with {channels} channels of {bits} bits in frames of {block_align} bytes");
            return Err(Error::unsupported(path, layout));
        }
        Ok(Self { pcm, is_24_in_32: tag == PCM && sample_bytes == 4 && valid_bits == 24, is_extensible })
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

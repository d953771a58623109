//! Finds the samples in an AIFF or AIFF-C file. symphonia's own reader panics on malformed headers.

use std::fs::File;
use std::io::{self, Seek};
use std::path::Path;

use symphonia::core::codecs::audio::well_known as codecs;

use super::chunks::{Chunks, FILE_HEADER_BYTES, header_error, read_array, read_padded};
use super::pcm::PcmData;
use super::pcm_format::PcmFormat;
use crate::{Error, Result, Warning};

/// The `COMM` chunk up to the end of AIFF-C's compression type.
const COMMON_BYTES: usize = 22;
/// The offset and block size in front of the samples.
const SOUND_HEADER_BYTES: u64 = 8;

pub(super) fn open(path: &Path, mut file: File, warnings: &mut Vec<Warning>) -> Result<PcmData> {
    let failed = |cause| header_error(path, "it lacks its common chunk or its sound chunk", cause);
    let (common, start, size) = read_header(&mut file).map_err(failed)?;
    let (data, warning) =
        PcmData::open(file, Chunks::Aiff, &parse_common(path, common)?, start, size).map_err(failed)?;
    warnings.extend(warning);
    Ok(data)
}

/// The common chunk, and the start and declared size of the samples.
fn read_header(file: &mut File) -> io::Result<([u8; COMMON_BYTES], u64, u64)> {
    let chunks = file.stream_position()? + FILE_HEADER_BYTES..u64::MAX;
    let common = Chunks::Aiff.find(file, chunks.clone(), b"COMM")?;
    let common = read_padded(file, common.end - common.start)?;
    let sound = Chunks::Aiff.find(file, chunks, b"SSND")?;
    let start = sound.start + SOUND_HEADER_BYTES + u64::from(u32::from_be_bytes(read_array(file)?));
    Ok((common, start, sound.end.saturating_sub(start)))
}

fn parse_common(path: &Path, chunk: [u8; COMMON_BYTES]) -> Result<PcmFormat> {
    let short = |at: usize| u16::from_be_bytes([chunk[at], chunk[at + 1]]);
    let (channels, bits) = (short(0), short(6));
    // The rate is an 80-bit float: a biased exponent, then a mantissa whose first bit counts 1.
    let mantissa = f64::from(u32::from(short(10)) << 16 | u32::from(short(12))) / f64::from(1u32 << 31);
    let rate = (mantissa * 2f64.powi(i32::from(short(8)) - 16_383)).round() as u32;
    let compression = chunk[18..].to_ascii_lowercase();
    let (codec, sample_bytes) = match (compression.as_slice(), bits.div_ceil(8)) {
        // Plain AIFF has no compression type.
        (b"\0\0\0\0" | b"none" | b"twos" | b"in24" | b"in32", bytes @ 1..=4) => {
            use codecs::{CODEC_ID_PCM_S8, CODEC_ID_PCM_S16BE, CODEC_ID_PCM_S24BE, CODEC_ID_PCM_S32BE};
            let by_size = [CODEC_ID_PCM_S8, CODEC_ID_PCM_S16BE, CODEC_ID_PCM_S24BE, CODEC_ID_PCM_S32BE];
            (by_size[usize::from(bytes) - 1], bytes)
        }
        (b"sowt", 2) => (codecs::CODEC_ID_PCM_S16LE, 2),
        (b"sowt" | b"42ni", 3) => (codecs::CODEC_ID_PCM_S24LE, 3),
        (b"sowt" | b"23ni", 4) => (codecs::CODEC_ID_PCM_S32LE, 4),
        (b"raw ", 1) => (codecs::CODEC_ID_PCM_U8, 1),
        (b"fl32", _) => (codecs::CODEC_ID_PCM_F32BE, 4),
        (b"fl64", _) => (codecs::CODEC_ID_PCM_F64BE, 8),
        (b"alaw", _) => (codecs::CODEC_ID_PCM_ALAW, 1),
        (b"ulaw", _) => (codecs::CODEC_ID_PCM_MULAW, 1),
        _ => {
            let encoding = compression.escape_ascii();
            return Err(Error::unsupported(path, format!("AIFF with {bits} bits in the encoding `{encoding}`")));
        }
    };
    PcmFormat::new(path, codec, sample_bytes, channels, rate)
}

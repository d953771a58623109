//! Finds the samples in a WAV or RF64 file.

use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::path::Path;

use super::chunks::{CHUNK_HEADER_BYTES, Chunks, header_error};
use super::pcm::PcmData;
use super::wav_format::WavFormat;
use super::wav_header::Header;
use crate::{Result, Warning};

pub(super) fn open(path: &Path, mut file: File, warnings: &mut Vec<Warning>) -> Result<PcmData> {
    let failed = |cause| header_error(path, "it has no format chunk followed by a data chunk", cause);
    let start = file.stream_position().map_err(failed)?;
    let header = Header::read(&mut BufReader::new(&file)).map_err(failed)?;
    let format = WavFormat::parse(path, &header.format)?;
    let declared_end = header.riff_size.saturating_add(start + CHUNK_HEADER_BYTES);
    let riff_size_is_wrong = declared_end != file.metadata().map_err(failed)?.len();
    let (mut data, warning) =
        PcmData::open(file, Chunks::Wav, &format.pcm, start + header.data_start, header.data_size).map_err(failed)?;
    warnings.extend(warning.or(riff_size_is_wrong.then_some(Warning::WrongRiffSize)));
    if format.is_24_in_32 {
        let warning = justification(&mut data, format.is_extensible).map_err(failed)?;
        if warning == Some(Warning::RightJustified) {
            data.codec.with_bits_per_sample(32).with_bits_per_coded_sample(24);
        }
        warnings.extend(warning);
        data.rewind().map_err(failed)?;
    }
    Ok(data)
}

/// Warns if 24-bit samples sit in the low bytes of their slots, as ALSA writes them, or may do so.
///
/// No header tells. The top byte is then zero throughout, or the sign throughout.
fn justification(data: &mut PcmData, is_extensible: bool) -> io::Result<Option<Warning>> {
    let (mut is_zero_filled, mut is_sign_filled) = (true, true);
    let (mut uses_bottom_byte, mut has_sound, mut just_below_zero, mut just_above_zero) = (false, false, false, false);
    while let Some(packet) = data.next_packet()? {
        for &[bottom, low, high, top] in packet.data.as_chunks::<4>().0 {
            is_zero_filled &= top == 0;
            is_sign_filled &= top == if high < 0x80 { 0 } else { 0xFF };
            uses_bottom_byte |= bottom != 0;
            has_sound |= low != 0 || high != 0;
            just_below_zero |= high >= 0xC0;
            just_above_zero |= high < 0x40;
        }
        if !is_zero_filled && !is_sign_filled {
            return Ok(None);
        }
    }
    // With the bottom byte unused, sound widened from 16 bits has the very bytes of left-justified sound
    // below -48 dBFS. Only the plain header is ALSA's, and only its samples wrap around at zero.
    let wraps_around = is_zero_filled && just_below_zero && just_above_zero;
    if uses_bottom_byte || wraps_around || (has_sound && !is_extensible) {
        return Ok(Some(Warning::RightJustified));
    }
    Ok(has_sound.then_some(Warning::MaybeRightJustified))
}

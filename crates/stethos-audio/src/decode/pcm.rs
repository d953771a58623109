//! The uncompressed samples of a WAV or AIFF file, whatever size its header claims for them.
//!
//! symphonia's own readers trust that size, and so read a recording that lost power as shorter than
//! it is. It still decodes the samples.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

use super::chunks::{CHUNK_HEADER_BYTES, Chunks};
use super::pcm_format::PcmFormat;
use crate::Warning;

const FRAMES_PER_PACKET: u64 = 4096;
/// What recorders write while they do not know the size: 0, or the largest signed or unsigned number.
const PLACEHOLDER_SIZES: [u64; 3] = [0, i32::MAX as u64, u32::MAX as u64];
/// Metadata that is told by its name alone, so that it is not taken for sound even when it is cut.
const TRAILERS: [&[u8]; 7] = [b"LIST", b"iXML", b"bext", b"id3 ", b"ID3 ", b"ID3\x03", b"ID3\x04"];
const ID3V1_BYTES: u64 = 128;

/// The samples, as packets.
pub(super) struct PcmData {
    pub(super) codec: AudioCodecParameters,
    samples: io::Take<File>,
    start: u64,
    size: u64,
    frame_bytes: u64,
}

impl PcmData {
    /// Takes the samples from `start` on, and tells what is wrong with their `declared` size.
    pub(super) fn open(
        mut file: File,
        chunks: Chunks,
        format: &PcmFormat,
        start: u64,
        declared: u64,
    ) -> io::Result<(Self, Option<Warning>)> {
        let available = file.metadata()?.len().saturating_sub(start);
        let seconds = (available / format.frame_bytes) as f64 / f64::from(format.rate);
        let (size, warning) = if declared <= available && ends_as_declared(&mut file, chunks, start, declared)? {
            (declared, None)
        } else if declared > available && !PLACEHOLDER_SIZES.contains(&declared) {
            (available, Some(Warning::Truncated { seconds }))
        } else {
            (available, Some(Warning::NotFinalised { seconds }))
        };
        let codec = format.codec_parameters(FRAMES_PER_PACKET);
        let mut data = Self { codec, samples: file.take(0), start, size, frame_bytes: format.frame_bytes };
        data.rewind()?;
        Ok((data, warning))
    }

    pub(super) fn frames_left(&self) -> u64 {
        self.samples.limit() / self.frame_bytes
    }

    pub(super) fn next_packet(&mut self) -> io::Result<Option<Packet>> {
        let frames = self.frames_left().min(FRAMES_PER_PACKET);
        let mut bytes = vec![0; (frames * self.frame_bytes) as usize];
        self.samples.read_exact(&mut bytes)?;
        Ok((frames > 0).then(|| Packet::new(0, Timestamp::ZERO, Duration::from(frames), bytes)))
    }

    pub(super) fn rewind(&mut self) -> io::Result<()> {
        self.samples.set_limit(self.size);
        self.samples.get_mut().seek(SeekFrom::Start(self.start)).map(drop)
    }
}

/// Whether metadata or nothing follows the declared samples, with or without a padding byte.
fn ends_as_declared(file: &mut File, chunks: Chunks, start: u64, declared: u64) -> io::Result<bool> {
    let (end, file_size) = (start + declared, file.metadata()?.len());
    for position in end..=end + declared % 2 {
        let left = file_size.saturating_sub(position);
        if left < CHUNK_HEADER_BYTES {
            return Ok(declared > 0);
        }
        file.seek(SeekFrom::Start(position))?;
        let (id, size) = chunks.header(file)?;
        let is_chunk = id.iter().all(|byte| matches!(byte, b' '..=b'~')) && size <= left - CHUNK_HEADER_BYTES;
        // Sound that stops dead looks like an empty chunk, so such a chunk must end the file.
        if (is_chunk && (size > 0 || left == CHUNK_HEADER_BYTES))
            || TRAILERS.contains(&id.as_slice())
            || (id.starts_with(b"TAG") && left == ID3V1_BYTES)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

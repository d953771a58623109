//! Finds the samples in a WAV or RF64 file, whatever sizes its header claims.
//!
//! symphonia's own WAV reader trusts those sizes, and so reads a recording that lost power as
//! shorter than it is. It still decodes the samples.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;

use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::packet::Packet;
use symphonia::core::units::{Duration, Timestamp};

use super::wav_format::WavFormat;
use super::wav_header::{CHUNK_HEADER_BYTES, Header, chunk_header};
use crate::{Error, Result, Warning};

const FRAMES_PER_PACKET: u64 = 4096;
/// What recorders write while they do not know the size: 0, or the largest signed or unsigned number.
const PLACEHOLDER_SIZES: [u64; 3] = [0, i32::MAX as u64, u32::MAX as u64];
/// Metadata that is told by its name alone, so that it is not taken for sound even when it is cut.
const TRAILERS: [&[u8]; 6] = [b"LIST", b"iXML", b"bext", b"id3 ", b"ID3\x03", b"ID3\x04"];
const ID3V1_BYTES: u64 = 128;

/// The samples of a WAV file, as packets.
pub(super) struct WavData {
    samples: io::Take<File>,
    frame_bytes: u64,
}

impl WavData {
    pub(super) fn open(
        path: &Path,
        mut file: File,
        warnings: &mut Vec<Warning>,
    ) -> Result<(Self, AudioCodecParameters)> {
        let failed = |cause: io::Error| match cause.kind() {
            ErrorKind::UnexpectedEof | ErrorKind::InvalidData => {
                Error::damaged(path, "it has no format chunk followed by a data chunk")
            }
            _ => Error::io(path, cause),
        };
        let header = file.rewind().and_then(|()| Header::read(&mut io::BufReader::new(&file))).map_err(failed)?;
        let format = WavFormat::parse(path, &header.format)?;
        let (bytes, warning) = header.true_data_size(&mut file, &format).map_err(failed)?;
        warnings.extend(warning);

        let mut codec = format.codec_parameters(FRAMES_PER_PACKET);
        let mut data = Self { samples: file.take(0), frame_bytes: format.frame_bytes };
        data.select(header.data_start, bytes).map_err(failed)?;
        if format.is_24_in_32 {
            if data.is_right_justified().map_err(failed)? {
                codec.with_bits_per_sample(32).with_bits_per_coded_sample(24);
                warnings.push(Warning::RightJustified);
            }
            data.select(header.data_start, bytes).map_err(failed)?;
        }
        Ok((data, codec))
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

    fn select(&mut self, start: u64, bytes: u64) -> io::Result<()> {
        self.samples.set_limit(bytes);
        self.samples.get_mut().seek(SeekFrom::Start(start)).map(drop)
    }

    /// Whether 24-bit samples sit in the low bytes of their slots, as ALSA writes them.
    ///
    /// No header tells. The top byte is then zero or the sign throughout, while the bottom one is in use.
    fn is_right_justified(&mut self) -> io::Result<bool> {
        let mut uses_bottom_byte = false;
        while let Some(packet) = self.next_packet()? {
            for &[bottom, _, high, top] in packet.data.as_chunks::<4>().0 {
                if top != 0 && !(top == 0xFF && high >= 0x80) {
                    return Ok(false);
                }
                uses_bottom_byte |= bottom != 0;
            }
        }
        Ok(uses_bottom_byte)
    }
}

impl Header {
    /// The number of bytes that really are samples, and what is wrong with the header.
    fn true_data_size(&self, file: &mut File, format: &WavFormat) -> io::Result<(u64, Option<Warning>)> {
        let file_size = file.metadata()?.len();
        let available = file_size.saturating_sub(self.data_start);
        if self.data_size <= available && self.data_ends_as_declared(file, file_size)? {
            let riff_size_is_right = self.riff_size.saturating_add(CHUNK_HEADER_BYTES) == file_size;
            return Ok((self.data_size, (!riff_size_is_right).then_some(Warning::WrongRiffSize)));
        }
        let seconds = (available / format.frame_bytes) as f64 / f64::from(format.rate);
        let is_cut = self.data_size > available && !PLACEHOLDER_SIZES.contains(&self.data_size);
        Ok((available, Some(if is_cut { Warning::Truncated { seconds } } else { Warning::NotFinalised { seconds } })))
    }

    /// Whether metadata or nothing follows the declared samples, with or without a padding byte.
    fn data_ends_as_declared(&self, file: &mut File, file_size: u64) -> io::Result<bool> {
        let end = self.data_start + self.data_size;
        for position in end..=end + self.data_size % 2 {
            let left = file_size.saturating_sub(position);
            if left < CHUNK_HEADER_BYTES {
                return Ok(self.data_size > 0);
            }
            let (id, size) = chunk_at(file, position)?;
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
}

/// The name and size of the chunk at `position`.
fn chunk_at(file: &mut File, position: u64) -> io::Result<([u8; 4], u64)> {
    file.seek(SeekFrom::Start(position))?;
    chunk_header(file)
}

//! The named, sized chunks that WAV, AIFF and MP4 files are made of.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use crate::Error;

pub(super) const CHUNK_HEADER_BYTES: u64 = 8;
/// The name, size and type at the start of a WAV or AIFF file.
pub(super) const FILE_HEADER_BYTES: u64 = 12;
/// Bounds the search in a file that is all zeros or tiny chunks.
pub(super) const MAX_CHUNKS: usize = 10_000;

/// How a format lays out the header of a chunk.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Chunks {
    Wav,
    Aiff,
    Mp4,
}

impl Chunks {
    /// The name of the next chunk, and the size of its body.
    pub(super) fn header(self, input: &mut impl Read) -> io::Result<([u8; 4], u64)> {
        let (first, second) = (read_array(input)?, read_array(input)?);
        Ok(match self {
            Self::Wav => (first, u32::from_le_bytes(second).into()),
            Self::Aiff => (first, u32::from_be_bytes(second).into()),
            Self::Mp4 => match u32::from_be_bytes(first) {
                // A 64-bit size follows.
                1 => (second, u64::from_be_bytes(read_array(input)?).saturating_sub(2 * CHUNK_HEADER_BYTES)),
                size => (second, u64::from(size).saturating_sub(CHUNK_HEADER_BYTES)),
            },
        })
    }

    /// The body of the first chunk named `id` that starts `within` the file. Leaves the file at its start.
    pub(super) fn find(self, file: &mut File, within: Range<u64>, id: &[u8; 4]) -> io::Result<Range<u64>> {
        let (mut position, end) = (within.start, within.end.min(file.metadata()?.len()));
        for _ in 0..MAX_CHUNKS {
            if position >= end {
                break;
            }
            file.seek(SeekFrom::Start(position))?;
            let (found, size) = self.header(file)?;
            let start = file.stream_position()?;
            let body = start..start.saturating_add(size);
            if found == *id {
                return Ok(body);
            }
            position = if self == Self::Mp4 { body.end } else { body.end + size % 2 };
        }
        Err(ErrorKind::UnexpectedEof.into())
    }
}

pub(super) fn read_array<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

/// The first bytes of a chunk of `size` bytes, filled up with zeros.
pub(super) fn read_padded<const N: usize>(input: &mut impl Read, size: u64) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes[..size.min(N as u64) as usize]).map(|()| bytes)
}

/// Takes a header that is cut or malformed for damage, with this `reason`.
pub(super) fn header_error(path: &Path, reason: &str, cause: io::Error) -> Error {
    match cause.kind() {
        ErrorKind::UnexpectedEof | ErrorKind::InvalidData => Error::damaged(path, reason),
        _ => Error::io(path, cause),
    }
}

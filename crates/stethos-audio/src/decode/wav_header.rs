//! The chunks in front of a WAV file's samples. They are read in order, so a pipe will do.

use std::io::{self, ErrorKind, Read};

use super::wav_format::FORMAT_BYTES;

const RIFF_HEADER_BYTES: u64 = 12;
pub(super) const CHUNK_HEADER_BYTES: u64 = 8;
/// Bounds the search for the samples in a file that is all zeros or tiny chunks.
const MAX_CHUNKS: usize = 10_000;

pub(crate) struct Header {
    pub(crate) format: [u8; FORMAT_BYTES],
    pub(super) riff_size: u64,
    pub(super) data_start: u64,
    pub(crate) data_size: u64,
}

impl Header {
    /// Reads from the start of the input up to the first sample.
    pub(crate) fn read(input: &mut impl Read) -> io::Result<Self> {
        let (_, mut riff_size) = chunk_header(input)?;
        if read_array(input)? != *b"WAVE" {
            return Err(ErrorKind::InvalidData.into());
        }
        let (mut format, mut long_data_size, mut position, mut may_be_padded) = (None, None, RIFF_HEADER_BYTES, false);
        for _ in 0..MAX_CHUNKS {
            // Chunks are padded to an even size with a zero, but some writers forget to.
            let first = read_array::<1>(input)?;
            let padding = usize::from(may_be_padded && first == [0]);
            let (id, size) = chunk_header(&mut first[padding..].chain(&mut *input))?;
            position += padding as u64 + CHUNK_HEADER_BYTES;
            let mut body = input.take(size);
            match (&id, format) {
                (b"ds64", _) => {
                    riff_size = u64::from_le_bytes(read_array(&mut body)?);
                    long_data_size = Some(u64::from_le_bytes(read_array(&mut body)?));
                }
                (b"fmt ", _) => {
                    let mut chunk = [0; FORMAT_BYTES];
                    body.read_exact(&mut chunk[..FORMAT_BYTES.min(size as usize)])?;
                    format = Some(chunk);
                }
                (b"data", Some(format)) => {
                    let data_size = long_data_size.filter(|_| size == u64::from(u32::MAX)).unwrap_or(size);
                    return Ok(Self { format, riff_size, data_start: position, data_size });
                }
                _ => {}
            }
            io::copy(&mut body, &mut io::sink())?;
            (position, may_be_padded) = (position + size, size % 2 == 1);
        }
        Err(ErrorKind::UnexpectedEof.into())
    }
}

/// The name and size of the next chunk.
pub(super) fn chunk_header(input: &mut impl Read) -> io::Result<([u8; 4], u64)> {
    Ok((read_array(input)?, u32::from_le_bytes(read_array(input)?).into()))
}

fn read_array<const N: usize>(input: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    input.read_exact(&mut bytes).map(|()| bytes)
}

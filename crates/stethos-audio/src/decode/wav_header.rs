//! The chunks in front of a WAV file's samples. They are read in order, so a pipe will do.

use std::io::{self, ErrorKind, Read};

use super::bext::BEXT_BYTES;
use super::chunks::{CHUNK_HEADER_BYTES, Chunks, FILE_HEADER_BYTES, MAX_CHUNKS, read_array, read_padded};
use super::wav_format::FORMAT_BYTES;

pub(crate) struct Header {
    pub(crate) format: [u8; FORMAT_BYTES],
    pub(super) bext: Option<[u8; BEXT_BYTES]>,
    pub(super) riff_size: u64,
    pub(super) data_start: u64,
    pub(crate) data_size: u64,
}

impl Header {
    /// Reads from the start of the input up to the first sample.
    pub(crate) fn read(input: &mut impl Read) -> io::Result<Self> {
        let (_, mut riff_size) = Chunks::Wav.header(input)?;
        if read_array(input)? != *b"WAVE" {
            return Err(ErrorKind::InvalidData.into());
        }
        let (mut format, mut long_data_size, mut position, mut may_be_padded) = (None, None, FILE_HEADER_BYTES, false);
        let mut bext = None;
        for _ in 0..MAX_CHUNKS {
            // Chunks are padded to an even size with a zero, but some writers forget to.
            let first = read_array::<1>(input)?;
            let padding = usize::from(may_be_padded && first == [0]);
            let (id, size) = Chunks::Wav.header(&mut first[padding..].chain(&mut *input))?;
            position += padding as u64 + CHUNK_HEADER_BYTES;
            let mut body = input.take(size);
            match (&id, format) {
                (b"ds64", _) => {
                    riff_size = u64::from_le_bytes(read_array(&mut body)?);
                    long_data_size = Some(u64::from_le_bytes(read_array(&mut body)?));
                }
                (b"fmt ", _) => format = Some(read_padded(&mut body, size)?),
                (b"bext", _) => bext = Some(read_padded(&mut body, size)?),
                (b"data", Some(format)) => {
                    let data_size = long_data_size.filter(|_| size == u64::from(u32::MAX)).unwrap_or(size);
                    return Ok(Self { format, bext, riff_size, data_start: position, data_size });
                }
                _ => {}
            }
            io::copy(&mut body, &mut io::sink())?;
            (position, may_be_padded) = (position + size, size % 2 == 1);
        }
        Err(ErrorKind::UnexpectedEof.into())
    }
}

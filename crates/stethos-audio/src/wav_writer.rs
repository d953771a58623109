use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

use crate::limits::{check_rate, check_samples};
use crate::{Error, Result};

/// The value of a 16-bit sample at full scale.
const INT16_SCALE: f32 = 32_768.0;
/// The samples that go to the file at a time.
const PIECE: usize = 1 << 15;

/// How a [`WavWriter`] stores samples.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum WavEncoding {
    /// 32-bit floats, which keep every sample exactly.
    Float32,
    /// 16-bit integers, rounded to the nearest and clipped at full scale.
    Int16,
}

/// Writes a mono 32-bit float WAV file. If that fails, an existing file stays whole.
pub fn write_wav(path: impl AsRef<Path>, samples: &[f32], rate: u32) -> Result<()> {
    write_whole(path.as_ref(), samples, rate, WavEncoding::Float32).map(drop)
}

/// Like [`write_wav`], with 16-bit samples. Returns how many were beyond full scale and clipped.
pub fn write_wav_16(path: impl AsRef<Path>, samples: &[f32], rate: u32) -> Result<u64> {
    write_whole(path.as_ref(), samples, rate, WavEncoding::Int16)
}

fn write_whole(path: &Path, samples: &[f32], rate: u32, encoding: WavEncoding) -> Result<u64> {
    let mut writer = WavWriter::create(path, rate, encoding)?;
    writer.write(samples)?;
    writer.finish()
}

/// Writes a mono WAV file in pieces, as RF64 if it outgrows 4 GiB.
///
/// Nothing appears at the path until [`finish`](Self::finish) succeeds.
#[derive(Debug)]
pub struct WavWriter {
    path: PathBuf,
    file: BufWriter<AtomicWriteFile>,
    rate: u32,
    encoding: WavEncoding,
    written: u64,
    clipped: u64,
}

impl WavWriter {
    /// Starts a file of samples at `rate` Hz.
    pub fn create(path: impl AsRef<Path>, rate: u32, encoding: WavEncoding) -> Result<Self> {
        let path = path.as_ref();
        check_rate(&path.into(), rate)?;
        let failed = |cause| Error::io(path, cause);
        let mut file = BufWriter::with_capacity(4 * PIECE, AtomicWriteFile::open(path).map_err(failed)?);
        file.write_all(&header(encoding, rate, 0)).map_err(failed)?;
        Ok(Self { path: path.to_owned(), file, rate, encoding, written: 0, clipped: 0 })
    }

    /// Appends `samples`, which must be finite.
    pub fn write(&mut self, samples: &[f32]) -> Result<()> {
        check_samples(&self.path.as_path().into(), samples, self.written, self.rate)?;
        samples
            .chunks(PIECE)
            .try_for_each(|piece| self.write_piece(piece))
            .map_err(|cause| Error::io(&self.path, cause))
    }

    /// Completes the file and moves it into place. Returns the number of samples that were clipped.
    pub fn finish(self) -> Result<u64> {
        let header = header(self.encoding, self.rate, self.written);
        let commit = || {
            let mut file = self.file.into_inner()?;
            file.rewind()?;
            file.write_all(&header)?;
            file.commit()
        };
        commit().map_err(|cause| Error::io(&self.path, cause))?;
        Ok(self.clipped)
    }

    fn write_piece(&mut self, samples: &[f32]) -> io::Result<()> {
        self.written += samples.len() as u64;
        match self.encoding {
            WavEncoding::Float32 => self
                .file
                .write_all(samples.iter().map(|sample| sample.to_le_bytes()).collect::<Vec<_>>().as_flattened()),
            WavEncoding::Int16 => {
                self.clipped += samples.iter().filter(|sample| sample.abs() > 1.0).count() as u64;
                // The cast saturates.
                let bytes = |sample: &f32| ((sample * INT16_SCALE).round() as i16).to_le_bytes();
                self.file.write_all(samples.iter().map(bytes).collect::<Vec<_>>().as_flattened())
            }
        }
    }
}

/// The header, of one length for any number of samples: a `JUNK` chunk keeps room for RF64's sizes.
fn header(encoding: WavEncoding, rate: u32, samples: u64) -> Vec<u8> {
    const HEADER_BYTES: u64 = 82;
    let (tag, sample_bytes): (u16, u16) = match encoding {
        WavEncoding::Float32 => (3, 4),
        WavEncoding::Int16 => (1, 2),
    };
    let data_size = samples * u64::from(sample_bytes);
    let riff_size = HEADER_BYTES - 8 + data_size;
    let (magic, sizes_id, short_sizes, long_sizes) = match u32::try_from(riff_size) {
        Ok(riff_size) => (b"RIFF", b"JUNK", [riff_size, data_size as u32], [0; 3]),
        Err(_) => (b"RF64", b"ds64", [u32::MAX; 2], [riff_size, data_size, samples]),
    };
    let (channels, extension_bytes, table_length) = (1u16, 0u16, 0u32);
    let sizes = [long_sizes.map(u64::to_le_bytes).as_flattened(), &table_length.to_le_bytes()].concat();
    let format = [
        [tag, channels].map(u16::to_le_bytes).as_flattened(),
        [rate, rate * u32::from(sample_bytes)].map(u32::to_le_bytes).as_flattened(),
        [sample_bytes, sample_bytes * 8, extension_bytes].map(u16::to_le_bytes).as_flattened(),
    ]
    .concat();
    let chunk = |id: &[u8; 4], size: u32, body: &[u8]| [id, &size.to_le_bytes(), body].concat();
    [
        chunk(magic, short_sizes[0], b"WAVE"),
        chunk(sizes_id, sizes.len() as u32, &sizes),
        chunk(b"fmt ", format.len() as u32, &format),
        chunk(b"data", short_sizes[1], &[]),
    ]
    .concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_over_4_gib_becomes_rf64_in_the_same_room() {
        let long = header(WavEncoding::Float32, 16_000, 1 << 31);
        assert_eq!(long.len(), header(WavEncoding::Float32, 16_000, 0).len());
        assert_eq!(&long[..16], b"RF64\xFF\xFF\xFF\xFFWAVEds64");
        assert_eq!(long[20..28], ((1 << 33) + long.len() as u64 - 8).to_le_bytes());
        assert_eq!(long[28..36], (1u64 << 33).to_le_bytes());
    }
}

//! Spectrograms as NumPy files.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use atomic_write_file::AtomicWriteFile;
use npyz::half::f16;
use npyz::{NpyFile, Order, WriteOptions, WriterBuilder};

use crate::{Error, Result, Spectrogram};

/// NumPy writes about 128 bytes for a plain array.
const MAX_HEADER_BYTES: usize = 4096;

impl Spectrogram {
    /// Reads a frames × bands array of finite f16, f32 or f64 values, in C or Fortran order.
    pub fn read_npy(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|cause| Error::Io { path: path.to_owned(), cause })?;
        parse(&bytes).map_err(|cause| Error::InvalidNpy { path: path.to_owned(), cause })
    }

    /// Writes a frames × bands array of f32 values. If that fails, an existing file stays whole.
    pub fn write_npy(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        write(self, path).map_err(|cause| Error::Io { path: path.to_owned(), cause })
    }
}

fn write(spectrogram: &Spectrogram, path: &Path) -> io::Result<()> {
    let mut file = BufWriter::new(AtomicWriteFile::open(path)?);
    let shape = [spectrogram.frames() as u64, spectrogram.bands() as u64];
    let mut array = WriteOptions::new().default_dtype().shape(&shape).writer(&mut file).begin_nd()?;
    array.extend(spectrogram.values().iter().copied())?;
    array.finish()?;
    file.flush()?;
    file.into_inner()?.commit()
}

fn parse(bytes: &[u8]) -> io::Result<Spectrogram> {
    let header = header_text(bytes).ok_or_else(|| invalid("the header is missing, cut or oversized"))?;
    if !is_plain_array(header) {
        return Err(invalid("the header does not describe a plain array of a possible size"));
    }
    let file = NpyFile::new(bytes)?;
    let &[frames, bands] = file.shape() else {
        return Err(invalid(format!("its shape is {:?}; expected frames x bands", file.shape())));
    };
    let claimed_bytes = file.len().saturating_mul(file.dtype().num_bytes().unwrap_or(1) as u64);
    if claimed_bytes == 0 || claimed_bytes > (bytes.len() - header.len()) as u64 {
        return Err(invalid(format!("it is empty or cut short of its {frames} x {bands} values")));
    }
    let (frames, bands, order) = (frames as usize, bands as usize, file.order());
    let mut values = read_as_f32(file)?;
    if order == Order::Fortran {
        values = (0..values.len()).map(|index| values[index % bands * frames + index / bands]).collect();
    }
    Spectrogram::new(values, bands).map_err(invalid)
}

/// Finds the header before npyz does, which allocates whatever length the file claims for it.
fn header_text(bytes: &[u8]) -> Option<&[u8]> {
    let (length, rest) = match bytes.strip_prefix(b"\x93NUMPY")? {
        [1, _, a, b, rest @ ..] => (u32::from_le_bytes([*a, *b, 0, 0]), rest),
        [_, _, a, b, c, d, rest @ ..] => (u32::from_le_bytes([*a, *b, *c, *d]), rest),
        _ => return None,
    };
    rest.get(..length as usize).filter(|header| header.len() <= MAX_HEADER_BYTES)
}

/// Rules out what npyz does not survive: deep nesting, and a shape whose product overflows.
fn is_plain_array(header: &[u8]) -> bool {
    let text = String::from_utf8_lossy(header);
    let product = text
        .split(|symbol: char| !symbol.is_ascii_digit())
        .filter(|digits| !digits.is_empty())
        .try_fold(1u64, |product, digits| product.checked_mul(digits.parse::<u64>().ok()?.max(1)));
    product.is_some() && text.matches(['{', '(', '[']).count() <= 2
}

fn read_as_f32(file: NpyFile<&[u8]>) -> io::Result<Vec<f32>> {
    let dtype = file.dtype().descr();
    match dtype.trim_matches(['\'', '<', '>']) {
        "f2" => file.data::<f16>().map_err(invalid)?.map(|value| value.map(f32::from)).collect(),
        "f4" => file.into_vec(),
        "f8" => file.data::<f64>().map_err(invalid)?.map(|value| Ok(value? as f32)).collect(),
        _ => Err(invalid(format!("its type is {dtype}; expected float16, float32 or float64"))),
    }
}

fn invalid(reason: impl ToString) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason.to_string())
}

//! Spectrograms in NumPy's file format.
#![cfg(test)]

use stethos_features::{Error, Result, Spectrogram};

fn read(bytes: &[u8]) -> Result<Spectrogram> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Spectrogram::read_npy(&file)
}

fn npy(dtype: &str, fortran: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{dtype}', 'fortran_order': {fortran}, 'shape': {shape}, }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn example() -> Spectrogram {
    Spectrogram::new(vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 3).unwrap()
}

#[test]
fn every_float_type_and_order_is_read() {
    let halves = [0x3C00, 0x4000, 0x4200, 0x4400, 0x4500, 0x4600].map(u16::to_le_bytes);
    let big_endian = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0].map(f32::to_be_bytes);
    let by_column = [1.0, 4.0, 2.0, 5.0, 3.0, 6.0].map(f64::to_le_bytes);
    for bytes in [
        npy("<f2", "False", "(2, 3)", halves.as_flattened()),
        npy(">f4", "False", "(2, 3)", big_endian.as_flattened()),
        npy("<f8", "True", "(2, 3)", by_column.as_flattened()),
    ] {
        assert_eq!(read(&bytes).unwrap(), example());
    }
}

#[test]
fn a_written_file_reads_back() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.npy");
    example().write_npy(&path).unwrap();
    assert_eq!(Spectrogram::read_npy(&path).unwrap(), example());
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    for (bytes, message) in [
        (b"\x93NUMPY\x02\x00\xFF\xFF\xFF\xFF".to_vec(), "header is missing"),
        (npy("<f4", "False", "(1000000000, 128)", &[0; 8]), "cut short"),
        (npy("<f4", "False", "(9999999999999, 9999999999999)", &[]), "possible size"),
        (npy("<f4", "False", &"(".repeat(2000), &[]), "plain array"),
        (npy("<f4", "False", "(0, 128)", &[]), "empty"),
        (npy("<f4", "False", "(2,)", &[0; 8]), "expected frames x bands"),
        (npy("<i4", "False", "(1, 2)", &[0; 8]), "'<i4'"),
        (npy("<f4", "False", "(1, 2)", [0.0, f32::NAN].map(f32::to_le_bytes).as_flattened()), "frame 0, band 1"),
    ] {
        let error = read(&bytes).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn wrong_shapes_are_named() {
    assert!(matches!(example().check_bands(2), Err(Error::Transposed { rows: 2, columns: 3 })));
    assert!(matches!(example().check_bands(4), Err(Error::WrongBandCount { found: 3, expected: 4 })));
    assert!(matches!(Spectrogram::new(vec![0.0; 5], 3), Err(Error::WrongShape { .. })));
}

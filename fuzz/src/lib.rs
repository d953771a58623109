//! What the fuzz targets share.

use std::io::{self, Write};
use std::path::Path;

/// Hands `read` a file that holds `bytes`.
pub fn with_file<T>(bytes: &[u8], read: impl FnOnce(&Path) -> T) -> T {
    let save = || {
        let mut file = tempfile::NamedTempFile::new()?;
        file.write_all(bytes)?;
        io::Result::Ok(file)
    };
    match save() {
        Ok(file) => read(file.path()),
        Err(cause) => panic!("cannot write a temporary file: {cause}"),
    }
}

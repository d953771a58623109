//! What the two experiments need beside the library: stand-in data, the published figures and a plot.

pub mod figure;
pub mod published;
pub mod simulated;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

/// The clips below a folder.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = stethos::find_files([folder]);
    match found.errors.pop() {
        Some(error) => bail!(error),
        None => Ok(found.paths().map(Path::to_owned).collect()),
    }
}

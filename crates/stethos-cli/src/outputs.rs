//! Choosing where to write, without overwriting what was read.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use stethos::Files;

/// Refuses, before any work is done, outputs that are folders or inputs, and makes their folders.
pub(crate) fn prepare<'a>(
    outputs: impl IntoIterator<Item = &'a Path>,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    let outputs: Vec<&Path> = outputs.into_iter().collect();
    let existing: HashSet<PathBuf> = outputs.iter().filter_map(|output| output.canonicalize().ok()).collect();
    let is_output =
        |input: &&Path| !existing.is_empty() && input.canonicalize().is_ok_and(|input| existing.contains(&input));
    if let Some(input) = inputs.into_iter().find(is_output) {
        bail!("{} is an input, and would be overwritten; choose another output", input.display());
    }
    for output in outputs {
        if output.is_dir() {
            bail!("{} is a folder; name a file to write", output.display());
        }
        if let Some(folder) = output.parent() {
            fs::create_dir_all(folder).map_err(|cause| anyhow!("{}: {cause}", folder.display()))?;
        }
    }
    Ok(())
}

/// Like [`prepare`] for one file that is not sound. `-o *.wav` must not cost a user a recording.
pub(crate) fn prepare_file<'a>(output: &'a Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    if stethos::audio::is_audio_file(output)
        && fs::File::open(output).is_ok_and(|mut file| file.read_exact(&mut [0]).is_ok())
    {
        bail!("{} is a recording, and would be overwritten; choose another output", output.display());
    }
    prepare([output], inputs)
}

/// Pairs each file with `folder/<name>.wav`. Subfolders are kept, since they may hold the labels.
pub(crate) fn wav_targets(files: &Files, folder: &Path) -> Result<Vec<(PathBuf, PathBuf)>> {
    let mut taken = HashMap::new();
    let target = |(path, name): (&Path, &Path)| {
        let target = folder.join(name).with_extension("wav");
        // Many file systems ignore letter case.
        if let Some(other) = taken.insert(target.as_os_str().to_ascii_lowercase(), path.to_owned()) {
            bail!(
                "{} and {} would both be written to {}; give their common folder, or one output folder for each",
                other.display(),
                path.display(),
                target.display()
            );
        }
        Ok((path.to_owned(), target))
    };
    files.named().map(target).collect()
}

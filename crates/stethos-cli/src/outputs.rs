//! Choosing where to write, without overwriting what was read.

use std::collections::{HashMap, HashSet};
use std::fs;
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
        let names_folder = output.to_string_lossy().ends_with(std::path::is_separator);
        if names_folder || output.metadata().is_ok_and(|existing| !existing.is_file()) {
            bail!("{} is a folder or a device; name a file to write", output.display());
        }
        if let Some(folder) = output.parent() {
            fs::create_dir_all(folder).map_err(|cause| anyhow!("{}: {cause}", folder.display()))?;
        }
    }
    Ok(())
}

/// Like [`prepare`], for a file that is neither sound, a log-mel nor a log, and must not replace one:
/// `-o *.wav` must not cost a user a recording.
pub(crate) fn prepare_file<'a>(output: &'a Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let is_data = stethos::audio::is_audio_file(output) || has_extension(output, "npy") || has_extension(output, "csv");
    spare(output, is_data)?;
    prepare([output], inputs)
}

/// Like [`prepare`], for a log-mel or a log. It replaces only a file of its own `extension`.
pub(crate) fn prepare_data<'a>(
    output: &'a Path,
    extension: &str,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<()> {
    spare(output, !has_extension(output, extension))?;
    prepare([output], inputs)
}

/// Where the fit of a model keeps its progress.
pub(crate) fn checkpoint_of(model: &Path) -> PathBuf {
    model.with_added_extension("checkpoint")
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn spare(output: &Path, is_other_kind: bool) -> Result<()> {
    if is_other_kind && output.metadata().is_ok_and(|existing| existing.is_file() && existing.len() > 0) {
        bail!("{} is another kind of file, and would be overwritten; choose another output", output.display());
    }
    Ok(())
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

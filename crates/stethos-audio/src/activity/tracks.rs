//! A folder with one log for each recording.

use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use super::paths;
use crate::{Error, Result};

const EXTENSIONS: [&str; 6] = ["txt", "csv", "tsv", "TXT", "CSV", "TSV"];

/// The recordings that have a log in `folder`, each with that log.
pub(super) fn pair<'a>(folder: &Path, recordings: &[&'a Path]) -> Result<Vec<(&'a Path, PathBuf)>> {
    let (mut pairs, mut owners) = (Vec::new(), HashMap::new());
    for &recording in recordings {
        let resolved = paths::resolve_folder_of(recording);
        let Some(track) = track_of(folder, &resolved) else { continue };
        // The same sound in two formats may share a log.
        let name = resolved.with_extension("");
        if let Some((_, first)) =
            owners.insert(track.clone(), (name.clone(), recording)).filter(|owner| owner.0 != name)
        {
            return Err(Error::SharedTrack { track, first: first.to_owned(), second: recording.to_owned() });
        }
        pairs.push((recording, track));
    }
    Ok(pairs)
}

/// The log whose path below `folder` repeats the most of the recording's.
fn track_of(folder: &Path, recording: &Path) -> Option<PathBuf> {
    let parts: Vec<_> = recording.components().filter(|part| matches!(part, Component::Normal(_))).collect();
    let tails = (0..parts.len()).map(|first| folder.join(PathBuf::from_iter(&parts[first..])));
    tails.flat_map(|tail| EXTENSIONS.map(|extension| tail.with_extension(extension))).find(|track| track.is_file())
}

//! Finding the clips in folders.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use stethos_eval::{ClipName, Label, Split};
use walkdir::WalkDir;

use crate::Error;
use crate::clip::is_npy;

/// What a search found.
#[derive(Debug, Default)]
pub struct Files {
    /// The inputs that could not be searched, and folders without a clip.
    pub errors: Vec<Error>,
    /// How many files in the folders are neither audio nor `.npy`.
    pub ignored: usize,
    /// Each clip, with its path below the folder that it was found in, if any.
    clips: Vec<(PathBuf, Option<PathBuf>)>,
}

/// Lists the files given, and the audio and `.npy` files anywhere below the folders given.
///
/// The list is sorted and holds each file once. Hidden files and archivers' leftovers are passed over.
pub fn find_files(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Files {
    let mut files = Files::default();
    for input in inputs {
        files.search(input.as_ref());
    }
    files.clips.sort_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
    let mut seen = HashSet::new();
    files.clips.retain(|(path, _)| seen.insert(identity(path)));
    files
}

/// The same for all spellings of a directory entry, yet not for two links to one file.
fn identity(path: &Path) -> PathBuf {
    let folder = std::path::absolute(path).ok().and_then(|path| path.parent()?.canonicalize().ok());
    folder.zip(path.file_name()).map_or_else(|| path.to_owned(), |(folder, name)| folder.join(name))
}

fn is_clutter(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX"
}

impl Files {
    /// The clips' paths.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &Path> {
        self.clips.iter().map(|(path, _)| path.as_path())
    }

    /// Each clip's path, with a short name for it: its path below the folder that it was found in.
    pub fn named(&self) -> impl ExactSizeIterator<Item = (&Path, &Path)> {
        self.clips
            .iter()
            .map(|(path, below)| (path.as_path(), below.as_deref().or(path.file_name().map(Path::new)).unwrap_or(path)))
    }

    /// Drops what a data set keeps for testing, and gives those files: the ones whose subfolders or
    /// leading words mark them as faulty, and, if others remain, those that a subfolder or a DCASE name
    /// marks as test clips.
    ///
    /// Files that were given by name are kept.
    pub fn drop_test_material(&mut self) -> Vec<PathBuf> {
        type Found = (PathBuf, Option<PathBuf>);
        let is_faulty = |(_, below): &Found| {
            below.as_ref().is_some_and(|below| ClipName::parse(below).label == Some(Label::Anomalous))
        };
        let is_test = |(_, below): &Found| {
            let named = |path: &Path| Some(ClipName::parse(path)).filter(|name| name.split == Some(Split::Test));
            below.as_ref().is_some_and(|below| {
                named(&below.with_file_name("clip")).is_some()
                    || named(below).is_some_and(|name| name.section.is_some())
            })
        };
        let has_others = self.clips.iter().any(|clip| !is_faulty(clip) && !is_test(clip));
        self.clips.extract_if(.., |clip| is_faulty(clip) || has_others && is_test(clip)).map(|(path, _)| path).collect()
    }

    fn search(&mut self, input: &Path) {
        let before = (self.clips.len(), self.errors.len());
        let walk = WalkDir::new(input).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || !is_clutter(entry.file_name())) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {}
                Ok(entry) if entry.depth() == 0 => self.clips.push((entry.into_path(), None)),
                Ok(entry)
                    if entry.file_type().is_file()
                        && (stethos_audio::is_audio_file(entry.path()) || is_npy(entry.path())) =>
                {
                    let below = entry.path().strip_prefix(input).ok().map(Path::to_owned);
                    self.clips.push((entry.into_path(), below));
                }
                Ok(_) => self.ignored += 1,
                Err(error) => {
                    // A link back to a folder above has no I/O error, and hides no file.
                    let path = error.path().unwrap_or(input).to_owned();
                    self.errors.extend(error.into_io_error().map(|cause| Error::Io(cause).in_file(&path)));
                }
            }
        }
        if before == (self.clips.len(), self.errors.len()) {
            self.errors.push(Error::EmptyFolder.in_file(input));
        }
    }
}

//! The paths in an on/off log.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};

/// Finds the files that the names in a log stand for.
#[derive(Debug, Default)]
pub(super) struct Finder {
    /// The entries of each folder, by their names as text.
    listings: HashMap<PathBuf, HashMap<String, Vec<OsString>>>,
}

impl Finder {
    /// The file for `name` in a log kept in `folder`, which may have been written on Windows.
    ///
    /// Bytes that are not Unicode have become U+FFFD in `name`. It gives `None` if it then fits several files.
    pub(super) fn find(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        let is_from_windows = name.contains('\\') && !folder.join(name).exists();
        let name = if is_from_windows { name.replace('\\', "/") } else { name.to_owned() };
        let mut path = folder.to_owned();
        for part in Path::new(&name).components().map(Component::as_os_str) {
            let garbled = part.to_str().filter(|part| part.contains(char::REPLACEMENT_CHARACTER));
            match garbled.and_then(|text| self.listing(&path).get(text)).map(Vec::as_slice) {
                None => path.push(part),
                Some([entry]) => path.push(entry),
                Some(_) => return None,
            }
        }
        Some(path)
    }

    fn listing(&mut self, folder: &Path) -> &HashMap<String, Vec<OsString>> {
        self.listings.entry(folder.to_owned()).or_insert_with(|| {
            let mut listing = HashMap::<_, Vec<_>>::new();
            for entry in Path::new(".").join(folder).read_dir().into_iter().flatten().flatten() {
                listing.entry(entry.file_name().to_string_lossy().into_owned()).or_default().push(entry.file_name());
            }
            listing
        })
    }
}

/// One absolute spelling for all the ways to name a file or folder, which need not exist.
pub(super) fn resolve(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let (mut resolved, rest) = path
        .ancestors()
        .find_map(|ancestor| Some((ancestor.canonicalize().ok()?, path.strip_prefix(ancestor).ok()?)))
        .unwrap_or((PathBuf::new(), &path));
    for component in rest.components() {
        match component {
            Component::ParentDir => drop(resolved.pop()),
            other => resolved.push(other),
        }
    }
    resolved
}

/// Like [`resolve`], but a file that is a link keeps its own name.
pub(super) fn resolve_folder_of(file: &Path) -> PathBuf {
    match (file.parent(), file.file_name()) {
        (Some(folder), Some(name)) => resolve(folder).join(name),
        _ => resolve(file),
    }
}

/// The way from `folder` to `file`, both resolved, with `/` between its parts on every system.
pub(super) fn relative(folder: &Path, file: &Path) -> PathBuf {
    let shared = folder.components().zip(file.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        // On different drives.
        return file.to_owned();
    }
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts: Vec<_> = up.chain(file.components().skip(shared)).map(Component::as_os_str).collect();
    parts.join("/".as_ref()).into()
}

/// The folder that the paths of the log at `log` are relative to.
pub(super) fn folder_of(log: &Path) -> &Path {
    log.parent().unwrap_or(Path::new(""))
}

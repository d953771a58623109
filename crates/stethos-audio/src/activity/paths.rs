//! The paths in an on/off log.

use std::path::{Component, Path, PathBuf};

/// The file that `name` stands for in a log kept in `folder`, which may have been written on Windows.
pub(super) fn from_log(folder: &Path, name: &str) -> PathBuf {
    let literal = folder.join(name);
    if name.contains('\\') && !literal.exists() { folder.join(name.replace('\\', "/")) } else { literal }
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

use std::path::Path;

/// Spells `path` so that a spreadsheet does not take it for a formula, and it still opens its file.
///
/// A path that starts with `=`, `+`, `-` or `@` gets `./` in front, as does one that starts with
/// white space, which readers trim. Bytes that are not Unicode become U+FFFD.
pub fn spreadsheet_safe_path(path: &Path) -> String {
    String::from_utf8_lossy(&spreadsheet_safe_bytes(path)).into_owned()
}

/// Like [`spreadsheet_safe_path`], but bytes that are not Unicode stay as they are.
pub fn spreadsheet_safe_bytes(path: &Path) -> Vec<u8> {
    let is_risky = path.to_string_lossy().starts_with(|first: char| "=+-@".contains(first) || first.is_whitespace());
    [if is_risky { &b"./"[..] } else { b"" }, path.as_os_str().as_encoded_bytes()].concat()
}

use std::path::Path;

/// Spells `path` so that a spreadsheet does not take it for a formula, and it still opens its file.
///
/// A path that starts with `=`, `+`, `-` or `@` gets `./` in front, as does one that starts with
/// white space, which readers trim. Bytes that are not Unicode become U+FFFD.
pub fn spreadsheet_safe_path(path: &Path) -> String {
    let text = path.to_string_lossy();
    if text.starts_with(|first: char| "=+-@".contains(first) || first.is_whitespace()) {
        format!("./{text}")
    } else {
        text.into_owned()
    }
}

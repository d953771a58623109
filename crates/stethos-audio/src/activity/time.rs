//! The times in an on/off log.

use stethos_table::{Result, Row};

/// The cell as seconds, from a plain number or a time with colons.
pub(super) fn seconds(row: &Row<'_>, column: &str) -> Result<f64> {
    match row.text(column) {
        Some(text) if text.contains(':') => {
            parse_clock(text).ok_or_else(|| row.invalid(column, "seconds or hh:mm:ss.fff from the start of the clip"))
        }
        _ => row.number(column),
    }
}

/// Parses `hh:mm:ss[.fff]` and `mm:ss.fff`. A bare `01:30` could be hours or minutes, so it fails.
fn parse_clock(text: &str) -> Option<f64> {
    if !text.bytes().all(|byte| byte.is_ascii_digit() || b":.,".contains(&byte)) {
        return None;
    }
    let text = text.replace(',', ".");
    let (hours, minutes, seconds) = match text.split(':').collect::<Vec<_>>()[..] {
        [hours, minutes, seconds] => (hours, minutes, seconds),
        [minutes, seconds] if seconds.contains('.') => ("0", minutes, seconds),
        _ => return None,
    };
    let (hours, minutes, seconds): (u32, u32, f64) =
        (hours.parse().ok()?, minutes.parse().ok()?, seconds.parse().ok()?);
    (minutes < 60 && seconds < 60.0).then(|| f64::from(hours) * 3600.0 + f64::from(minutes) * 60.0 + seconds)
}

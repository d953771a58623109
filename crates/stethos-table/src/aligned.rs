//! Tables for a terminal.

use std::fmt::Display;

/// Escapes control characters, so that a file's name cannot steer the terminal.
pub fn printable(text: impl Display) -> String {
    let mut safe = String::new();
    for character in text.to_string().chars() {
        if character.is_control() { safe.extend(character.escape_default()) } else { safe.push(character) }
    }
    safe
}

/// Sets [`printable`] rows in aligned columns, under the first. Columns of numbers are set to the right.
pub fn aligned(rows: &[Vec<String>]) -> String {
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(printable).collect()).collect();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let layout = |column: usize| {
        let cells = || rows.iter().filter_map(|row| row.get(column));
        let is_numeric = column > 0
            && cells().skip(1).all(|cell| cell.parse::<f64>().is_ok() || ["", "undefined"].contains(&cell.as_str()));
        (cells().map(|cell| cell.chars().count()).max().unwrap_or(0), is_numeric)
    };
    let layouts: Vec<(usize, bool)> = (0..columns).map(layout).collect();
    let pad = |(cell, &(width, is_numeric)): (&String, &(usize, bool))| {
        // A width in a format string may not exceed 65,535.
        let padding = " ".repeat(width - cell.chars().count());
        if is_numeric { padding + cell } else { cell.clone() + &padding }
    };
    let line = |row: &Vec<String>| row.iter().zip(&layouts).map(pad).collect::<Vec<_>>().join("  ");
    rows.iter().map(|row| line(row).trim_end().to_owned() + "\n").collect()
}

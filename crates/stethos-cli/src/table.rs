use std::io::{self, Write};

use crate::console::printable;

/// Writes rows in aligned columns. Columns of numbers are set to the right.
pub(crate) fn write_table(output: &mut impl Write, rows: &[Vec<String>]) -> io::Result<()> {
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(printable).collect()).collect();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let layout = |column: usize| {
        let cells = || rows.iter().filter_map(|row| row.get(column));
        let is_numeric = column > 0
            && cells().skip(1).all(|cell| cell.parse::<f64>().is_ok() || ["", "undefined"].contains(&cell.as_str()));
        (cells().map(|cell| cell.chars().count()).max().unwrap_or(0), is_numeric)
    };
    let layouts: Vec<(usize, bool)> = (0..columns).map(layout).collect();
    for row in &rows {
        let pad = |(cell, &(width, is_numeric)): (&String, &(usize, bool))| {
            if is_numeric { format!("{cell:>width$}") } else { format!("{cell:<width$}") }
        };
        writeln!(output, "{}", row.iter().zip(&layouts).map(pad).collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

use std::cmp::Reverse;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::number::NumberStyle;
use crate::record::{Record, records};
use crate::{Error, Result, Row};

/// The size of the largest file that is read as a table.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// In order of preference: a comma is the likeliest to be part of a cell.
const DELIMITERS: [u8; 3] = *b"\t;,";

/// A CSV file in memory, with named columns.
#[derive(Debug)]
pub struct Table {
    path: PathBuf,
    header: Record,
    records: Vec<Record>,
    pub(crate) numbers: NumberStyle,
}

impl Table {
    /// Reads a table whose header is the first row that names all of `required_columns`.
    pub fn read(path: impl AsRef<Path>, required_columns: &[&str]) -> Result<Self> {
        let path = path.as_ref();
        let text = read_text(path)?;
        let (delimiter, header) = DELIMITERS
            .into_iter()
            .filter_map(|delimiter| {
                let header = records(&text, delimiter).find(|row| row.names_all(required_columns))?;
                Some((delimiter, header))
            })
            .min_by_key(|(_, header)| (header.line, Reverse(header.cells.len())))
            .ok_or_else(|| Error::NoHeader { path: path.to_owned(), columns: owned(required_columns) })?;
        if let Some(&column) = required_columns.iter().find(|name| header.positions(name).count() > 1) {
            return Err(Error::DuplicateColumn { path: path.to_owned(), line: header.line, column: column.to_owned() });
        }
        Self::below_header(path, &text, delimiter, header, required_columns)
    }

    /// Reads a table with no header, whose cells are `columns` in that order.
    ///
    /// A header that names those columns in that order is skipped.
    pub fn read_headerless(path: impl AsRef<Path>, columns: &[&str]) -> Result<Self> {
        let path = path.as_ref();
        let text = read_text(path)?;
        let fitting_rows = |delimiter| records(&text, delimiter).filter(|row| row.cells.len() >= columns.len()).count();
        let delimiter =
            DELIMITERS.into_iter().min_by_key(|&delimiter| Reverse(fitting_rows(delimiter))).unwrap_or(b',');
        let header = Record { line: 0, cells: owned(columns) };
        Self::below_header(path, &text, delimiter, header, columns)
    }

    fn below_header(path: &Path, text: &str, delimiter: u8, header: Record, required_columns: &[&str]) -> Result<Self> {
        let repeats_header = |row: &Record| {
            row.cells.len() == header.cells.len()
                && row.cells.iter().zip(&header.cells).all(|(cell, name)| cell.eq_ignore_ascii_case(name))
        };
        let records: Vec<Record> =
            records(text, delimiter).filter(|row| row.line > header.line && !repeats_header(row)).collect();
        // An unquoted delimiter shifts every cell after it, so such a row cannot be trusted.
        if let Some(row) = records.iter().find(|row| row.cells.len() > header.cells.len()) {
            return Err(Error::TooManyCells {
                path: path.to_owned(),
                line: row.line,
                found: row.cells.len(),
                expected: header.cells.len(),
                delimiter: char::from(delimiter),
            });
        }
        let required: Vec<usize> = required_columns.iter().flat_map(|name| header.positions(name)).collect();
        let cells = records.iter().flat_map(|row| required.iter().filter_map(|&index| row.cells.get(index)));
        let numbers = NumberStyle::infer(cells.map(String::as_str), delimiter);
        Ok(Self { path: path.to_owned(), header, records, numbers })
    }

    /// The file that the table was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the header names `column`, in any letter case.
    pub fn has_column(&self, column: &str) -> bool {
        self.position(column).is_some()
    }

    /// The rows below the header that are not blank, in file order.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.records.iter().map(|record| Row { table: self, record })
    }

    pub(crate) fn position(&self, column: &str) -> Option<usize> {
        self.header.positions(column).next()
    }
}

/// The text of a file, with every line ending turned into LF.
fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::Io { path: path.to_owned(), cause })?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(Error::TooLarge { path: path.to_owned() });
    }
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

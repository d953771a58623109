use std::cmp::Reverse;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::number::NumberStyle;
use crate::record::{Record, records};
use crate::{Error, Result, Row};

/// The size of the largest file that is read as a table.
pub const MAX_FILE_BYTES: u64 = 256 << 20;

/// The most rows that a table may have.
pub const MAX_ROWS: usize = 10_000_000;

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
        Self::find(path, |names| names_all(names, required_columns).then(|| owned(required_columns)))?
            .ok_or_else(|| Error::NoHeader { path: path.to_owned(), columns: owned(required_columns) })
    }

    /// Reads a table whose columns may go by several names, or gives `None` if no row is a header.
    ///
    /// The header is the first row in which `required_columns` finds the columns that will be read.
    pub fn find(
        path: impl AsRef<Path>,
        required_columns: impl Fn(&[String]) -> Option<Vec<String>>,
    ) -> Result<Option<Self>> {
        let path = path.as_ref();
        let text = read_text(path)?;
        let header_with =
            |delimiter| records(&text, delimiter).find_map(|row| Some((required_columns(&row.cells)?, delimiter, row)));
        let headers = DELIMITERS.into_iter().filter_map(header_with);
        let Some((required, delimiter, header)) = headers.min_by_key(|(.., row)| (row.line, Reverse(row.cells.len())))
        else {
            return Ok(None);
        };
        if let Some(column) = required.iter().find(|name| header.positions(name).count() > 1) {
            return Err(Error::DuplicateColumn { path: path.to_owned(), line: header.line, column: column.clone() });
        }
        Self::below_header(path, &text, delimiter, header, &required).map(Some)
    }

    /// Reads a table with no header, whose cells are `columns` in that order.
    ///
    /// Rows at the top that hold neither a value nor a file's name, such as a title or a header, are skipped.
    pub fn read_headerless(path: impl AsRef<Path>, columns: &[&str]) -> Result<Self> {
        let path = path.as_ref();
        let text = read_text(path)?;
        let fitting_rows = |delimiter| records(&text, delimiter).filter(|row| row.cells.len() >= columns.len()).count();
        let delimiter =
            DELIMITERS.into_iter().min_by_key(|&delimiter| Reverse(fitting_rows(delimiter))).unwrap_or(b',');
        let titles = records(&text, delimiter).take_while(|row| !row.has_data());
        let header = Record { line: titles.last().map_or(0, |title| title.line), cells: owned(columns) };
        Self::below_header(path, &text, delimiter, header, &owned(columns))
    }

    /// Like [`Table::read_headerless`], for a format that has tabs between its cells and never a title.
    pub fn read_tab_separated(path: impl AsRef<Path>, columns: &[&str]) -> Result<Self> {
        let (path, header) = (path.as_ref(), Record { line: 0, cells: owned(columns) });
        Self::below_header(path, &read_text(path)?, b'\t', header, &owned(columns))
    }

    fn below_header(path: &Path, text: &str, delimiter: u8, header: Record, required: &[String]) -> Result<Self> {
        let repeats_header = |row: &Record| {
            row.cells.len() == header.cells.len()
                && row.cells.iter().zip(&header.cells).all(|(cell, name)| cell.eq_ignore_ascii_case(name))
        };
        let rows = records(text, delimiter).filter(|row| row.line > header.line && !repeats_header(row));
        let mut records: Vec<Record> = rows.take(MAX_ROWS + 1).collect();
        if records.len() > MAX_ROWS {
            return Err(Error::TooManyRows { path: path.to_owned() });
        }
        if let Some(row) = records.last().filter(|row| row.has_open_quote(text)) {
            return Err(Error::OpenQuote { path: path.to_owned(), line: row.line });
        }
        let required: Vec<usize> = required.iter().flat_map(|name| header.positions(name)).collect();
        while records.pop_if(|row| row.is_summary(&required)).is_some() {}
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
        let cells = records.iter().flat_map(|row| required.iter().filter_map(|&index| row.cells.get(index)));
        let numbers = NumberStyle::infer(cells.map(String::as_str), delimiter);
        Ok(Self { path: path.to_owned(), header, records, numbers })
    }

    /// The file that the table was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The names of the columns, as the header spells them.
    pub fn columns(&self) -> &[String] {
        &self.header.cells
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
    let failed = |cause| Error::Io { path: path.to_owned(), cause };
    let check_size = |size| if size > MAX_FILE_BYTES { Err(Error::TooLarge { path: path.to_owned() }) } else { Ok(()) };
    let (file, mut bytes) = (File::open(path).map_err(failed)?, Vec::new());
    check_size(file.metadata().map_err(failed)?.len())?;
    // A pipe tells its size only by being read.
    check_size(file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)? as u64)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

fn names_all(names: &[String], columns: &[&str]) -> bool {
    columns.iter().all(|column| names.iter().any(|name| name.eq_ignore_ascii_case(column)))
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

use std::io;
use std::path::PathBuf;

use crate::{MAX_FILE_BYTES, MAX_ROWS};

/// The result of reading a table or one of its cells.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a table or one of its cells could not be read. Lines count from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum Error {
    #[error("{path}: {cause}")]
    Io { path: PathBuf, cause: io::Error },

    #[error("{path}: too large for a table; the limit is {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge { path: PathBuf },

    #[error("{path}: too long for a table; the limit is {MAX_ROWS} rows")]
    TooManyRows { path: PathBuf },

    #[error("{path}, line {line}: a quote is never closed, and hides the rows below it; close or remove it")]
    OpenQuote { path: PathBuf, line: usize },

    #[error(
        "{path}: found no header row with the columns {}; expected UTF-8 text separated by commas, semicolons or tabs",
        columns.join(", ")
    )]
    NoHeader { path: PathBuf, columns: Vec<String> },

    #[error("{path}, line {line}: more than one column is named {column:?}")]
    DuplicateColumn { path: PathBuf, line: usize, column: String },

    #[error(
        "{path}, line {line}: {found} cells in a table of {expected} columns; put quotes around any cell that holds {delimiter:?}"
    )]
    TooManyCells { path: PathBuf, line: usize, found: usize, expected: usize, delimiter: char },

    #[error("{path}, line {line}: no value for {column}")]
    MissingValue { path: PathBuf, line: usize, column: String },

    #[error("{path}, line {line}: {column} is {value:?}; expected {expected}")]
    InvalidValue { path: PathBuf, line: usize, column: String, value: String, expected: &'static str },
}
